#pragma once

#include <limits>
#include <optional>
#include <set>

#include "federate/wire.hpp"
#include "io/source.hpp"
#include "privacy/sum_collector.hpp"

namespace varfed::federate {

/// How long the aggregator waits for members that it could do without. None of these can lower
/// the threshold.
struct Waits {
  Time start = 3'600'000;  ///< for sites that have yet to come, once enough have
  Time slow = 900'000;     ///< for a connected site to answer
  Time lost = 10'000;      ///< for a site whose link has dropped
};

/// Something for the aggregator's operator to read.
struct Event {
  std::string_view name;
  std::optional<privacy::MemberId> member = {};
  std::string detail = {};
};

/// What the aggregator knows of one member.
struct Presence {
  static constexpr Time never = std::numeric_limits<Time>::max();

  bool online = false;
  bool seen = false;           ///< since the aggregator started
  Time awaited_until = never;  ///< while it is not online
  Time thinking_since = never;
  uint32_t rounds = 0;
  wire::Standing standing = wire::Standing::ready;
};

/// The aggregator's progress through a study: its log, the current sum and the next, and when to
/// go on, try again or pause. It knows members, and nothing of connections.
class Rounds {
 public:
  Rounds(const Study& study, const Waits& waits, const io::RangeSource& log);
  Rounds(const Rounds&) = delete;
  Rounds& operator=(const Rounds&) = delete;

  /// Takes a member's position and answers. Returns why one of them was refused.
  wire::Reason take(privacy::MemberId member, const wire::Request& request);
  /// Does all that has become possible.
  void advance(Time now);

  struct Task {
    privacy::SumId id;
    privacy::Stage stage;
    Bytes body;
  };
  std::vector<Task> tasks_for(privacy::MemberId member) const;
  /// The next bytes of the log for a member that holds `rounds`, and whether they are the last.
  struct LogRange {
    uint64_t offset = 0;
    size_t size = 0;
    bool reaches_head = true;
  };
  LogRange log_after(uint32_t rounds) const;

  const LogHead& head() const { return head_; }
  uint32_t attempt() const { return attempt_; }
  privacy::Stage stage() const { return current_ ? current_->sum.stage() : privacy::Stage::done; }
  size_t threshold() const { return threshold_; }
  bool ended() const { return ended_; }
  bool paused() const { return paused_; }
  wire::Reason stopped() const { return stopped_; }
  /// The sites that are away or overdue.
  const std::vector<privacy::MemberId>& missing() const { return missing_; }
  /// Goes up whenever a member may have something new to hear.
  uint64_t changes() const { return changes_; }
  /// The size of the log with `unstored` in it.
  uint64_t log_size() const { return log_size_; }

  std::vector<Presence> members;
  Bytes unstored;
  std::vector<Event> events;

 private:
  struct Attempt {
    privacy::SumCollector sum;
    std::set<privacy::MemberId> declined = {};
    Time quorum_since = Presence::never;
  };

  void restore(const LogRecord& record, uint64_t end);
  void append(const LogRecord& record);
  Attempt attempt_at(uint32_t round);
  void begin_sum();
  wire::Reason take_answer(privacy::MemberId member, const wire::Part& answer);
  bool asks(const Attempt& attempt, privacy::MemberId member) const;
  bool responsive(privacy::MemberId member, Time now) const;
  size_t awaited(const Attempt& attempt, Time now) const;
  bool close_stage(Attempt& attempt, Time now);
  bool step(Time now);
  void take_stock(Time now);
  void stop(wire::Reason reason);

  const Study& study_;
  Waits waits_;
  std::vector<privacy::MemberId> sites_;
  size_t threshold_;
  privacy::Verifier verifier_;
  LogHead head_;
  std::vector<uint64_t> round_ends_{0};  // where the log stood after each number of rounds
  uint64_t log_size_ = 0;
  uint32_t attempt_ = 0;
  uint32_t attempts_opened_ = 0;
  std::optional<Attempt> current_;
  std::optional<Attempt> next_;
  std::map<privacy::MemberId, privacy::Signature> final_signatures_;
  bool gathered_ = false;
  bool paused_ = false;
  bool ended_ = false;
  wire::Reason stopped_ = wire::Reason::none;
  std::vector<privacy::MemberId> missing_;
  uint64_t changes_ = 0;
};

}  // namespace varfed::federate
