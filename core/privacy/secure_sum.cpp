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
                       const Hash& model, MemberId own, const Secret& own_key, const Advert& peer) {
  const Secret seed = mask_seed(agree(own_key, peer.mask_key), setting, model);
  (own > peer.member ? field::add_stream : field::subtract_stream)(values, seed);
}

}  // namespace varfed::privacy
