#include "privacy/noise.hpp"

#include <bit>

namespace varfed::privacy {
namespace {

using Wide = __uint128_t;

/// Hands out random bits a few at a time: most of the sampler's choices need only one or two.
class Coins {
 public:
  explicit Coins(SecureRandom& random) : random_(random) {}

  /// `count` is at most 63.
  uint64_t bits(int count) {
    if (count > left_) {
      word_ = random_.next();
      left_ = 64;
    }
    const uint64_t taken = word_ & ((uint64_t{1} << count) - 1);
    word_ >>= count;
    left_ -= count;
    return taken;
  }

  /// Uniform in [0, bound), by rejection. `bound` is under 2⁶³.
  uint64_t below(uint64_t bound) {
    const int width = std::bit_width(bound - 1);
    uint64_t value = bits(width);
    while (value >= bound) value = bits(width);
    return value;
  }

  /// True with probability exp(−γ), where `coin` is true with probability γ ≤ 1 (Algorithm 1).
  template <class Coin>
  bool exp_minus(const Coin& coin) {
    uint64_t k = 1;
    while (below(k) == 0 && coin()) ++k;
    return k % 2 == 1;
  }

  bool exp_minus_one() {
    return exp_minus([] { return true; });
  }

 private:
  SecureRandom& random_;
  uint64_t word_ = 0;
  int left_ = 0;
};

/// Algorithm 2: probability proportional to exp(−|x| / scale).
int64_t discrete_laplace(uint64_t scale, Coins& coins) {
  while (true) {
    uint64_t size = coins.below(scale);
    if (!coins.exp_minus([&] { return coins.below(scale) < size; })) continue;
    while (coins.exp_minus_one()) size += scale;
    if (coins.bits(1) == 0) return static_cast<int64_t>(size);
    if (size != 0) return -static_cast<int64_t>(size);
  }
}

/// True with probability exp(−distance² / 2σ²).
bool accept(uint64_t distance, uint64_t sigma, Coins& coins) {
  const Wide denominator = Wide{2 * sigma} * sigma;
  Wide numerator = Wide{distance} * distance;
  for (; numerator > denominator; numerator -= denominator) {
    if (!coins.exp_minus_one()) return false;
  }
  return coins.exp_minus([&] {
    const Wide high = Wide{coins.below(2 * sigma)} * sigma;
    return high + coins.below(sigma) < numerator;
  });
}

/// Algorithm 3 with the Laplace scale t = σ, which makes σ²/t an integer.
int64_t draw(int64_t deviation, Coins& coins) {
  const auto sigma = static_cast<uint64_t>(deviation);
  while (true) {
    const int64_t value = discrete_laplace(sigma, coins);
    const auto distance = static_cast<uint64_t>(std::abs(std::abs(value) - deviation));
    if (accept(distance, sigma, coins)) return value;
  }
}

}  // namespace

int64_t discrete_gaussian(int64_t deviation, SecureRandom& random) {
  Coins coins(random);
  return draw(deviation, coins);
}

void add_noise(std::span<int64_t> values, int64_t deviation, SecureRandom& random) {
  Coins coins(random);
  for (int64_t& value : values) value += draw(deviation, coins);
}

}  // namespace varfed::privacy
