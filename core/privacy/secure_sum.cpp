#include "privacy/secure_sum.hpp"

#include <algorithm>
#include <functional>

#include "base/error.hpp"

namespace varfed::privacy {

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

void check_endorsements(const SumSetting& setting, const Hash& statement,
                        std::span<const Endorsement> endorsements,
                        const std::vector<MemberId>& within, std::string_view what) {
  std::vector<MemberId> signers;
  for (const Endorsement& endorsement : endorsements) signers.push_back(endorsement.member);
  check_quorum(signers, within, setting.threshold, text("the list of signatures on {}", what));
  for (const auto& [member, signature] : endorsements) {
    if (!verify(setting.roster[member], statement, signature)) {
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

}  // namespace varfed::privacy
