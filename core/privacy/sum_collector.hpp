#pragma once

#include <map>

#include "privacy/secure_sum.hpp"

namespace varfed::privacy {

/// The aggregator's side of one attempt at one sum. It keeps one running total, never the vectors.
class SumCollector {
 public:
  /// `verifier` must outlive it.
  SumCollector(SumSetting setting, Verifier& verifier);

  const SumSetting& setting() const { return setting_; }
  Stage stage() const { return stage_; }
  /// Who has this stage's task: those who answered the last one.
  const std::vector<MemberId>& asked() const { return asked_; }
  bool owes_answer(MemberId member) const;
  size_t answers() const { return answered_.size(); }

  Bytes task_for(MemberId member) const;
  /// From a member that owes one. Throws, and changes nothing, if the answer is wrong.
  void take(MemberId member, ByteView answer);
  /// Goes on with those who have answered, who must reach the threshold. `previous` is the log's
  /// head, which matters from the vectors on.
  void close_stage(const Hash& previous);
  /// Once the stage is `done`.
  const PaddedSum& result() const& { return sum_; }
  PaddedSum result() && { return std::move(sum_); }

 private:
  void take_advert(MemberId member, ByteView answer);
  void take_shares(MemberId member, ByteView answer);
  void take_vector(ByteView answer);
  void take_signature(MemberId member, ByteView answer);
  void take_released(MemberId member, ByteView answer);
  void remove_masks();

  SumSetting setting_;
  Verifier* verifier_;
  Stage stage_ = Stage::keys;
  std::vector<MemberId> asked_;
  std::vector<MemberId> answered_;
  std::map<MemberId, SignedAdvert> adverts_;
  std::map<MemberId, std::vector<SealedShares>> shares_for_;
  std::vector<MemberId> sharers_;
  Hash statement_{};
  std::map<MemberId, std::vector<Share>> released_;
  PaddedSum sum_;
};

}  // namespace varfed::privacy
