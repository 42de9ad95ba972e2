#pragma once

#include <span>
#include <string_view>

#include "base/bytes.hpp"
#include "learn/dataset.hpp"

namespace varfed {

/// A trained function from features to a score. Safe to share between threads.
class Classifier {
 public:
  virtual ~Classifier() = default;
  /// The name under which a model file stores it, such as "trees" or "mlp".
  virtual std::string_view kind() const = 0;
  /// Writes a score in [0, 1] for each row: the same bits on every platform and in any batch.
  virtual void predict(MatrixView rows, std::span<float> scores) const = 0;
  virtual void save(ByteWriter& out) const = 0;
};

}  // namespace varfed
