#include "pack/track_coding.hpp"

#include "base/exact_math.hpp"

namespace varfed::pack {
namespace {

double inverse_sinh(double x) {
  return std::copysign(exact::log(std::abs(x) + std::sqrt(x * x + 1)), x);
}

}  // namespace

NarrowCoding::NarrowCoding(float low, float high) {
  constexpr int last = missing_byte - 1;
  const double knee = std::clamp(std::max(-low, high) / 2.0, 1e-30, 2.0);
  const double first = inverse_sinh(low / knee);
  const double step = std::max((inverse_sinh(high / knee) - first) / last, 1e-30);
  for (int code = 0; code <= last; ++code) {
    const double place = first + step * code;
    const double level = knee * (exact::exp(place) - exact::exp(-place)) / 2;
    levels_.push_back(std::abs(place) <= step / 2 ? 0 : static_cast<float>(level));
  }
  levels_.front() = low;
  levels_.back() = high;
  for (size_t code = 0; code < last; ++code)
    edges_.push_back((levels_[code] + levels_[code + 1]) / 2);
  edges_.push_back(INFINITY);
  for (uint32_t top = 0; top <= 0xffff; ++top) {
    const auto least = std::bit_cast<float>(top << 16 | (top >= 0x8000 ? 0xffff : 0));
    least_codes_.push_back(
        static_cast<uint8_t>(std::ranges::lower_bound(edges_, least) - edges_.begin()));
  }
}

}  // namespace varfed::pack
