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
using Quad [[gnu::vector_size(4 * sizeof(float))]] = float;

// A tile of the product has as many running sums as stay in registers.
#ifdef __wasm__
constexpr size_t tile_rows = 3;
constexpr size_t tile_vectors = 3;
#else
constexpr size_t tile_rows = 4;
constexpr size_t tile_vectors = 1;
#endif

template <size_t rows, size_t vectors>
[[gnu::always_inline]] inline void multiply_tile(const Strided& left, size_t first,
                                                 const float* right, size_t width, float* product) {
  std::array<std::array<Lanes, vectors>, rows> sums{};
  const float* factors = left.values + first * left.row_step;
  for (size_t inner = 0; inner < left.columns; ++inner, factors += left.column_step) {
    for (size_t at = 0; at < vectors; ++at) {
      Lanes values;
      std::memcpy(&values, right + inner * width + at * product_lanes, sizeof values);
      for (size_t row = 0; row < rows; ++row)
        sums[row][at] += factors[row * left.row_step] * values;
    }
  }
  for (size_t row = 0; row < rows; ++row) {
    for (size_t at = 0; at < vectors; ++at) {
      std::memcpy(product + (first + row) * width + at * product_lanes, &sums[row][at],
                  sizeof(Lanes));
    }
  }
}

/// The columns from `lane` on, in tiles of this many vectors and then in narrower ones.
template <size_t rows, size_t vectors>
[[gnu::always_inline]] inline void multiply_columns(const Strided& left, size_t lane,
                                                    const float* right, size_t width,
                                                    float* product) {
  for (; lane + vectors * product_lanes <= width; lane += vectors * product_lanes) {
    size_t row = 0;
    for (; row + rows <= left.rows; row += rows) {
      multiply_tile<rows, vectors>(left, row, right + lane, width, product + lane);
    }
    for (; row < left.rows; ++row) {
      multiply_tile<1, vectors>(left, row, right + lane, width, product + lane);
    }
  }
  if constexpr (vectors > 1) multiply_columns<4, vectors - 1>(left, lane, right, width, product);
}

FOR_EACH_PROCESSOR void multiply_here(Strided left, const float* right, size_t width,
                                      float* product) {
  multiply_columns<tile_rows, tile_vectors>(left, 0, right, width, product);
}

// Calling memcpy for each row would cost more than the copying, above all in WebAssembly.
FOR_EACH_PROCESSOR void gather_here(const float* values, size_t width,
                                    std::span<const uint32_t> rows, std::span<const uint32_t> next,
                                    float* gathered) {
  constexpr size_t cache_line = 64 / sizeof(float);
  for (size_t index = 0; index < rows.size(); ++index, gathered += width) {
    const float* row = values + rows[index] * width;
    const float* later = index < next.size() ? values + next[index] * width : row;
    if (width < cache_line) {
      for (size_t at = 0; at < width; ++at) gathered[at] = row[at];
      continue;
    }
    for (size_t start = 0; start < width; start += cache_line) {
      const size_t at = std::min(start, width - cache_line);
      __builtin_prefetch(later + start, 0, 2);
      for (size_t lane = 0; lane < cache_line; lane += product_lanes) {
        std::memcpy(gathered + at + lane, row + at + lane, sizeof(Lanes));
      }
    }
    __builtin_prefetch(later + width - 1, 0, 2);
  }
}

FOR_EACH_PROCESSOR void add_up_here(Rectified layer, float bias, float* outputs) {
  for (size_t row = 0; row < layer.rows; ++row) {
    Lanes sums{};
    for (size_t lane = 0; lane < layer.width; lane += product_lanes) {
      Lanes inputs;
      Lanes weights;
      std::memcpy(&inputs, layer.inputs + row * layer.width + lane, sizeof inputs);
      std::memcpy(&weights, layer.weights + lane, sizeof weights);
      sums += (inputs < 0 ? 0 : inputs) * weights;
    }
    Quad total{};
    for (const Quad part : std::bit_cast<std::array<Quad, product_lanes / 4>>(sums)) total += part;
    outputs[row] = bias + ((total[0] + total[2]) + (total[1] + total[3]));
  }
}

FOR_EACH_PROCESSOR void pass_back_here(Rectified layer, const float* by_output, float* by_weight) {
  for (size_t lane = 0; lane < layer.width; lane += product_lanes) {
    Lanes weights;
    std::memcpy(&weights, layer.weights + lane, sizeof weights);
    Lanes sums{};
    for (size_t row = 0; row < layer.rows; ++row) {
      float* place = layer.inputs + row * layer.width + lane;
      Lanes inputs;
      std::memcpy(&inputs, place, sizeof inputs);
      sums += by_output[row] * (inputs < 0 ? 0 : inputs);
      const Lanes by_input = inputs > 0 ? by_output[row] * weights : 0;
      std::memcpy(place, &by_input, sizeof by_input);
    }
    std::memcpy(by_weight + lane, &sums, sizeof sums);
  }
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

void gather_rows(const float* values, size_t width, std::span<const uint32_t> rows,
                 std::span<const uint32_t> next, float* gathered) {
  gather_here(values, width, rows, next, gathered);
}

void add_up(const Rectified& layer, float bias, float* outputs) {
  add_up_here(layer, bias, outputs);
}

void pass_back(const Rectified& layer, const float* by_output, float* by_weight) {
  pass_back_here(layer, by_output, by_weight);
}

void apply_sigmoid(std::span<float> values) { sigmoid_here(values.data(), values.size()); }

void momentum_step(const MomentumRule& rule, size_t count, const float* gradient,
                   const float* anchor, float* velocity, float* parameters) {
  step_here(rule, count, gradient, anchor, velocity, parameters);
}

}  // namespace varfed::learn
