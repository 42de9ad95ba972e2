#include "federate/rounds.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "federate/journal.hpp"

// A sum takes three round trips, because the next sum's keys and shares travel with this one's:
// 1. the last sum and the peers' shares go out; masked vectors come back;
// 2. the list of survivors goes out; fresh keys come back, with one signature on both;
// 3. the signatures and keys go out; a share to unmask each peer comes back, with the next shares.
namespace varfed::federate {
namespace {

using wire::Reason;
using wire::Standing;

/// How much of the log goes into one reply, unless a single sum is longer.
constexpr uint64_t log_batch = 512 << 10;

}  // namespace

Rounds::Rounds(const Study& study, const Waits& waits, const io::RangeSource& log)
    : members(study.members.size()),
      study_(study),
      waits_(waits),
      sites_(study.sites()),
      threshold_(privacy::sum_threshold(sites_.size(), study.colluders)),
      head_{.hash = study.hash} {
  scan_journal(log, [&](ByteView bytes, uint64_t end) {
    const LogRecord record = read_log_record(bytes, study, log.name());
    if (std::holds_alternative<LogStart>(record) != (log_size_ == 0)) {
      throw Error("{} is not a study's log", log.name());
    }
    restore(record, end);
  });
  // After a restart the sites are already there, and only have to connect again.
  if (head_.rounds != 0) waits_.start = waits_.lost;
  if (log_size_ == 0) append(LogStart{study.hash});
  if (ended_) return;
  // A restart goes on with the last attempt. Its sites repeat their answers, which costs nothing.
  if (attempts_opened_ == 0) append(LogAttempt{0});
  begin_sum();
}

void Rounds::restore(const LogRecord& record, uint64_t end) {
  log_size_ = end;
  if (const auto* mark = std::get_if<LogAttempt>(&record)) attempts_opened_ = mark->attempt + 1;
  if (std::holds_alternative<LogEnd>(record)) ended_ = true;
  if (const auto* sum = std::get_if<privacy::PaddedSum>(&record)) {
    head_.extend(*sum);
    // A member's copy of the log holds only the sums.
    attempts_opened_ = std::max(attempts_opened_, sum->id.attempt + 1);
    round_ends_.push_back(end);
  }
}

void Rounds::append(const LogRecord& record) {
  Bytes framed = write_log_record(record);
  restore(record, log_size_ + framed.size());
  if (!unstored.empty()) framed.insert(framed.begin(), unstored.begin(), unstored.end());
  unstored = std::move(framed);
  ++changes_;
}

Rounds::Attempt Rounds::attempt_at(uint32_t round) {
  return {privacy::SumCollector(sum_setting(study_, head_, {attempt_, round}), verifier_)};
}

void Rounds::begin_sum() {
  attempt_ = attempts_opened_ - 1;
  current_ = attempt_at(head_.rounds);
  next_.reset();
}

Reason Rounds::take(privacy::MemberId member, const wire::Request& request) {
  Presence& presence = members[member];
  presence.thinking_since = Presence::never;
  presence.rounds = request.rounds;
  presence.standing = request.standing;
  const StudyMember& listed = study_.members[member];
  if (request.standing == Standing::done && listed.has_data && !ended_ &&
      privacy::verify(listed.key, final_statement(study_, head_), request.final_signature)) {
    final_signatures_[member] = request.final_signature;
  }
  Reason refused = Reason::none;
  for (const wire::Part& answer : request.answers) {
    refused = std::max(refused, take_answer(member, answer));
  }
  return refused;
}

Reason Rounds::take_answer(privacy::MemberId member, const wire::Part& answer) {
  for (std::optional<Attempt>* open : {&current_, &next_}) {
    if (!*open || (*open)->sum.setting().id != answer.id) continue;
    Attempt& attempt = **open;
    if (answer.stage != attempt.sum.stage()) break;
    if (!asks(attempt, member)) return Reason::none;  // a repeat is never counted twice
    try {
      if (answer.body.empty()) {
        attempt.declined.insert(member);
      } else {
        attempt.sum.take(member, answer.body);
      }
      return Reason::none;
    } catch (const Error& error) {
      attempt.declined.insert(member);
      events.push_back({"answer_refused", member, error.what()});
      return Reason::bad_answer;
    }
  }
  if (answer.stage != privacy::Stage::vector || answer.body.empty()) return Reason::none;
  events.push_back({"answer_refused", member, std::string(explain(Reason::too_late))});
  return Reason::too_late;
}

bool Rounds::asks(const Attempt& attempt, privacy::MemberId member) const {
  // A site whose budget ran out with this vector still helps to open the sum.
  const bool able =
      members[member].standing == Standing::ready || attempt.sum.stage() > privacy::Stage::vector;
  return able && attempt.sum.owes_answer(member) && !attempt.declined.contains(member);
}

std::vector<Rounds::Task> Rounds::tasks_for(privacy::MemberId member) const {
  std::vector<Task> tasks;
  if (current_ && asks(*current_, member)) {
    tasks.push_back({current_->sum.setting().id, stage(), current_->sum.task_for(member)});
  }
  if (next_ && next_->sum.stage() < privacy::Stage::vector && asks(*next_, member)) {
    tasks.push_back({next_->sum.setting().id, next_->sum.stage(), next_->sum.task_for(member)});
  }
  return tasks;
}

Rounds::LogRange Rounds::log_after(uint32_t rounds) const {
  if (rounds > head_.rounds) return {};
  const uint64_t start = round_ends_[rounds];
  uint32_t upto = std::min(rounds + 1, head_.rounds);
  while (upto < head_.rounds && round_ends_[upto + 1] - start <= log_batch) ++upto;
  const bool reaches_head = upto == head_.rounds;
  const uint64_t end = reaches_head && ended_ ? log_size_ : round_ends_[upto];
  return {start, static_cast<size_t>(end - start), reaches_head};
}

bool Rounds::responsive(privacy::MemberId member, Time now) const {
  return members[member].online && members[member].thinking_since > now - waits_.slow;
}

size_t Rounds::awaited(const Attempt& attempt, Time now) const {
  return std::ranges::count_if(attempt.sum.asked(), [&](privacy::MemberId member) {
    if (!asks(attempt, member)) return false;
    const Presence& presence = members[member];
    if (presence.seen && attempt.quorum_since <= now - waits_.slow) return false;
    return presence.online ? responsive(member, now) : now < presence.awaited_until;
  });
}

bool Rounds::close_stage(Attempt& attempt, Time now) {
  if (attempt.sum.answers() < attempt.sum.setting().threshold) return false;
  attempt.quorum_since = std::min(attempt.quorum_since, now);
  // The threshold of shares opens a sum, and more would change nothing.
  if (attempt.sum.stage() != privacy::Stage::unmask && awaited(attempt, now) != 0) return false;
  attempt.sum.close_stage(head_.hash);
  attempt.quorum_since = Presence::never;
  ++changes_;
  return true;
}

bool Rounds::step(Time now) {
  if (final_signatures_.size() >= threshold_) {
    LogEnd end;
    for (const auto& [member, signature] : final_signatures_) {
      end.endorsements.push_back({member, {signature}});
    }
    append(end);
    events.push_back({"finished", {}, privacy::to_hex(head_.hash)});
    current_.reset();
    next_.reset();
    return false;
  }
  if (stage() == privacy::Stage::done) {
    const privacy::PaddedSum& sum = current_->sum.result();
    events.push_back(
        {"sum", {}, text("{} sites, {} values", sum.survivors.size(), sum.values.size() - 1)});
    append(std::move(current_->sum).result());
    final_signatures_.clear();
    current_ = std::exchange(next_, std::nullopt);
    return true;
  }
  // The next sum's keys and shares ride on this one's signatures and unmasking.
  if (stage() >= privacy::Stage::survivors && !next_) next_ = attempt_at(head_.rounds + 1);
  if (next_ && next_->sum.stage() < privacy::Stage::vector && close_stage(*next_, now)) return true;
  if (close_stage(*current_, now)) return true;

  const privacy::SumCollector& sum = current_->sum;
  if (sum.answers() + awaited(*current_, now) >= sum.setting().threshold) return false;
  const size_t able = std::ranges::count_if(sites_, [&](privacy::MemberId site) {
    return responsive(site, now) && members[site].standing == Standing::ready;
  });
  if (able >= threshold_) {
    append(LogAttempt{attempts_opened_});
    begin_sum();
    events.push_back({"retry"});
    return true;
  }
  const size_t spent = std::ranges::count(members, Standing::spent, &Presence::standing);
  if (spent + threshold_ > sites_.size()) stop(Reason::budgets_spent);
  return false;
}

void Rounds::take_stock(Time now) {
  std::vector<privacy::MemberId> missing = sites_;
  std::erase_if(missing, [&](privacy::MemberId site) { return responsive(site, now); });
  const size_t present = sites_.size() - missing.size();
  if (present >= threshold_ && !std::exchange(gathered_, true)) {
    for (Presence& presence : members) {
      if (!presence.seen) presence.awaited_until = now + waits_.start;
    }
  }
  const auto yet_to_come = [&](privacy::MemberId site) {
    return !members[site].seen && now < members[site].awaited_until;
  };
  const size_t usable = std::ranges::count_if(sites_, [&](privacy::MemberId site) {
    return responsive(site, now) && members[site].standing != Standing::spent;
  });
  const bool paused =
      !missing.empty() && (usable < threshold_ || std::ranges::any_of(missing, yet_to_come));
  if (paused && (!paused_ || missing != missing_)) {
    events.push_back({"paused", {}, text("waiting for {}", study_.names(missing))});
  }
  if (paused_ && !paused) events.push_back({"running"});
  paused_ = paused;
  missing_ = std::move(missing);
}

void Rounds::stop(Reason reason) {
  stopped_ = reason;
  events.push_back({"stopped", {}, explain_stop(reason, study_, missing_)});
  current_.reset();
  next_.reset();
  ++changes_;
}

void Rounds::advance(Time now) {
  if (!current_) return;
  take_stock(now);
  if (now >= study_.deadline) stop(Reason::deadline);
  while (current_ && step(now)) {
  }
}

}  // namespace varfed::federate
