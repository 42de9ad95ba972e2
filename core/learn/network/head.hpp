#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/bytes.hpp"
#include "base/random.hpp"

namespace varfed::learn {

/// The first layer's outputs for a batch: `units` values a row, then zeros up to `stride`.
struct UnitValues {
  float* values = nullptr;
  size_t rows = 0;
  size_t units = 0;
  size_t stride = 0;
};

/// The loss of a batch is the sum over its rows of weight × cross-entropy.
struct Targets {
  std::span<const float> labels;
  std::span<const float> weights;
  std::span<float> scores;  ///< receives the batch's scores
};

/// What follows a network's first, linear layer. The networks differ only in this.
class Head {
 public:
  virtual ~Head() = default;
  virtual std::string_view kind() const = 0;
  virtual size_t units() const = 0;
  virtual size_t parameter_count() const = 0;
  /// Writes its shape, without parameters.
  virtual void save(ByteWriter& out) const = 0;
  virtual void initialise(Random& random, std::span<float> parameters) const = 0;
  /// Units whose numbers are equal modulo this read the same subset of the inputs.
  virtual size_t input_subsets() const { return 1; }

  /// The same bits on every platform. It may overwrite `outputs`.
  virtual void predict(UnitValues outputs, std::span<const float> parameters,
                       std::span<float> scores) const = 0;
  /// Replaces `outputs` with the loss's derivatives by them, and writes those by the parameters.
  virtual void differentiate(UnitValues outputs, std::span<const float> parameters,
                             const Targets& targets, std::span<float> gradient) = 0;
};

inline constexpr int32_t most_hidden_units = 1024;
inline constexpr int32_t most_neural_trees = 128;
inline constexpr int32_t deepest_neural_tree = 8;

/// One unit and a logistic output, which makes the network a logistic regression.
std::unique_ptr<Head> logistic_head();

/// Rectified units and a logistic output, which equals a softmax over two outputs.
std::unique_ptr<Head> mlp_head(size_t hidden);

/// Soft decision trees whose predictions are averaged (Kontschieder et al. 2015).
std::unique_ptr<Head> forest_head(size_t trees, size_t depth);

/// Uniform in ±1/√inputs, as PyTorch starts a linear layer.
float initial_weight(Random& random, size_t inputs);

}  // namespace varfed::learn
