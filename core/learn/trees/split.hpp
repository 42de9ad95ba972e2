#pragma once

#include <optional>

#include "learn/trees/histograms.hpp"

namespace varfed::learn::trees {

/// In the integer units of the hessians.
struct SplitRules {
  double l2 = 0;
  int64_t least_hessian = 1;  ///< of each side
  /// Tries one threshold of each column, drawn at random, as extra trees do.
  bool random_thresholds = false;
};

struct Split {
  uint32_t column = 0;
  uint32_t first_right = 0;  ///< a bin
  bool missing_right = false;
  Totals left;
  Totals right;
};

/// The split with the largest G² / (H + l2), added over its sides, if that beats the node's own.
/// With a row's weight as its hessian and minus its weighted label as its gradient, this is the
/// split that most lowers Gini impurity.
std::optional<Split> best_split(std::span<const int64_t> histogram, const Layout& layout,
                                const SplitRules& rules, uint64_t seed);

}  // namespace varfed::learn::trees
