#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

// Repeatable randomness, the same on every platform. Never for keys, masks or noise.
namespace varfed {

/// SplitMix64's finaliser (Steele, Lea and Flood 2014).
constexpr uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

inline constexpr uint64_t golden_gamma = 0x9e3779b97f4a7c15;

constexpr uint64_t mix(uint64_t seed, uint64_t value) {
  return mix(mix(seed + golden_gamma) ^ value);
}

constexpr uint64_t hash_text(std::string_view characters, uint64_t seed = 0) {
  for (const char character : characters) seed = mix(seed + golden_gamma + uint8_t(character));
  return mix(seed, characters.size());
}

class Random {
 public:
  explicit constexpr Random(uint64_t seed) : state_(mix(seed)) {}

  constexpr uint64_t next() { return mix(state_ += golden_gamma); }
  /// In [0, bound).
  constexpr uint64_t below(uint64_t bound) { return next() % bound; }
  /// In [0, 1).
  constexpr double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  /// std::shuffle differs between standard libraries.
  template <class Range>
  void shuffle(Range& items) {
    for (size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[static_cast<size_t>(below(left))]);
    }
  }

 private:
  uint64_t state_;
};

}  // namespace varfed
