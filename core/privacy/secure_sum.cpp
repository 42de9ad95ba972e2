#include "privacy/secure_sum.hpp"

#include <algorithm>
#include <functional>

#include "base/error.hpp"

namespace varfed::privacy {
namespace {

using field::Residue;

/// The streams of one sum.
struct Blinds {
  Secret key;

  Blinds(const Secret& study_key, const Hash& study, SumId id)
      : key(derive(study_key, "varfed blinds", {study, bytes_of(id)})) {}

  /// ⟨r, x⟩, with an r that all sites share.
  Residue tag(std::span<const Residue> values) const {
    return field::dot_with_stream(values, derive(key, "tag", {}));
  }
  /// The stream's last word lands on the tag, and is that site's one-time offset sᵢ.
  Secret pad(const Advert& site) const {
    return derive(key, "pad", {bytes_of(site.member), site.nonce});
  }
};

}  // namespace

Hash advert_statement(const SumSetting& setting, const Advert& advert) {
  return hash_parts("varfed advert", {setting.study, bytes_of(setting.id), bytes_of(advert)});
}

Hash survivor_statement(const SumSetting& setting, const SumBasis& basis,
                        std::span<const Advert> survivors) {
  return hash_parts("varfed survivors", {setting.study, bytes_of(setting.id), bytes_of(basis),
                                         bytes_of_all(survivors)});
}

void check_quorum(const std::vector<MemberId>& members, const std::vector<MemberId>& within,
                  size_t threshold, std::string_view what) {
  if (std::ranges::adjacent_find(members, std::greater_equal<>()) != members.end() ||
      !std::ranges::includes(within, members)) {
    throw Error("{} names a member twice, or one who has no place in it", what);
  }
  if (members.size() < threshold) {
    throw Error("{} has {} sites, under the threshold of {}", what, members.size(), threshold);
  }
}

void check_endorsements(Verifier& verifier, const SumSetting& setting, const Hash& statement,
                        std::span<const Endorsement> endorsements,
                        const std::vector<MemberId>& within, std::string_view what) {
  std::vector<MemberId> signers;
  for (const Endorsement& endorsement : endorsements) signers.push_back(endorsement.member);
  check_quorum(signers, within, setting.threshold, text("the list of signatures on {}", what));
  for (const auto& [member, attestation] : endorsements) {
    if (!verifier.verify(setting.roster[member], statement, attestation)) {
      throw Error("the other sites did not sign {} that this one was shown", what);
    }
  }
}

std::vector<MemberId> members_of(std::span<const Advert> adverts) {
  std::vector<MemberId> members;
  for (const Advert& advert : adverts) members.push_back(advert.member);
  return members;
}

Secret mask_seed(const Secret& secret, const SumSetting& setting, const Hash& model) {
  return derive(secret, "varfed mask", {setting.study, bytes_of(setting.id), model});
}

void add_pairwise_mask(std::span<field::Residue> values, const SumSetting& setting,
                       const Hash& model, const Advert& own, const Secret& own_key,
                       const Advert& peer) {
  // X25519 gives one secret for many keys: it ignores their top bit, and any point of small order
  // that is added (RFC 7748, section 7). On that secret alone, a member could choose its key so
  // that two of an honest site's masks cancel.
  const bool adds = own.member > peer.member;
  const Secret pair = derive(agree(own_key, peer.mask_key), "varfed pair",
                             {bytes_of(adds ? peer : own), bytes_of(adds ? own : peer)});
  (adds ? field::add_stream : field::subtract_stream)(values, mask_seed(pair, setting, model));
}

std::vector<Residue> blind(std::span<const int64_t> values, const Secret& study_key,
                           const SumSetting& setting, const Advert& own) {
  const Blinds blinds(study_key, setting.study, setting.id);
  std::vector<Residue> blinded(values.size() + 1);
  std::ranges::transform(values, blinded.begin(), field::encode);
  blinded.back() = blinds.tag(std::span(blinded).first(values.size()));
  field::add_stream(blinded, blinds.pad(own));
  return blinded;
}

std::vector<int64_t> unblind(PaddedSum sum, const Secret& study_key, const Hash& study) {
  const auto altered = [round = sum.id.round + 1] {
    return Error("the sum of round {} was altered: its tag is wrong", round);
  };
  if (sum.values.empty() || !field::contains(sum.values)) throw altered();
  const Blinds blinds(study_key, study, sum.id);
  for (const Advert& site : sum.survivors) field::subtract_stream(sum.values, blinds.pad(site));
  const Residue tag = sum.values.back();
  sum.values.pop_back();
  if (tag != blinds.tag(sum.values)) throw altered();
  std::vector<int64_t> values(sum.values.size());
  std::ranges::transform(sum.values, values.begin(), field::decode);
  return values;
}

}  // namespace varfed::privacy
