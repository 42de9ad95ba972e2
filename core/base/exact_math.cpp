#include "base/exact_math.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace varfed::exact {
namespace {

// ln 2 in two parts. The first has 20 significant bits, so its product with an exponent is exact.
constexpr double ln2_head = 726817.0 / 1048576.0;
constexpr double ln2_tail = 4.7493250390316723212e-07;
constexpr double infinity = std::numeric_limits<double>::infinity();

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

}  // namespace

double exp(double x) {
  if (std::isnan(x)) return x;
  if (x > 709) return infinity;
  if (x < -708) return 0;
  const int twos = static_cast<int>(x * std::numbers::log2e + (x < 0 ? -0.5 : 0.5));
  const double r = (x - twos * ln2_head) - twos * ln2_tail;
  // |r| <= ln(2)/2, where the Taylor series reaches double precision by its 13th power.
  double coefficient = 1.0 / 6227020800.0;
  double sum = coefficient;
  for (int power = 13; power > 0; --power) {
    coefficient *= power;
    sum = sum * r + (power <= 2 ? 1.0 : coefficient);
  }
  return sum * power_of_two(twos);
}

double log(double x) {
  if (std::isnan(x) || x == infinity) return x;
  if (x <= 0) return x == 0 ? -infinity : std::numeric_limits<double>::quiet_NaN();
  int twos = 0;
  double mantissa = std::frexp(x, &twos);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --twos;
  }
  // ln m = 2 artanh(s), with |s| < 0.172.
  const double s = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int odd = 23; odd > 0; odd -= 2) sum = sum * (s * s) + 1.0 / odd;
  return twos * ln2_head + (2 * s * sum + twos * ln2_tail);
}

double sigmoid(double x) { return 1 / (1 + exp(-x)); }

}  // namespace varfed::exact
