#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "dataset/dataset.hpp"

namespace varfed::learn {

/// Why a row got its score: exact Shapley values, with feature groups as the players.
struct Explanation {
  /// `baseline` and `by_group` add up to the score's log-odds if this is set, else to the score.
  bool in_log_odds = false;
  double baseline = 0;           ///< the output when no group is known
  std::vector<double> by_group;  ///< in the schema's order
};

/// For a game of weights.size() players, writes at k the chance that, in a random order, exactly a
/// given set of k others comes before a player.
void shapley_weights(std::span<double> weights);

/// A trained function from features to a score. Safe to share between threads.
class Classifier {
 public:
  virtual ~Classifier() = default;
  /// The name under which a model file stores it, such as "trees" or "mlp".
  virtual std::string_view kind() const = 0;
  /// Writes a score in [0, 1] for each row: the same bits on every platform and in any batch.
  virtual void predict(dataset::MatrixView rows, std::span<float> scores) const = 0;
  virtual void save(ByteWriter& out) const = 0;
  /// Unless overridden, scores every subset of the groups with the others' values missing, and so
  /// refuses a schema of more than `most_enumerated_groups`.
  virtual Explanation explain(std::span<const float> row, const features::Schema& schema) const;

  static constexpr size_t most_enumerated_groups = 16;
};

}  // namespace varfed::learn
