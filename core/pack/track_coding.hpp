#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace varfed::pack {

/// A byte with every bit set, or two of them, stands for no value.
inline constexpr uint8_t missing_byte = 0xff;

/// Two bytes a base: a sign, six bits of exponent and nine of fraction. That is within 0.1% of any
/// size from 1e-9 to 4e9, and needs no knowledge of the range.
inline uint16_t encode_wide(float value) {
  if (std::isnan(value)) return 0xffff;
  const auto bits = std::bit_cast<uint32_t>(std::min(std::abs(value), 4e9F) * 0x1p-96F);
  return static_cast<uint16_t>((bits + 0x2000) >> 14 | (value < 0 ? 0x8000 : 0));
}

inline float decode_wide(uint16_t code) {
  if (code == 0xffff) return NAN;
  const float size = std::bit_cast<float>(uint32_t{code & 0x7fffU} << 14) * 0x1p96F;
  return (code & 0x8000) != 0 ? -size : size;
}

/// One byte a base: 255 levels over a known range. They are evenly spaced near 0, which is one of
/// them, and grow in proportion to the value away from it, as conservation scores spread.
class NarrowCoding {
 public:
  NarrowCoding(float low, float high);

  const std::vector<float>& levels() const { return levels_; }
  /// The nearest level.
  uint8_t encode(float value) const {
    if (std::isnan(value)) return missing_byte;
    uint8_t code = least_codes_[std::bit_cast<uint32_t>(value) >> 16];
    while (value > edges_[code]) ++code;
    return code;
  }

 private:
  std::vector<float> levels_;
  std::vector<float> edges_;          ///< halfway between levels, and then infinity
  std::vector<uint8_t> least_codes_;  ///< by the top half of a value's bits, to skip the search
};

}  // namespace varfed::pack
