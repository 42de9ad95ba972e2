#include "study/service.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

#include "base/error.hpp"
#include "console.hpp"
#include "federate/address.hpp"
#include "federate/site.hpp"
#include "study/files.hpp"
#include "study/journal_file.hpp"
#include "study/reports.hpp"

namespace varfed::native {
namespace {

constexpr int most_stranger_lines_a_second = 10;

std::atomic<bool> signalled = false;

/// Not through a proxy, and not from a web page that has pointed its own name at this machine.
bool is_local(const Responder::PageRequest& request) {
  const std::string& host = request.host;
  return federate::is_loopback(request.remote_address) && !request.forwarded &&
         (host.starts_with("[::1]") || federate::is_loopback(host.substr(0, host.find(':'))));
}

/// Gives the aggregator its clock, its log on the disk, and its operator's ear.
class Service : public Responder {
 public:
  Service(const federate::Study& study, const std::string& log_path, const federate::Waits& waits)
      : log_(log_path), aggregator_(study, waits, log_, privacy::system_entropy()), waits_(waits) {
    log_.cut_to(aggregator_.stored_size());
    log_.append(aggregator_.take_unstored());
  }

  void run(const Listening& where) {
    serve(where, *this);
    record({"shutdown"});
    const federate::Rounds& rounds = aggregator_.rounds();
    if (!failure_.empty()) throw Error("{}", failure_);
    if (rounds.stopped() == federate::wire::Reason::none) return;
    throw Error("the study stopped after {} rounds: {}", rounds.head().rounds,
                explain_stop(rounds.stopped(), aggregator_.study(), rounds.missing()));
  }

 private:
  Limits limits() const override {
    return {std::chrono::milliseconds(federate::silence_limit),
            federate::wire::largest_unannounced};
  }

  void listening(const Listening& where) override {
    record({"listening", {}, text("{} port {}, log {}", where.host, where.port, log_.name())});
  }

  bool tick() override {
    aggregator_.tick(time_now());
    settle();
    return !signalled && failure_.empty() && !all_told();
  }

  Page page(const PageRequest& request) override {
    if (request.path == "/health") return {200, "ok\n"};
    if (request.path != "/metrics" && request.path != "/status") return {404, "Not found.\n"};
    if (!is_local(request)) return {403, "This page is served on loopback only.\n"};
    return {200, request.path == "/status" ? status_page(aggregator_)
                                           : metrics_page(aggregator_, traffic_)};
  }

  Bytes connect(LinkId link) override {
    ++traffic_.connections;
    return aggregator_.connect(link);
  }
  size_t allowance(LinkId link) const override { return aggregator_.allowance(link); }
  bool proved(LinkId link) const override { return aggregator_.proved(link); }
  bool owes(LinkId link) const override { return aggregator_.owes(link); }

  void receive(LinkId link, ByteView message) override {
    traffic_.bytes_received += message.size();
    aggregator_.receive(link, message, time_now());
    settle();
  }

  std::optional<Answer> answer(LinkId link, bool even_without_news) override {
    // No site may hear of a sum that is not on the disk.
    if (!failure_.empty()) return Answer{.hang_up = true};
    auto owed = aggregator_.answer(link, even_without_news, time_now());
    if (!owed) return {};
    traffic_.bytes_sent += owed->message.size() + owed->log_size;
    return Answer{std::move(owed->message), owed->log_offset, owed->log_size, owed->hang_up};
  }

  void read_log(uint64_t offset, std::span<uint8_t> into) const override {
    log_.read_at(offset, into);
  }

  void disconnect(LinkId link, const std::string& refusal) override {
    if (!refusal.empty()) record({"refused", {}, refusal});
    aggregator_.disconnect(link, time_now());
    settle();
  }

  bool take_news() override {
    const uint64_t changes = aggregator_.rounds().changes();
    return std::exchange(changes_seen_, changes) != changes;
  }

  /// Whether the study is over, and those who will hear of it have.
  bool all_told() {
    const federate::Rounds& rounds = aggregator_.rounds();
    if (!rounds.ended() && rounds.stopped() == federate::wire::Reason::none) return false;
    over_since_ = over_since_.value_or(time_now());
    const federate::Time waited = time_now() - *over_since_;
    const bool nobody_online = std::ranges::none_of(rounds.members, &federate::Presence::online);
    // A site knows of the deadline by its own clock, but of any other stop only from here.
    const bool is_known = rounds.stopped() == federate::wire::Reason::deadline;
    if (!rounds.ended()) return (is_known && nobody_online) || waited > waits_.lost;
    const auto has_end = [](const federate::Presence& p) {
      return p.standing == federate::wire::Standing::finished;
    };
    return nobody_online && (waited > waits_.start || std::ranges::all_of(rounds.members, has_end));
  }

  void record(const federate::Event& event) {
    const federate::Time now = time_now();
    if (event.name.ends_with("refused")) ++traffic_.refusals;
    // Strangers must not be able to fill the operator's disk.
    if (event.name == "refused" && !event.member) {
      if (std::exchange(stranger_second_, now / 1000) != now / 1000) stranger_lines_ = 0;
      if (++stranger_lines_ > most_stranger_lines_a_second) return;
    }
    say(event_line(aggregator_, event, now));
  }

  /// After each call to the aggregator, and before anyone can be answered.
  void settle() {
    try {
      const Bytes unstored = aggregator_.take_unstored();
      if (!unstored.empty() && failure_.empty()) log_.append(unstored);
    } catch (const Error& error) {
      failure_ = error.what();
    }
    for (const federate::Event& event : aggregator_.take_events()) record(event);
  }

  JournalFile log_;
  federate::Aggregator aggregator_;
  federate::Waits waits_;
  Traffic traffic_;
  federate::Time stranger_second_ = 0;
  int stranger_lines_ = 0;
  uint64_t changes_seen_ = 0;
  std::optional<federate::Time> over_since_;
  std::string failure_;
};

}  // namespace

void run_aggregator(const federate::Study& study, const Listening& listening,
                    const std::string& log_path, const federate::Waits& waits) {
  for (const int signal : {SIGINT, SIGTERM}) {
    static_cast<void>(std::signal(signal, [](int) { signalled = true; }));
  }
  Service(study, log_path, waits).run(listening);
}

}  // namespace varfed::native
