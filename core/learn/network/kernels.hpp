#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The loops in which a network spends its time. Eigen fixes its instruction set when it is
// compiled; these pick AVX2 or AVX-512 at run time. Each lane does plain IEEE operations in a fixed
// order, so every platform gets the same bits and prediction can use them too.
namespace varfed::learn {

/// The rows of a right-hand factor and of a product hold a multiple of this many values.
#ifdef __wasm__
inline constexpr size_t product_lanes = 4;
#else
inline constexpr size_t product_lanes = 16;
#endif

/// A matrix whose entry (i, j) is values[i * row_step + j * column_step].
struct Strided {
  const float* values = nullptr;
  size_t rows = 0;
  size_t columns = 0;
  size_t row_step = 0;
  size_t column_step = 1;
  Strided transposed() const { return {values, columns, rows, column_step, row_step}; }
};

/// product = left × right, where both of those hold rows of `width` values.
void multiply(const Strided& left, const float* right, size_t width, float* product);

/// Copies these rows of `width` values next to each other, and starts to fetch those that come
/// `next`.
void gather_rows(const float* values, size_t width, std::span<const uint32_t> rows,
                 std::span<const uint32_t> next, float* gathered);

/// A layer of rectified units, and the weights by which one output adds them up.
struct Rectified {
  float* inputs = nullptr;  ///< `width` for each row
  size_t rows = 0;
  size_t width = 0;  ///< a multiple of product_lanes
  const float* weights = nullptr;
};

/// Writes each row's output. Its last bits depend on product_lanes, so it is for training only.
void add_up(const Rectified& layer, float bias, float* outputs);
/// From derivatives by the outputs, replaces the inputs with those by them, and writes those by the
/// weights.
void pass_back(const Rectified& layer, const float* by_output, float* by_weight);

/// Replaces each x with 1 / (1 + exp(-x)), to within a few units in the last place.
void apply_sigmoid(std::span<float> values);

struct MomentumRule {
  float learning_rate;
  float momentum;
  float weight_decay;
  float proximal;  ///< the pull towards `anchor`
};

/// One step of SGD with momentum, for `count` parameters.
void momentum_step(const MomentumRule& rule, size_t count, const float* gradient,
                   const float* anchor, float* velocity, float* parameters);

}  // namespace varfed::learn
