#include "federate/site.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "federate/contributor.hpp"
#include "federate/journal.hpp"

namespace varfed::federate {
namespace {

constexpr Time first_backoff = 250;
constexpr Time longest_backoff = 8'000;
/// Long enough for the aggregator to notice that an earlier connection with this key is dead.
constexpr Time key_in_use_limit = silence_limit + 15'000;

constexpr std::string_view unreachable_advice =
    "Ask whoever runs the aggregator whether it is up, and your network's staff whether they let "
    "WebSockets through to it. An aggregator shuts down after its study has finished: they can "
    "start it again for you, or any member can send you the model.";
constexpr std::string_view mismatch_advice =
    "Ask the study's creator for the current invitation, and which release of varfed to use.";
constexpr std::string_view ran_out_advice =
    "This study cannot go on. To train further, ask its creator for a new one.";
constexpr std::string_view fault_advice =
    "Tell the study's creator. It is safe to resume, since this site checks everything again.";

constexpr std::string_view hello_words = "Proof that this site holds its key";
constexpr std::string_view progress_words = "How far this site has got";
constexpr std::string_view final_words = "Signature on the end of the log";
constexpr std::array<std::string_view, 5> stage_words = {
    "Fresh public keys for one sum", "Encrypted shares of those keys, one for each peer",
    "An encrypted update", "Signature on the list of sites in the sum",
    "Shares that open the sum, and no single update"};

void check_extends(bool extends) {
  if (!extends) throw Error("the aggregator's log does not extend the one that this site saw");
}

}  // namespace

class StudySite::Machine {
 public:
  Machine(Study study, const Identity& identity, SiteLearning learning, ByteView stored,
          const privacy::Secret& entropy)
      : replay_(std::move(study), identity, std::move(learning)),
        signer_(identity.signer),
        // Should a restored virtual machine repeat its entropy, a later record still changes this.
        random_(privacy::derive(entropy, "varfed site",
                                {signer_.seed(), replay_.study().hash, stored})),
        session_(random_.draw<privacy::Nonce>()),
        record_(read_site_record(stored, replay_.study(), replay_.self())),
        stored_(stored.begin(), stored.end()),
        contributor_(replay_, signer_, record_, random_) {
    status.message = text("Connecting to {}.", replay_.study().aggregator);
    count_spending();
  }

  void recall(const io::RangeSource& log) {
    scan_journal(log, [&](ByteView record, uint64_t /*end*/) {
      absorb(read_log_record(record, study(), log.name()));
      copy_begun_ = true;
    });
    count_spending();
    if (replay_.ended()) std::tie(status.phase, status.message) = describe({});
  }

  SiteStep receive(ByteView bytes, Time now) {
    if (status.phase >= SitePhase::finished) return {};
    status.bytes_received += bytes.size();
    now_ = now;
    SiteStep step;
    try {
      const wire::Message message = wire::read(bytes);
      if (const auto* challenge = std::get_if<wire::Challenge>(&message)) greet(*challenge, step);
      if (const auto* refusal = std::get_if<wire::Refusal>(&message)) refused(*refusal, step);
      if (const auto* reply = std::get_if<wire::Reply>(&message)) follow(*reply, step);
    } catch (const std::exception& error) {
      stop(error.what());
    }
    count_spending();
    Bytes record = write_site_record(record_, study(), replay_.self());
    if (record != stored_) step.store = stored_ = std::move(record);
    return step;
  }

  Time disconnected(Time now) {
    if (status.phase >= SitePhase::finished) return 0;
    if (now >= study().deadline) {
      status.ran_out = true;
      stop(wire::explain(wire::Reason::deadline));
      return 0;
    }
    status.phase = SitePhase::connecting;
    status.online.clear();
    status.message = key_in_use_since_
                         ? text("Waiting: {}.", wire::explain(wire::Reason::key_in_use))
                         : text("Cannot reach {}; trying again.", study().aggregator);
    // A link that has only just dropped usually mends itself.
    if (!key_in_use_since_ && backoff_ > 4 * first_backoff) status.advice = unreachable_advice;
    const Time wait = backoff_;
    backoff_ = std::min(2 * backoff_, longest_backoff);
    return wait / 2 + static_cast<Time>(random_.next() % static_cast<uint64_t>(wait / 2));
  }

  const SiteRecord& record() const { return record_; }
  const std::vector<UpdateEntry>& last_update() const { return contributor_.last_update(); }

  SiteStatus status;
  std::vector<Sent> sent;

 private:
  const Study& study() const { return replay_.study(); }
  bool has_data() const { return study().members[replay_.self()].has_data; }

  void stop(std::string_view cause) {
    status.phase = SitePhase::stopped;
    status.message = text("Stopped after {} rounds: {}.", replay_.head().rounds, cause);
    if (status.ran_out) status.advice = ran_out_advice;
    if (status.advice.empty()) status.advice = fault_advice;
  }

  void greet(const wire::Challenge& challenge, SiteStep& step) {
    status.advice = mismatch_advice;
    if (challenge.version != wire::version) {
      throw Error("the aggregator speaks version {} of the protocol, and this site version {}",
                  challenge.version, wire::version);
    }
    if (challenge.study != study().hash) {
      throw Error("the aggregator runs study {}, and this site's file is of study {}",
                  fingerprint(challenge.study), fingerprint(study().hash));
    }
    status.advice.clear();
    if (challenge.nonce == last_challenge_) return;
    last_challenge_ = challenge.nonce;
    const privacy::Signature proof =
        signer_.sign(hello_statement(challenge, replay_.self(), session_));
    step.send.push_back(wire::write(wire::Hello{replay_.self(), session_, proof, next_request()}));
    note(hello_words, step.send.back().size());
  }

  void refused(const wire::Refusal& refusal, SiteStep& step) {
    step.hang_up = true;
    if (refusal.reason == wire::Reason::key_in_use) {
      key_in_use_since_ = key_in_use_since_.value_or(now_);
      if (now_ < *key_in_use_since_ + key_in_use_limit) return;
    }
    throw Error("the aggregator refused this site: {}", wire::explain(refusal.reason));
  }

  void follow(const wire::Reply& reply, SiteStep& step) {
    if (reply.turn != turn_ || turn_ == 0) return;  // a repeat, or overtaken by a reconnection
    backoff_ = first_backoff;
    key_in_use_since_.reset();
    read_log(reply, step.log);
    report(reply);
    const bool caught_up = replay_.head().rounds == reply.head.rounds;
    if (caught_up && !replay_.ended()) {
      const wire::Reason stopped =
          now_ >= study().deadline ? wire::Reason::deadline : reply.stopped;
      if (stopped != wire::Reason::none) {
        status.ran_out = true;
        throw Error("{}", wire::explain_stop(stopped, study(), status.missing));
      }
    }
    std::vector<wire::Part> answers;
    if (caught_up) {
      for (const wire::Part& task : reply.tasks) {
        answers.push_back({task.id, task.stage, contributor_.answer(task)});
      }
    }
    send(std::move(answers), step);
    contributor_.forget_old();
  }

  void absorb(LogRecord record) {
    replay_.apply(std::move(record));
    const LogHead& head = replay_.head();
    status.round = head.rounds;
    if (head.rounds == record_.head.rounds) check_extends(head.hash == record_.head.hash);
    if (head.rounds > record_.head.rounds) record_.head = head;
    // A site restored from a backup learns here what it has spent since.
    if (replay_.noise()) {
      record_.shares_spent = std::max(record_.shares_spent, replay_.logged_shares());
    }
  }

  /// Adds to `copy` each record that it has checked and absorbed.
  void read_log(const wire::Reply& reply, Bytes& copy) {
    check_extends(reply.head.rounds >= record_.head.rounds);
    ByteReader framed(reply.log, "the aggregator's log");
    while (framed.remaining() != 0 && !replay_.ended()) {
      const ByteView rest = reply.log.last(framed.remaining());
      LogRecord record = read_log_record(take_record(framed), study(), "the aggregator's log");
      const auto* sum = std::get_if<privacy::PaddedSum>(&record);
      if (sum != nullptr ? sum->id.round < replay_.head().rounds
                         : !std::holds_alternative<LogEnd>(record)) {
        continue;
      }
      absorb(std::move(record));
      if (!std::exchange(copy_begun_, true)) copy = write_log_record(LogStart{study().hash});
      const ByteView taken = rest.first(rest.size() - framed.remaining());
      copy.insert(copy.end(), taken.begin(), taken.end());
    }
    const LogHead& head = replay_.head();
    check_extends(head.rounds < reply.head.rounds || head.hash == reply.head.hash);
    check_extends(head.rounds < reply.head.rounds || head.hash == record_.head.hash);
  }

  void report(const wire::Reply& reply) {
    const auto on_roster = [this](std::vector<privacy::MemberId> members) {
      std::erase_if(members, [this](privacy::MemberId id) { return id >= study().members.size(); });
      members.resize(std::min(members.size(), study().members.size()));
      return members;
    };
    status.online = on_roster(reply.online);
    status.missing = on_roster(reply.missing);
    if (reply.refused != wire::Reason::none) {
      status.notice = text("Round {}: {}.", status.round + 1, wire::explain(reply.refused));
    }
    std::tie(status.phase, status.message) = describe(reply);
  }

  std::pair<SitePhase, std::string> describe(const wire::Reply& reply) const {
    if (replay_.ended()) {
      return {SitePhase::finished, text("Finished after {} rounds.", status.round)};
    }
    if (status.round < reply.head.rounds) {
      return {SitePhase::catching_up, "Catching up with the study's log."};
    }
    if (reply.paused) {
      return {SitePhase::waiting, text("Waiting for {}.", study().names(status.missing))};
    }
    if (!has_data()) return {SitePhase::following, "Following the study."};
    if (record_.closed) return {SitePhase::following, "This site has withdrawn; it only follows."};
    if (contributor_.spent()) {
      return {SitePhase::following, "This site's privacy budget is spent; it only follows."};
    }
    return {SitePhase::training, "Training."};
  }

  wire::Request next_request() {
    wire::Request request{.turn = ++turn_, .rounds = replay_.head().rounds};
    if (replay_.ended()) {
      request.standing = wire::Standing::finished;
    } else if (replay_.summing().done() && has_data()) {
      request.standing = wire::Standing::done;
      request.final_signature = signer_.sign(final_statement(study(), replay_.head()));
    } else if (contributor_.spent()) {
      request.standing = wire::Standing::spent;
    }
    return request;
  }

  void send(std::vector<wire::Part> answers, SiteStep& step) {
    wire::Request request = next_request();
    request.answers = std::move(answers);
    Bytes message = wire::write(request);
    size_t unlisted = message.size();
    if (message.size() > wire::largest_unannounced) {
      step.send.push_back(wire::write(wire::Announcement{static_cast<uint32_t>(message.size())}));
      unlisted += step.send.back().size();
    }
    step.send.push_back(std::move(message));
    // The few bytes round the answers are listed with the first of them.
    for (const wire::Part& answer : request.answers) unlisted -= answer.body.size();
    for (const auto& [id, stage, body] : request.answers) {
      if (body.empty()) continue;
      note(stage_words[static_cast<size_t>(stage)], body.size() + std::exchange(unlisted, 0), id);
    }
    const bool signs = request.standing == wire::Standing::done;
    if (unlisted != 0) note(signs ? final_words : progress_words, unlisted);
  }

  void note(std::string_view what, size_t bytes, std::optional<privacy::SumId> sum = {}) {
    status.bytes_sent += bytes;
    const privacy::SumId id =
        sum.value_or(privacy::SumId{replay_.head().attempt, replay_.head().rounds});
    // A site that waits for days says the same thing every second.
    if (sum || sent.empty() || sent.back().what != what) {
      sent.push_back({now_, what, id.round, id.attempt, 0});
    }
    sent.back().bytes += static_cast<uint32_t>(bytes);
  }

  void count_spending() {
    if (!replay_.noise()) return;
    const privacy::NoisePlan& plan = *replay_.noise();
    const double left = plan.shares - record_.shares_spent + contributor_.shares_in_flight();
    const double spare = left - std::max(0.0, 1 - replay_.absorbed_shares());
    status.spares = static_cast<uint32_t>(
        std::max(0.0, std::floor(spare * static_cast<double>(replay_.planned_sums()) + 1e-6)));
    if (record_.shares_spent == shares_counted_) return;
    shares_counted_ = record_.shares_spent;
    record_.rho_spent = plan.rho * shares_counted_ / plan.shares;
    status.epsilon_spent = privacy::epsilon_for(record_.rho_spent, study().budget->delta);
  }

  Replay replay_;
  privacy::Signer signer_;
  privacy::SecureRandom random_;
  privacy::Nonce session_;
  SiteRecord record_;
  Bytes stored_;
  Contributor contributor_;
  Time now_ = 0;
  uint32_t turn_ = 0;
  bool copy_begun_ = false;
  std::optional<privacy::Nonce> last_challenge_;
  Time backoff_ = first_backoff;
  std::optional<Time> key_in_use_since_;
  double shares_counted_ = 0;
};

StudySite::StudySite(Study study, const Identity& identity, const SiteLimits& limits,
                     SiteLearning learning, ByteView stored, const privacy::Secret& entropy) {
  check_version(study);
  if (study.members[study.find(identity.public_half())].has_data) check_limits(study, limits);
  machine_ =
      std::make_unique<Machine>(std::move(study), identity, std::move(learning), stored, entropy);
}

StudySite::StudySite(StudySite&&) noexcept = default;
StudySite::~StudySite() = default;

void StudySite::recall(const io::RangeSource& log) { machine_->recall(log); }
SiteStep StudySite::receive(ByteView message, Time now) { return machine_->receive(message, now); }
Time StudySite::disconnected(Time now) { return machine_->disconnected(now); }
const SiteStatus& StudySite::status() const { return machine_->status; }
const SiteRecord& StudySite::record() const { return machine_->record(); }
const std::vector<UpdateEntry>& StudySite::last_update() const { return machine_->last_update(); }
const std::vector<Sent>& StudySite::sent() const { return machine_->sent; }

}  // namespace varfed::federate
