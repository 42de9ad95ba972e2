#include "learn/trees/tree_learners.hpp"

#include "base/error.hpp"
#include "learn/trees/binning.hpp"
#include "learn/trees/noised_trees.hpp"
#include "learn/trees/tree_classifier.hpp"
#include "learn/trees/tree_training.hpp"

namespace varfed::learn {
namespace {

using trees::Method;
using trees::TreeSettings;

TreeSettings defaults(Method method) {
  switch (method) {
    case Method::gradient_boosting:
      return {.trees = 300,
              .depth = 5,
              .learning_rate = 0.05,
              .l2 = 20,
              .least_leaf_weight = 1,
              .row_share = 0.8,
              .column_share = 0.25,
              .validation_share = 0.1};
    case Method::adaboost:
      return {.trees = 200, .depth = 1, .learning_rate = 0.5};
    case Method::random_forest:
    case Method::extra_trees:
      return {.trees = 100, .depth = 20, .least_leaf_weight = 3, .column_share = 0};
    case Method::one_tree:
      break;
  }
  return {.depth = 8, .least_leaf_weight = 20};
}

TreeSettings read_tree_settings(Settings& in, Method method, SumKind sums) {
  trees::refuse_noise(sums);
  TreeSettings out = defaults(method);
  out.method = method;
  out.random_thresholds = method == Method::extra_trees;
  if (method != Method::one_tree) out.trees = in.integer("trees", out.trees, 1, trees::most_trees);
  out.depth = in.integer("depth", out.depth, 1, trees::most_depth);
  out.bins = in.integer("bins", out.bins, 2, trees::most_bins);
  out.least_leaf_weight = in.number("least_leaf_weight", out.least_leaf_weight, 0, 1e9);
  out.column_share = in.number("column_share", out.column_share, 0, 1);
  out.balanced = in.flag("balanced", out.balanced);
  out.pathogenic_weight = in.number("pathogenic_weight", out.pathogenic_weight, 0.01, 100);
  if (method == Method::gradient_boosting || method == Method::adaboost) {
    out.learning_rate = in.number("learning_rate", out.learning_rate, 0.001, 2);
  }
  if (method == Method::gradient_boosting) {
    // A study's log covers its settings as they were written, and older ones lack this.
    if (in.has("trees_per_sum")) out.trees_per_sum = in.integer("trees_per_sum", 1, 1, 100);
    out.l2 = in.number("l2", out.l2, 0, 1e9);
    out.row_share = in.number("row_share", out.row_share, 0.01, 1);
    out.random_thresholds = in.flag("random_thresholds", out.random_thresholds);
    out.patience = in.integer("patience", out.patience, 0, trees::most_trees);
    out.validation_share = in.number("validation_share", out.validation_share, 0.01, 0.5);
  }
  return out;
}

template <Method Which>
void read_settings(Settings& in, SumKind sums) {
  if (Which == Method::gradient_boosting && sums == SumKind::noised) {
    trees::read_noised_settings(in);
  } else {
    read_tree_settings(in, Which, sums);
  }
}

template <Method Which>
std::unique_ptr<Training> begin(Settings& in, const dataset::Dataset& data,
                                const TrainingContext& context) {
  if (Which != Method::gradient_boosting) {
    trees::refuse_start(context);
  } else if (context.sums == SumKind::noised) {
    return begin_noised_trees(trees::read_noised_settings(in), data, context);
  }
  return begin_trees(read_tree_settings(in, Which, context.sums), data, context);
}

template <Method Which>
Learner tree_learner(std::string_view name, std::string_view summary) {
  return {.name = name,
          .summary = summary,
          .read_settings = read_settings<Which>,
          .begin = begin<Which>};
}

}  // namespace

void trees::refuse_noise(SumKind sums) {
  if (sums != SumKind::noised) return;
  throw UsageError("this learner cannot be trained under noise; \"trees\" and the networks can");
}

void trees::refuse_start(const TrainingContext& context) {
  if (context.start == nullptr) return;
  throw UsageError("this learner cannot go on from a model; \"trees\" can");
}

Learner boosted_trees_learner() {
  Learner learner = tree_learner<Method::gradient_boosting>("trees", "gradient-boosted trees");
  learner.load = trees::load_trees;
  return learner;
}

Learner random_forest_learner() {
  return tree_learner<Method::random_forest>("random-forest", "a random forest");
}

Learner extra_trees_learner() {
  return tree_learner<Method::extra_trees>("extra-trees", "extremely randomised trees");
}

Learner adaboost_learner() {
  return tree_learner<Method::adaboost>("adaboost", "AdaBoost on small trees");
}

Learner decision_tree_learner() {
  return tree_learner<Method::one_tree>("decision-tree", "one decision tree");
}

}  // namespace varfed::learn
