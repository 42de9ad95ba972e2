#include "study/service.hpp"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include "base/error.hpp"
#include "console.hpp"
#include "study/files.hpp"
#include "study/journal_file.hpp"
#include "study/reports.hpp"

namespace varfed::native {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

/// How long a reply without news is held. It is also how soon a closed connection is noticed.
constexpr auto longest_hold = 1s;
constexpr auto longest_transfer = 600s;
constexpr size_t most_messages_a_second = 5'000;
/// For all long messages in transit together, whatever the number of sites.
constexpr size_t transfer_memory = 24 << 20;

std::atomic<bool> signalled = false;

/// A turn at transfer_memory.
class Room {
 public:
  struct Pool {
    std::mutex mutex;
    std::condition_variable freed;
    size_t used = 0;
  };

  Room(Pool& pool, size_t size, ServedSocket& socket)
      : pool_(pool), socket_(socket), size_(size > federate::wire::largest_unannounced ? size : 0) {
    if (size_ == 0) return;
    Lock lock(pool_.mutex);
    pool_.freed.wait(lock, [this] { return pool_.used + size_ <= transfer_memory; });
    pool_.used += size_;
    socket_.cut_after(longest_transfer);
  }
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() {
    if (size_ == 0) return;
    socket_.cut_after({});
    const Lock lock(pool_.mutex);
    pool_.used -= size_;
    pool_.freed.notify_all();
  }

 private:
  Pool& pool_;
  ServedSocket& socket_;
  size_t size_;
};

struct RateLimit {
  size_t most_a_second;
  Clock::time_point since = Clock::now();
  size_t count = 0;

  bool allows_another() {
    if (Clock::now() > since + 1s) *this = {most_a_second};
    return ++count <= most_a_second;
  }
};

class Service {
 public:
  Service(const federate::Study& study, const std::string& log_path, const federate::Waits& waits)
      : log_(log_path), aggregator_(study, waits, log_, privacy::system_entropy()), waits_(waits) {
    log_.cut_to(aggregator_.stored_size());
    log_.append(aggregator_.take_unstored());
  }

  void run(const Listening& listening) {
    SocketServer server(listening, [this](ServedSocket& socket) { serve(socket); }, pages());
    Lock lock(mutex_);
    record(
        {"listening", {}, text("{} port {}, log {}", listening.host, listening.port, log_.name())});
    while (!signalled && failure_.empty() && !all_told()) {
      aggregator_.tick(time_now());
      settle();
      server.sweep();
      member_left_.wait_for(lock, 100ms);
    }
    closing_ = true;
    news_.notify_all();
    record({"shutdown"});
    const federate::Rounds& rounds = aggregator_.rounds();
    if (!failure_.empty()) throw Error("{}", failure_);
    if (rounds.stopped() == federate::wire::Reason::none) return;
    throw Error("the study stopped after {} rounds: {}", rounds.head().rounds,
                explain_stop(rounds.stopped(), aggregator_.study(), rounds.missing()));
  }

 private:
  std::vector<WebPage> pages() {
    const auto locked = [this](const auto& page) {
      return [this, page] {
        const Lock lock(mutex_);
        return page();
      };
    };
    return {{"/health", false, locked([] { return std::string("ok\n"); })},
            {"/metrics", true, locked([this] { return metrics_page(aggregator_, traffic_); })},
            {"/status", true, locked([this] { return status_page(aggregator_); })}};
  }

  /// Whether the study is over, and those who will hear of it have.
  bool all_told() {
    const federate::Rounds& rounds = aggregator_.rounds();
    if (!rounds.ended() && rounds.stopped() == federate::wire::Reason::none) return false;
    over_since_ = over_since_.value_or(time_now());
    const federate::Time waited = time_now() - *over_since_;
    const bool nobody_online = std::ranges::none_of(rounds.members, &federate::Presence::online);
    if (!rounds.ended()) return nobody_online || waited > waits_.lost;
    const auto has_end = [](const federate::Presence& p) {
      return p.standing == federate::wire::Standing::finished;
    };
    return nobody_online && (waited > waits_.start || std::ranges::all_of(rounds.members, has_end));
  }

  void record(const federate::Event& event) {
    if (event.name.ends_with("refused")) ++traffic_.refusals;
    // Strangers must not be able to fill the operator's disk.
    if (event.name == "refused" && !event.member && !stranger_lines_.allows_another()) return;
    say(event_line(aggregator_, event, time_now()));
  }

  /// After each call to the aggregator, and before anyone can be answered.
  void settle() {
    try {
      const Bytes unstored = aggregator_.take_unstored();
      if (!unstored.empty() && failure_.empty()) log_.append(unstored);
    } catch (const Error& error) {
      failure_ = error.what();
      closing_ = true;
    }
    for (const federate::Event& event : aggregator_.take_events()) record(event);
    const uint64_t changes = aggregator_.rounds().changes();
    if (std::exchange(changes_seen_, changes) != changes) news_.notify_all();
  }

  void serve(ServedSocket& socket) {
    Lock lock(mutex_);
    const federate::Aggregator::LinkId link = ++traffic_.connections;
    const Bytes challenge = aggregator_.connect(link);
    lock.unlock();
    std::string problem;
    try {
      RateLimit rate{most_messages_a_second};
      bool open = socket.send(challenge);
      while (open) open = take_request(socket, link, rate) && give_answer(socket, link);
    } catch (const std::exception& error) {
      problem = error.what();
    }
    lock.lock();
    if (!problem.empty()) record({"refused", {}, text("{}: {}", socket.remote_address(), problem)});
    aggregator_.disconnect(link, time_now());
    settle();
    member_left_.notify_one();
  }

  bool take_request(ServedSocket& socket, federate::Aggregator::LinkId link, RateLimit& rate) {
    Lock lock(mutex_);
    const size_t allowance = aggregator_.allowance(link);
    lock.unlock();
    const Room room(pool_, allowance, socket);
    std::optional<std::string> message;
    do {
      if (!rate.allows_another()) throw Error("over {} messages a second", most_messages_a_second);
      message = socket.read(allowance);
    } while (message && message->empty() && socket.send({}));
    if (!message || message->empty()) return false;
    lock.lock();
    traffic_.bytes_received += message->size();
    aggregator_.receive(link, as_bytes(*message), time_now());
    message.reset();
    settle();
    if (aggregator_.proved(link)) socket.trust();
    return !closing_;
  }

  bool give_answer(ServedSocket& socket, federate::Aggregator::LinkId link) {
    Lock lock(mutex_);
    if (!aggregator_.owes(link)) return true;
    const Clock::time_point until = Clock::now() + longest_hold;
    std::optional<federate::Aggregator::Answer> answer;
    while (!closing_) {
      answer = aggregator_.answer(link, Clock::now() >= until, time_now());
      if (answer) break;
      news_.wait_until(lock, until);
    }
    if (!answer) return false;
    traffic_.bytes_sent += answer->message.size() + answer->log_size;
    lock.unlock();
    const Room room(pool_, answer->log_size, socket);
    Bytes message = std::move(answer->message);
    message.resize(message.size() + answer->log_size);
    log_.read_at(answer->log_offset, std::span(message).last(answer->log_size));
    return !message.empty() && socket.send(message) && !answer->hang_up;
  }

  JournalFile log_;
  federate::Aggregator aggregator_;
  federate::Waits waits_;
  Room::Pool pool_;
  std::mutex mutex_;
  std::condition_variable news_;
  std::condition_variable member_left_;
  Traffic traffic_;
  RateLimit stranger_lines_{10};
  uint64_t changes_seen_ = 0;
  std::optional<federate::Time> over_since_;
  std::string failure_;
  bool closing_ = false;
};

}  // namespace

void run_aggregator(const federate::Study& study, const Listening& listening,
                    const std::string& log_path, const federate::Waits& waits) {
  // Otherwise each thread's heap would keep the largest vector that had passed through it.
  mallopt(M_MMAP_THRESHOLD, 256 << 10);
  mallopt(M_ARENA_MAX, 2);
  for (const int signal : {SIGINT, SIGTERM}) {
    static_cast<void>(std::signal(signal, [](int) { signalled = true; }));
  }
  Service(study, log_path, waits).run(listening);
}

}  // namespace varfed::native
