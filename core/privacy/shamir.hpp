#pragma once

#include <vector>

#include "privacy/field.hpp"

namespace varfed::privacy {

/// A place on a study's roster.
using MemberId = uint16_t;

/// One holder's share of a Secret, whose bytes are shared seven to a residue.
using Share = std::array<field::Residue, 5>;

/// A share for each holder. Any `threshold` of them give the secret, and fewer tell nothing.
std::vector<Share> split_secret(const Secret& secret, std::span<const MemberId> holders,
                                size_t threshold, SecureRandom& random);

/// Lagrange's weights for these holders, which serve for any number of secrets.
std::vector<field::Residue> share_weights(std::span<const MemberId> holders);

Secret join_shares(std::span<const Share> shares, std::span<const field::Residue> weights);

}  // namespace varfed::privacy
