#pragma once

#include <functional>

#include "federate/log.hpp"
#include "io/source.hpp"
#include "learn/training.hpp"

namespace varfed::federate {

/// What a log is replayed into. It must be new, and outlive what drives it.
struct SiteLearning {
  learn::Summing* summing = nullptr;
  size_t planned_sums = 0;
  std::function<Bytes()> state_hash;  ///< of the shared state
};

/// Checks a log, opens its sums and absorbs them. This one path serves a running site, a restarted
/// one, a late joiner, a coordinator and an audit.
class Replay {
 public:
  Replay(Study study, const Identity& member, SiteLearning learning);

  /// Throws, before the learner sees anything, if the record is wrong.
  void apply(LogRecord record);
  /// A whole log file.
  void apply_all(const io::RangeSource& log);

  const Study& study() const { return study_; }
  const privacy::Secret& study_key() const { return key_; }
  privacy::Verifier& verifier() { return verifier_; }
  privacy::MemberId self() const { return self_; }
  learn::Summing& summing() const { return *learning_.summing; }
  size_t planned_sums() const { return learning_.planned_sums; }
  const std::optional<privacy::NoisePlan>& noise() const { return noise_; }
  const LogHead& head() const { return head_; }
  bool ended() const { return ended_; }
  /// The budget shares of all the logged sums, and of those that hold this member's vector.
  double absorbed_shares() const { return absorbed_shares_; }
  double logged_shares() const { return logged_shares_; }

  privacy::SumBasis basis() const;
  /// Of each site's noise; 0 without noise.
  int64_t deviation(const learn::SumShape& shape) const;

 private:
  void absorb(privacy::PaddedSum sum);
  void end(const LogEnd& end);

  Study study_;
  privacy::MemberId self_;
  privacy::Secret key_;
  privacy::Verifier verifier_;
  SiteLearning learning_;
  std::optional<privacy::NoisePlan> noise_;
  LogHead head_;
  bool ended_ = false;
  double absorbed_shares_ = 0;
  double logged_shares_ = 0;
};

}  // namespace varfed::federate
