#pragma once

#include <cstdint>
#include <span>

#include "privacy/crypto.hpp"

namespace varfed::privacy {

inline constexpr int64_t largest_deviation = int64_t{1} << 50;

/// Draws x with probability proportional to exp(−x² / 2 deviation²), exactly: integers only, as
/// in Canonne, Kamath and Steinke, "The Discrete Gaussian for Differential Privacy" (2020).
/// `deviation` is from 1 to largest_deviation.
int64_t discrete_gaussian(int64_t deviation, SecureRandom& random);

/// Adds an independent draw to each value.
void add_noise(std::span<int64_t> values, int64_t deviation, SecureRandom& random);

}  // namespace varfed::privacy
