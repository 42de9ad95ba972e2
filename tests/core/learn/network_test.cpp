#include "learn/network/network.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "learn/network/descent.hpp"
#include "learn/network/kernels.hpp"
#include "learn/network/strategy.hpp"

namespace varfed::learn {
namespace {

std::vector<float> random_values(size_t count, uint64_t seed) {
  Random random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(4 * random.uniform() - 2);
  return values;
}

TEST(NetworkKernels, TheProductHasTheBitsOfThreePlainLoops) {
  constexpr size_t width = 5 * product_lanes;
  for (const size_t rows : {1, 4, 7}) {
    const std::vector<float> values = random_values(rows * 9, rows);
    const std::vector<float> right = random_values(9 * width, 2);
    const Strided upright{values.data(), rows, 9, 9};
    for (const Strided& left : {upright, upright.transposed()}) {
      std::vector<float> product(left.rows * width);
      multiply(left, right.data(), width, product.data());
      for (size_t at = 0; at < product.size(); ++at) {
        float sum = 0;
        for (size_t inner = 0; inner < left.columns; ++inner) {
          sum += left.values[at / width * left.row_step + inner * left.column_step] *
                 right[inner * width + at % width];
        }
        ASSERT_EQ(product[at], sum);
      }
    }
  }
}

TEST(NetworkKernels, TheSigmoidIsCloseToTheLibrarysAndKeepsNaN) {
  std::vector<float> values;
  for (int step = -2900; step <= 2900; ++step) values.push_back(step / 100.0F);
  std::vector<float> results = values;
  apply_sigmoid(results);
  for (size_t at = 0; at < values.size(); ++at) {
    ASSERT_NEAR(results[at] * (1 + std::exp(-double{values[at]})), 1, 3e-6) << values[at];
  }
  results = {INFINITY, -INFINITY, NAN};
  apply_sigmoid(results);
  EXPECT_EQ(results[0], 1);
  EXPECT_LT(results[1], 1e-12);
  EXPECT_TRUE(std::isnan(results[2]));
}

/// Compares every derivative with a central difference of the loss.
void expect_right_gradient(const Architecture& architecture) {
  constexpr size_t rows = 6;
  constexpr size_t width = 5;
  Network network(architecture, width, 3);
  const std::vector<float> inputs = random_values(rows * width, 4);
  const std::vector<float> labels = {1, 0, 0, 1, 1, 0};
  const std::vector<float> weights = {1, 2, 0.5, 1, 3, 1};
  const auto loss = [&](const std::vector<float>& parameters, std::vector<float>& gradient) {
    std::vector<float> scores(rows);
    network.differentiate(parameters, {inputs.data(), rows, width}, {labels, weights, scores},
                          gradient);
    double sum = 0;
    for (size_t row = 0; row < rows; ++row) {
      sum -= weights[row] * std::log(labels[row] == 1 ? scores[row] : 1.0 - scores[row]);
    }
    return sum;
  };
  std::vector<uint32_t> trained = network.shared();
  for (size_t at = network.norm_start(); at < network.size(); ++at) trained.push_back(at);
  std::vector<float> parameters(network.size());
  const std::vector<float> drawn = random_values(network.size(), 5);
  for (const uint32_t at : trained) parameters[at] = drawn[at] / 2;

  std::vector<float> gradient(network.size());
  std::vector<float> unused(network.size());
  loss(parameters, gradient);
  double largest = 0;
  for (const uint32_t at : trained) {
    constexpr float step = 1e-3F;
    std::vector<float> up = parameters;
    std::vector<float> down = parameters;
    up[at] += step;
    down[at] -= step;
    const double slope = (loss(up, unused) - loss(down, unused)) / (2 * step);
    EXPECT_NEAR(gradient[at], slope, 1e-3 + 0.002 * std::abs(slope)) << "parameter " << at;
    largest = std::max(largest, std::abs(slope));
    gradient[at] = 0;
  }
  EXPECT_GT(largest, 0.1);
  EXPECT_EQ(gradient, std::vector<float>(network.size())) << "an unconnected weight would move";
}

TEST(NetworkGradient, OfTheMlpMatchesFiniteDifferences) { expect_right_gradient({mlp_head(9)}); }

TEST(NetworkGradient, ThroughBatchNormalisationMatchesFiniteDifferences) {
  expect_right_gradient({mlp_head(4), true});
}

TEST(NetworkGradient, OfTheNeuralForestMatchesFiniteDifferences) {
  expect_right_gradient({forest_head(3, 3)});
  expect_right_gradient({forest_head(5, 2), false, 0.5});
}

TEST(NeuralForest, AveragesTheLeavesByTheChanceOfReachingThem) {
  // Two stumps that go left with chances 3/4 and 1/2, to leaves of 0.9, 0.2 and of 0.5, 0.1.
  const Network network({forest_head(2, 1)}, 1, 0);
  std::vector<float> parameters(network.size());
  parameters[0] = std::log(3.0F);
  const std::vector<float> leaves = {std::log(9.0F), 0, -std::log(4.0F), -std::log(9.0F)};
  std::copy(leaves.begin(), leaves.end(), &parameters[network.head_start()]);
  const float bias = 1;
  float score = 0;
  network.predict(parameters, {&bias, 1, 1}, {&score, 1});
  EXPECT_NEAR(score, (0.75 * 0.9 + 0.25 * 0.2 + 0.5 * 0.5 + 0.5 * 0.1) / 2, 1e-6);
}

/// The shared parameters of an MLP of 2 inputs and 2 units after five full batches. The figures
/// that it is compared with come from PyTorch, by network_figures.py.
void expect_descent(Optimiser optimiser, float proximal, bool batch_norm,
                    const std::vector<float>& expected) {
  Network network({mlp_head(2), batch_norm}, 3, 0);
  std::vector<float> parameters = network.initial_parameters();
  const std::vector<float> start = {0.5, -0.4, 0.3, 0.8, 0.1, 0.2, 0.7, -0.6, 0.05};
  for (size_t at = 0; at < start.size(); ++at) parameters[network.shared()[at]] = start[at];
  const std::vector<float> inputs = {1, 2, 1, -1, 0.5, 1, 2, -1, 1, 0.5, 0.25, 1};
  const std::vector<uint8_t> labels = {1, 0, 0, 1};
  descend(network, {{inputs.data(), 4, 3}, labels}, {5, 4, optimiser, 0.1F, 0.9F, 0.01F, proximal},
          1, parameters);
  ASSERT_EQ(expected.size(), start.size());
  for (size_t at = 0; at < expected.size(); ++at) {
    EXPECT_NEAR(parameters[network.shared()[at]], expected[at], 2e-5) << "parameter " << at;
  }
}

TEST(Descent, WithMomentumFollowsPyTorch) {
  expect_descent(
      Optimiser::sgd, 0, false,
      {0.358702, -0.589356, 0.670470, 0.636987, 0.147812, 0.101753, 0.797793, -0.504880, 0.007297});
}
TEST(Descent, WithAdamFollowsPyTorch) {
  expect_descent(Optimiser::adam, 0, false,
                 {0.126722, -0.865697, 0.780137, 0.367660, 0.245453, -0.107659, 1.199134, -0.461255,
                  -0.434240});
}
TEST(Descent, WithFedProxsTermFollowsPyTorch) {
  expect_descent(
      Optimiser::sgd, 2, false,
      {0.409868, -0.512047, 0.523079, 0.704664, 0.132244, 0.142534, 0.761852, -0.547782, 0.022874});
}
TEST(Descent, WithBatchNormalisationFollowsPyTorch) {
  expect_descent(
      Optimiser::sgd, 0, true,
      {0.244321, -0.550868, 0.658451, 0.704715, 0.098689, 0.197377, 0.824102, -0.562939, 0.018238});
}

/// The steps for one parameter whose mean changes are 3, then -1.
std::pair<double, double> two_steps(const std::string& json) {
  Settings settings(json, "a test");
  Strategy strategy(read_strategy(settings, StrategyKind::fedavg), 1);
  settings.refuse_unread();
  std::pair<double, double> steps(3, -1);
  strategy.step({&steps.first, 1});
  strategy.step({&steps.second, 1});
  return steps;
}

TEST(Strategy, FedAvgAndFedProxTakeTheMeanChange) {
  EXPECT_EQ(two_steps(R"({"strategy": "fedavg"})"), std::pair(3.0, -1.0));
  EXPECT_EQ(two_steps(R"({"strategy": "fedprox", "server_rate": 0.5})"), std::pair(1.5, -0.5));
}

// Worked by hand from Reddi et al., Algorithm 2, with τ = 1, so that v starts at 1.
TEST(Strategy, FedAdagradAddsUpSquares) {
  const auto [first, second] =
      two_steps(R"({"strategy": "fedadagrad", "server_rate": 2, "adaptivity": 1})");
  EXPECT_DOUBLE_EQ(first, 2 * 3 / (std::sqrt(10) + 1));
  EXPECT_DOUBLE_EQ(second, 2 * -1 / (std::sqrt(11) + 1));
}

TEST(Strategy, FedAdamAveragesSquaresWithoutCorrectingBias) {
  const auto [first, second] = two_steps(
      R"({"strategy": "fedadam", "server_rate": 2, "adaptivity": 1, "beta1": 0.5, "beta2": 0.75})");
  EXPECT_DOUBLE_EQ(first, 2 * 1.5 / (std::sqrt(3) + 1));
  EXPECT_DOUBLE_EQ(second, 2 * 0.25 / (std::sqrt(2.5) + 1));
}

TEST(Strategy, FedYogiMovesTowardsEachSquareByAShareOfIt) {
  const auto [first, second] = two_steps(
      R"({"strategy": "fedyogi", "server_rate": 2, "adaptivity": 1, "beta1": 0.5, "beta2": 0.75})");
  EXPECT_DOUBLE_EQ(first, 2 * 1.5 / (std::sqrt(3.25) + 1));
  EXPECT_DOUBLE_EQ(second, 2 * 0.25 / (std::sqrt(3) + 1));
}

}  // namespace
}  // namespace varfed::learn
