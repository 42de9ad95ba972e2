#pragma once

#include <cstdint>
#include <span>

#include "privacy/crypto.hpp"

// Arithmetic modulo 2⁶¹ − 1, in which values, masks, pads, tags and shares all live.
namespace varfed::privacy::field {

using Residue = uint64_t;
inline constexpr Residue prime = (uint64_t{1} << 61) - 1;
/// The largest magnitude that `decode` gives back.
inline constexpr int64_t largest = prime / 2;

constexpr Residue add(Residue a, Residue b) {
  const Residue sum = a + b;
  return sum >= prime ? sum - prime : sum;
}

constexpr Residue subtract(Residue a, Residue b) { return add(a, prime - b); }

constexpr Residue multiply(Residue a, Residue b) {
  const __uint128_t product = __uint128_t{a} * b;
  return add(static_cast<Residue>(product) & prime, static_cast<Residue>(product >> 61));
}

Residue inverse(Residue a);

constexpr Residue encode(int64_t value) {
  return static_cast<Residue>(value) + (value < 0 ? prime : 0);
}

constexpr int64_t decode(Residue value) {
  return static_cast<int64_t>(value > prime / 2 ? value - prime : value);
}

/// Whether each is below the prime, and so is the only way to write its value.
bool contains(std::span<const Residue> values);

Residue draw(SecureRandom& random);

// A seed's stream is ChaCha20, 61 bits of each word. That is within 2⁻⁶¹ of uniform.
void add_stream(std::span<Residue> values, const Secret& seed);
void subtract_stream(std::span<Residue> values, const Secret& seed);
Residue dot_with_stream(std::span<const Residue> values, const Secret& seed);

}  // namespace varfed::privacy::field
