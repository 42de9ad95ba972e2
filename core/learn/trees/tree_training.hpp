#pragma once

#include "learn/learners.hpp"

namespace varfed::learn::trees {

enum class Method : uint8_t { gradient_boosting, adaboost, random_forest, extra_trees, one_tree };

/// research/learner-settings.md says what each means.
struct TreeSettings {
  Method method = Method::gradient_boosting;
  int32_t trees = 1;
  int32_t trees_per_sum = 1;
  int32_t depth = 1;
  int32_t bins = 32;
  double learning_rate = 1;
  double l2 = 0;
  double least_leaf_weight = 0;
  double row_share = 1;
  double column_share = 1;
  bool random_thresholds = false;
  bool balanced = false;
  double pathogenic_weight = 1;
  int32_t patience = 0;
  double validation_share = 0;
};

/// Bins the columns, then grows trees from histograms. The methods differ only in each row's
/// gradient and in what a leaf makes of their sum.
std::unique_ptr<Training> begin_trees(const TreeSettings& settings, const dataset::Dataset& data,
                                      const TrainingContext& context);

}  // namespace varfed::learn::trees
