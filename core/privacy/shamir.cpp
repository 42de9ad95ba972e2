#include "privacy/shamir.hpp"

#include <algorithm>

namespace varfed::privacy {
namespace {

using field::Residue;

constexpr size_t limbs = Share().size();
constexpr size_t limb_bytes = 7;

constexpr size_t bytes_in(size_t limb) {
  return std::min(limb_bytes, sizeof(Secret) - limb * limb_bytes);
}

/// The secret is the polynomial's value at 0, so no holder may sit there.
Residue point_of(MemberId holder) { return Residue{holder} + 1; }

}  // namespace

std::vector<Share> split_secret(const Secret& secret, std::span<const MemberId> holders,
                                size_t threshold, SecureRandom& random) {
  std::vector<Share> shares(holders.size());
  for (size_t limb = 0; limb < limbs; ++limb) {
    // Horner's rule for all holders at once, so that no coefficient is kept.
    for (size_t left = threshold; left > 0; --left) {
      Residue coefficient = left > 1 ? field::draw(random) : 0;
      if (left == 1) std::memcpy(&coefficient, &secret[limb * limb_bytes], bytes_in(limb));
      for (size_t at = 0; at < holders.size(); ++at) {
        Residue& value = shares[at][limb];
        value = field::add(field::multiply(value, point_of(holders[at])), coefficient);
      }
    }
  }
  return shares;
}

std::vector<Residue> share_weights(std::span<const MemberId> holders) {
  std::vector<Residue> weights;
  for (const MemberId holder : holders) {
    Residue above = 1;
    Residue below = 1;
    for (const MemberId other : holders) {
      if (other == holder) continue;
      above = field::multiply(above, point_of(other));
      below = field::multiply(below, field::subtract(point_of(other), point_of(holder)));
    }
    weights.push_back(field::multiply(above, field::inverse(below)));
  }
  return weights;
}

Secret join_shares(std::span<const Share> shares, std::span<const Residue> weights) {
  Secret secret;
  for (size_t limb = 0; limb < limbs; ++limb) {
    Residue value = 0;
    for (size_t at = 0; at < shares.size(); ++at) {
      value = field::add(value, field::multiply(shares[at][limb], weights[at]));
    }
    std::memcpy(&secret[limb * limb_bytes], &value, bytes_in(limb));
  }
  return secret;
}

}  // namespace varfed::privacy
