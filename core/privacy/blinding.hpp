#pragma once

#include "privacy/secure_sum.hpp"

// The outer layer, under the study key that the aggregator lacks. Each site appends a linear tag to
// its vector and adds a pad. The pads do not cancel, so the aggregator can neither read the sum
// nor, except with probability 2⁻⁶⁰, change it.
namespace varfed::privacy {

/// `values` must be within field::largest.
std::vector<field::Residue> blind(std::span<const int64_t> values, const Secret& study_key,
                                  const SumSetting& setting, const Advert& own);

/// Removes the survivors' pads. Throws if the tag is wrong.
std::vector<int64_t> unblind(PaddedSum sum, const Secret& study_key, const Hash& study);

}  // namespace varfed::privacy
