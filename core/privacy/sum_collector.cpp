#include "privacy/sum_collector.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace varfed::privacy {
namespace {

using field::Residue;

template <Plain T>
T read_one(ByteView message, std::string name) {
  ByteReader in(message, std::move(name));
  const T value = in.get<T>();
  in.expect_end();
  return value;
}

Residue residue_at(ByteView raw, size_t index) {
  Residue value = 0;
  std::memcpy(&value, raw.data() + index * sizeof value, sizeof value);
  return value;
}

}  // namespace

SumCollector::SumCollector(SumSetting setting, Verifier& verifier)
    : setting_(std::move(setting)),
      verifier_(&verifier),
      asked_(setting_.cohort),
      sum_{.id = setting_.id} {}

bool SumCollector::owes_answer(MemberId member) const {
  return std::ranges::binary_search(asked_, member) &&
         !std::ranges::binary_search(answered_, member);
}

Bytes SumCollector::task_for(MemberId member) const {
  if (stage_ == Stage::shares) {
    std::vector<SignedAdvert> adverts;
    adverts.reserve(adverts_.size());
    for (const auto& [owner, advert] : adverts_) adverts.push_back(advert);
    return array_message(adverts);
  }
  if (stage_ == Stage::vector) return array_message(shares_for_.at(member));
  if (stage_ == Stage::survivors) return array_message(asked_);
  if (stage_ == Stage::unmask) return array_message(sum_.endorsements);
  return {};
}

void SumCollector::take(MemberId member, ByteView answer) {
  if (stage_ == Stage::keys) take_advert(member, answer);
  if (stage_ == Stage::shares) take_shares(member, answer);
  if (stage_ == Stage::vector) take_vector(answer);
  if (stage_ == Stage::survivors) take_signature(member, answer);
  if (stage_ == Stage::unmask) take_released(member, answer);
  answered_.insert(std::ranges::upper_bound(answered_, member), member);
}

void SumCollector::take_advert(MemberId member, ByteView answer) {
  const auto signed_advert = read_one<SignedAdvert>(answer, "its key message");
  const auto& [advert, attestation] = signed_advert;
  if (advert.member != member ||
      !verifier_->verify(setting_.roster[member], advert_statement(setting_, advert),
                         attestation)) {
    throw Error("its keys are not signed for this sum");
  }
  adverts_[member] = signed_advert;
}

void SumCollector::take_shares(MemberId member, ByteView answer) {
  const auto sealed = read_array_message<SealedShares>(answer, "its share message");
  std::vector<MemberId> peers = asked_;
  std::erase(peers, member);
  if (!std::ranges::equal(sealed, peers, {}, &SealedShares::peer)) {
    throw Error("its shares are not one for each peer");
  }
  for (const auto& [peer, cipher] : sealed) shares_for_[peer].push_back({member, cipher});
}

void SumCollector::take_vector(ByteView answer) {
  ByteReader in(answer, "its vector");
  const auto model = in.get<Hash>();
  const size_t length = in.get_count(sizeof(Residue));
  const ByteView raw = in.get_raw(length * sizeof(Residue));
  in.expect_end();
  if (length == 0 || length > longest_sum + 1) in.fail("its length is out of range");
  for (size_t at = 0; at < length; ++at) {
    if (residue_at(raw, at) >= field::prime) in.fail("a value is outside the field");
  }
  if (answered_.empty()) {
    sum_.basis.model = model;
    sum_.values.resize(length);
  }
  if (model != sum_.basis.model || length != sum_.values.size()) {
    throw Error("its model differs from that of the sites before it");
  }
  for (size_t at = 0; at < length; ++at) {
    sum_.values[at] = field::add(sum_.values[at], residue_at(raw, at));
  }
}

void SumCollector::take_signature(MemberId member, ByteView answer) {
  const auto attestation = read_one<Attestation>(answer, "its signature");
  if (!verifier_->verify(setting_.roster[member], statement_, attestation)) {
    throw Error("it signed another survivor list");
  }
  sum_.endorsements.push_back({member, attestation});
}

void SumCollector::take_released(MemberId member, ByteView answer) {
  auto shares = read_array_message<Share>(answer, "its unmasking message");
  if (shares.size() != sharers_.size() || !std::ranges::all_of(shares, field::contains)) {
    throw Error("it did not release one share for each peer");
  }
  released_[member] = std::move(shares);
}

void SumCollector::close_stage(const Hash& previous) {
  if (stage_ == Stage::shares) sharers_ = answered_;
  if (stage_ == Stage::vector) {
    shares_for_.clear();
    sum_.basis.previous = previous;
    for (const MemberId member : answered_) sum_.survivors.push_back(adverts_[member].advert);
    statement_ = survivor_statement(setting_, sum_.basis, sum_.survivors);
  }
  if (stage_ == Stage::survivors) {
    // Every site checks each signature that it is sent, and the threshold is all that it needs.
    std::ranges::sort(sum_.endorsements, {}, &Endorsement::member);
    sum_.endorsements.resize(setting_.threshold);
  }
  if (stage_ == Stage::unmask) remove_masks();
  asked_.swap(answered_);
  answered_.clear();
  stage_ = static_cast<Stage>(static_cast<int>(stage_) + 1);
}

void SumCollector::remove_masks() {
  const std::span holders = std::span(answered_).first(setting_.threshold);
  const std::vector<Residue> weights = share_weights(holders);
  const std::vector<MemberId> survivors = members_of(sum_.survivors);
  std::vector<Share> shares(holders.size());
  for (size_t at = 0; at < sharers_.size(); ++at) {
    std::ranges::transform(holders, shares.begin(),
                           [&](MemberId holder) { return released_[holder][at]; });
    const Secret secret = join_shares(shares, weights);
    if (std::ranges::binary_search(survivors, sharers_[at])) {
      field::subtract_stream(sum_.values, mask_seed(secret, setting_, sum_.basis.model));
      continue;
    }
    // What the dropped site would have added cancels what the survivors added for it.
    for (const Advert& survivor : sum_.survivors) {
      add_pairwise_mask(sum_.values, setting_, sum_.basis.model, adverts_[sharers_[at]].advert,
                        secret, survivor);
    }
  }
}

}  // namespace varfed::privacy
