#include "learn/network/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "base/processors.hpp"

namespace varfed::learn {
namespace {

using Lanes [[gnu::vector_size(product_lanes * sizeof(float))]] = float;

// As many rows as keep their running sums in registers.
#ifdef __wasm__
constexpr size_t tile_rows = 2;
#else
constexpr size_t tile_rows = 4;
#endif

template <size_t count>
[[gnu::always_inline]] inline void multiply_rows(const Strided& left, size_t first,
                                                 const float* right, size_t width, float* product) {
  for (size_t lane = 0; lane < width; lane += product_lanes) {
    std::array<Lanes, count> sums{};
    const float* factors = left.values + first * left.row_step;
    for (size_t inner = 0; inner < left.columns; ++inner, factors += left.column_step) {
      Lanes values;
      std::memcpy(&values, right + inner * width + lane, sizeof values);
      for (size_t row = 0; row < count; ++row) sums[row] += factors[row * left.row_step] * values;
    }
    for (size_t row = 0; row < count; ++row) {
      std::memcpy(product + (first + row) * width + lane, &sums[row], sizeof(Lanes));
    }
  }
}

FOR_EACH_PROCESSOR void multiply_here(Strided left, const float* right, size_t width,
                                      float* product) {
  size_t row = 0;
  for (; row + tile_rows <= left.rows; row += tile_rows) {
    multiply_rows<tile_rows>(left, row, right, width, product);
  }
  for (; row < left.rows; ++row) multiply_rows<1>(left, row, right, width, product);
}

FOR_EACH_PROCESSOR void sigmoid_here(float* values, size_t count) {
  // Adding this rounds to a whole number, which is then in the low bits.
  constexpr float rounder = 0x1.8p23F;
  constexpr std::array terms = {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F};
  for (size_t at = 0; at < count; ++at) {
    const float x = -std::min(std::max(values[at], -30.0F), 30.0F);
    const float twos = x * std::numbers::log2e_v<float> + rounder;
    const float r = x - (twos - rounder) * std::numbers::ln2_v<float>;
    float series = 1.0F / 720;
    for (const float term : terms) series = series * r + term;
    const auto power = std::bit_cast<float>((std::bit_cast<uint32_t>(twos) + 127) << 23);
    values[at] = 1 / (1 + series * power);
  }
}

FOR_EACH_PROCESSOR void step_here(MomentumRule rule, size_t count, const float* gradient,
                                  const float* anchor, float* velocity, float* parameters) {
  for (size_t at = 0; at < count; ++at) {
    const float value = parameters[at];
    const float pull = rule.weight_decay * value + rule.proximal * (value - anchor[at]);
    velocity[at] = rule.momentum * velocity[at] + (gradient[at] + pull);
    parameters[at] = value - rule.learning_rate * velocity[at];
  }
}

}  // namespace

void multiply(const Strided& left, const float* right, size_t width, float* product) {
  multiply_here(left, right, width, product);
}

void apply_sigmoid(std::span<float> values) { sigmoid_here(values.data(), values.size()); }

void momentum_step(const MomentumRule& rule, size_t count, const float* gradient,
                   const float* anchor, float* velocity, float* parameters) {
  step_here(rule, count, gradient, anchor, velocity, parameters);
}

}  // namespace varfed::learn
