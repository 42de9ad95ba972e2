#pragma once

#include <map>
#include <memory>

#include "federate/site.hpp"
#include "federate/wire.hpp"
#include "privacy/sum_member.hpp"

namespace varfed::federate {

/// Throws unless the vectors of all sites, with their noise, can be added without wrapping round.
void check_headroom(const learn::SumShape& shape, size_t sites, int64_t deviation);

/// Answers the aggregator's tasks for one site, and keeps its record up to date.
class Contributor {
 public:
  Contributor(Replay& replay, const privacy::Signer& signer, SiteRecord& record,
              privacy::SecureRandom& random)
      : replay_(replay), signer_(signer), record_(record), random_(random) {}

  /// Empty to sit the attempt out. A repeated task gets the same bytes, and a changed one none.
  /// The answer lasts until `forget_old`.
  ByteView answer(const wire::Part& task);
  /// Wipes the secrets of sums that are logged or given up.
  void forget_old();

  const std::vector<UpdateEntry>& last_update() const { return last_update_; }
  /// What was charged for a vector that may yet be logged.
  double shares_in_flight() const;
  /// Whether it has declined a sum for want of budget, or has given the rest of its budget back.
  bool spent() const { return spent_ || record_.closed; }

 private:
  struct Answered {
    Bytes task;
    Bytes answer;
  };
  struct Attempt {
    std::unique_ptr<privacy::SumMember> member;
    std::map<privacy::Stage, Answered> answered;
    double charge = 0;
  };

  Attempt* attempt_for(const wire::Part& task);
  /// This site's side of the sum after `member`'s, or null if it has no part in that.
  privacy::SumMember* member_after(const privacy::SumMember& member);
  Bytes run(privacy::SumMember& member, const wire::Part& task);
  Bytes masked_vector(privacy::SumMember& member, ByteView task);

  Replay& replay_;
  const privacy::Signer& signer_;
  SiteRecord& record_;
  privacy::SecureRandom& random_;
  std::map<privacy::SumId, Attempt> attempts_;
  std::vector<UpdateEntry> last_update_;
  bool spent_ = false;
};

}  // namespace varfed::federate
