#pragma once

#include <memory>
#include <string>
#include <vector>

#include "federate/ledger.hpp"
#include "federate/replay.hpp"

// A member's side of a study, as a state machine without I/O. Its shell does this:
//
//   open a WebSocket to study.aggregator; the aggregator speaks first
//   on each binary message that is not empty:
//     step = site.receive(message, now)
//     append step.log to the site's copy of the log
//     if step.store is not empty, put it on the disk in place of the last, and wait for that
//     send each of step.send as one binary message
//     if site.over(), close and stop; if step.hang_up, close
//   every heartbeat_interval, even while `receive` runs, send an empty message; it is echoed
//   when the socket closes, fails to open, or is silent for silence_limit:
//     wait site.disconnected(now) milliseconds and, unless site.over(), open it again
namespace varfed::federate {

inline constexpr Time heartbeat_interval = 5'000;
inline constexpr Time silence_limit = 60'000;

struct SiteStep {
  Bytes store;
  Bytes log;
  std::vector<Bytes> send;
  bool hang_up = false;
};

enum class SitePhase : uint8_t {
  connecting,
  catching_up,
  waiting,  ///< for members who are missing
  training,
  following,  ///< a coordinator, or a site whose budget is spent or given back
  finished,   ///< enough members have signed the final head
  stopped     ///< for the reason in `message`; the model so far is good
};

struct SiteStatus {
  SitePhase phase = SitePhase::connecting;
  std::string message;  ///< one sentence for the user
  std::string advice;   ///< what the user can do about it, if anything is needed
  std::string notice;   ///< the last thing that the aggregator refused, and why
  uint32_t round = 0;   ///< sums so far
  std::vector<privacy::MemberId> online;
  std::vector<privacy::MemberId> missing;
  double epsilon_spent = 0;  ///< 0 without noise
  /// How many more sums of average cost can be tried again, with budget left for all the rest.
  uint32_t spares = 0;
  bool ran_out = false;  ///< it stopped for want of time or budget, and so can never go on
  uint64_t bytes_sent = 0;
  uint64_t bytes_received = 0;
};

/// One thing that left this site since it started.
struct Sent {
  Time time = 0;
  std::string_view what;  ///< in plain words
  uint32_t round = 0;
  uint32_t attempt = 0;
  uint32_t bytes = 0;
};

/// One of the largest numbers in a site's last update, at each step on its way out. Only the last
/// is ever sent, and none is stored.
struct UpdateEntry {
  int64_t own = 0;
  int64_t noised = 0;
  uint64_t sent = 0;
};

class StudySite {
 public:
  /// `stored` is the last SiteStep::store of this key in this study, or empty. Never run two sites
  /// from one store. `entropy` is fresh from system_entropy(). Throws if the study is not for this
  /// key, this version or these limits.
  StudySite(Study study, const Identity& identity, const SiteLimits& limits, SiteLearning learning,
            ByteView stored, const privacy::Secret& entropy);
  StudySite(StudySite&&) noexcept;
  ~StudySite();

  /// Replays what SiteStep::log gave in earlier runs. Call it first. If that is a whole study, the
  /// site is then over, and needs no aggregator.
  void recall(const io::RangeSource& log);
  /// Trains when the message calls for it, so it may take minutes. Whatever the aggregator or the
  /// learner does wrong stops the site; nothing is thrown.
  SiteStep receive(ByteView message, Time now);
  /// How long to wait before connecting again.
  Time disconnected(Time now);

  bool over() const { return status().phase >= SitePhase::finished; }
  const SiteStatus& status() const;
  const SiteRecord& record() const;
  const std::vector<Sent>& sent() const;
  const std::vector<UpdateEntry>& last_update() const;

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace varfed::federate
