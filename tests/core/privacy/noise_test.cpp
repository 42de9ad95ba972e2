#include "privacy/noise.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "privacy/accountant.hpp"
#include "privacy/cohort.hpp"
#include "support/errors.hpp"

namespace varfed::privacy {
namespace {

using namespace testing;

std::vector<int64_t> draws(size_t count, int64_t deviation, uint8_t seed = 0) {
  SecureRandom random(Secret{{seed}});
  std::vector<int64_t> values(count);
  add_noise(values, deviation, random);
  return values;
}

double normal_below(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }

TEST(DiscreteGaussian, FitsItsDistributionPointByPoint) {
  constexpr size_t count = 300'000;
  for (const int64_t sigma : {1, 4, 7}) {
    std::map<int64_t, double> seen;
    std::map<int64_t, double> weights;
    double total = 0;
    const auto cell = [sigma](int64_t x) { return std::clamp(x, -4 * sigma, 4 * sigma); };
    for (const int64_t x : draws(count, sigma)) ++seen[cell(x)];
    for (int64_t x = -100; x <= 100; ++x) {
      const double weight =
          std::exp(-0.5 * static_cast<double>(x * x) / static_cast<double>(sigma * sigma));
      weights[cell(x)] += weight;
      total += weight;
    }
    double chi_square = 0;
    for (const auto& [x, weight] : weights) {
      const double expected = count * weight / total;
      chi_square += std::pow(seen[x] - expected, 2) / expected;
    }
    // Rounding a continuous Gaussian instead would give several hundred at σ = 1.
    const double freedom = 8 * static_cast<double>(sigma);
    EXPECT_LT(chi_square, freedom + 4 * std::sqrt(2 * freedom)) << sigma;
  }
}

TEST(DiscreteGaussian, IsNormalToItsLowestBitAtLargeDeviations) {
  for (const int64_t sigma : {int64_t{1'000'003}, largest_deviation}) {
    const std::vector<int64_t> values = draws(50'000, sigma);
    const auto share = [&](const auto& test) {
      return static_cast<double>(std::ranges::count_if(values, test)) / 50'000;
    };
    for (const int64_t steps : {-3, -2, -1, 0, 1, 2, 3}) {
      const double expected = normal_below(static_cast<double>(steps));
      EXPECT_NEAR(share([&](int64_t x) { return x < steps * sigma; }), expected,
                  4 * std::sqrt(expected * (1 - expected) / 50'000));
    }
    EXPECT_NEAR(share([](int64_t x) { return x % 2 == 0; }), 0.5, 0.01);
  }
}

TEST(Accountant, ThresholdsAreTheProtocols) {
  EXPECT_EQ(sum_threshold(3, 1), 3);
  EXPECT_EQ(sum_threshold(4, 1), 3);
  EXPECT_EQ(sum_threshold(8, 1), 6);
  EXPECT_EQ(sum_threshold(100, 1), 67);
  EXPECT_EQ(sum_threshold(10, 6), 9);
  EXPECT_EQ(cohort_size(0.01, 10, 2), 4);
}

TEST(Accountant, GivesThePublishedValues) {
  // OpenDP 0.14's test of make_zCDP_to_approxDP, for Gaussian noise of scale 4.
  EXPECT_NEAR(epsilon_for(1.0 / 32, 1e-3), 0.6880024554878085, 1e-12);
  EXPECT_NEAR(rho_for({0.6880024554878085, 1e-3}), 1.0 / 32, 1e-12);
  EXPECT_NEAR(epsilon_for(1.0 / 32, 0.1508457845622862), 0, 1e-12);
  // private-pgm's cdp_rho.
  EXPECT_NEAR(rho_for({1, 1e-9}), 0.014973057673588523, 1e-10);
  EXPECT_NEAR(rho_for({5, 1e-6}), 0.4630649901386301, 1e-10);
}

// The Gaussian mechanism's exact δ (Balle and Wang 2018, Theorem 8) bounds every valid conversion
// from one side, and Bun and Steinke's Proposition 1.3 a useful one from the other.
TEST(Accountant, IsValidForTheGaussianMechanismAndTighterThanBunAndSteinke) {
  for (const double epsilon : {0.1, 1.0, 3.0, 10.0}) {
    for (const double delta : {1e-3, 1e-6, 1e-10}) {
      const double rho = rho_for({epsilon, delta});
      const double mu = std::sqrt(2 * rho);
      const double exact = normal_below(mu / 2 - epsilon / mu) -
                           std::exp(epsilon) * normal_below(-mu / 2 - epsilon / mu);
      EXPECT_LT(exact, delta);
      EXPECT_GT(exact, delta / 12);
      EXPECT_GT(rho + 2 * std::sqrt(rho * -std::log(delta)), epsilon);
      EXPECT_NEAR(epsilon_for(rho, delta), epsilon, 1e-9);
    }
  }
}

TEST(Accountant, SizesNoiseForThePlannedSumsAndTheirSpares) {
  EXPECT_NEAR(plan_noise({}, 10, 8, 1).shares, 1.3, 1e-6);
  const NoisePlan plan = plan_noise({}, 100, 8, 1);
  EXPECT_NEAR(plan.shares, 1.1, 1e-6);
  EXPECT_EQ(plan.honest_sites, 5);
  const auto sigma = static_cast<double>(site_deviation(plan, 1000, 0.01));
  const double cost_of_110_sums = 110 * 1000.0 * 1000 / (2 * 5 * sigma * sigma);
  EXPECT_LE(cost_of_110_sums, plan.rho);
  EXPECT_GT(cost_of_110_sums, 0.999 * plan.rho);
  EXPECT_EQ(site_deviation(plan, 0.001, 0.5), 4);
  EXPECT_TRUE(fails_with([&] { site_deviation(plan, 0, 0.5); }, "cannot train under noise"));
  EXPECT_TRUE(fails_with([&] { site_deviation(plan, 1e18, 0.5); }, "fixed-point range"));
}

// The colluders know every record but one, see every sum and every spare with only the fewest
// honest sites' noise in it, and run the best test that there is: the likelihood ratio.
TEST(Accountant, APlantedRecordIsDetectedNoMoreThanEpsilonAllows) {
  constexpr size_t trials = 6000;
  constexpr size_t sums_with_spares = 5 + 3;
  constexpr int64_t record = 1000;
  const Budget budget{1, 1e-6};
  const NoisePlan plan = plan_noise(budget, 5, 4, 1);
  const auto detection_rate = [&](int64_t deviation) {
    const size_t each = sums_with_spares * plan.honest_sites;
    const std::vector<int64_t> noise = draws(trials * each, deviation);
    std::vector<int64_t> absent(trials);
    for (size_t at = 0; at < noise.size(); ++at) absent[at / each] += noise[at];
    std::ranges::sort(absent);
    const int64_t alarm = absent[trials * 95 / 100];
    const auto present = [&](int64_t x) { return x + int64_t{sums_with_spares} * record > alarm; };
    return static_cast<double>(std::ranges::count_if(absent, present)) / trials;
  };
  const int64_t deviation = site_deviation(plan, record, 0.2);
  const double allowed = std::exp(budget.epsilon) * 0.05 + budget.delta;
  EXPECT_LT(detection_rate(deviation), allowed);
  EXPECT_GT(detection_rate(deviation / 4), allowed) << "the test cannot see";
  EXPECT_EQ(detection_rate(1), 1);
}

}  // namespace
}  // namespace varfed::privacy
