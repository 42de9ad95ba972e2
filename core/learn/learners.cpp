#include "learn/learners.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "learn/network/network_learners.hpp"
#include "learn/svm.hpp"
#include "learn/trees/tree_learners.hpp"

namespace varfed::learn {
namespace {

Settings checked_settings(const Learner& learner, const Recipe& recipe, SumKind sums) {
  if (sums != SumKind::local && learner.begin == nullptr) {
    throw UsageError(
        "the learner {} needs all rows in one place, so sites cannot train it together",
        learner.name);
  }
  Settings settings(recipe.settings, text("the learner {}", learner.name));
  learner.read_settings(settings, sums);
  settings.refuse_unread();
  return settings;
}

}  // namespace

std::span<const Learner> learners() {
  static const std::vector<Learner> all = {
      boosted_trees_learner(),   random_forest_learner(), extra_trees_learner(),
      adaboost_learner(),        decision_tree_learner(), mlp_learner(),
      neural_forest_learner(),   naive_bayes_learner(),   svm_learner(),
      multiple_kernel_learner(), logistic_learner(),
  };
  return all;
}

const Learner& find_learner(std::string_view name) {
  std::vector<std::string> names;
  for (const Learner& learner : learners()) {
    if (learner.name == name) return learner;
    names.emplace_back(learner.name);
  }
  throw UsageError("there is no learner {}; choose from {}", quote(name), join(names, ", "));
}

std::string complete_settings(const Recipe& recipe, SumKind sums) {
  return checked_settings(find_learner(recipe.learner), recipe, sums).as_read();
}

std::unique_ptr<Training> begin_training(const Recipe& recipe, const dataset::Dataset& data,
                                         const TrainingContext& context) {
  const Learner& learner = find_learner(recipe.learner);
  Settings settings = checked_settings(learner, recipe, context.sums);
  if (learner.begin == nullptr) throw UsageError("the learner {} has no steps", learner.name);
  return learner.begin(settings, data, context);
}

void run_alone(Summing& training) {
  std::vector<int64_t> vector;
  while (!training.done()) {
    vector.assign(training.next_sum().length, 0);
    training.contribute(vector);
    training.absorb({.values = vector});
  }
}

std::unique_ptr<Classifier> train_classifier(const Recipe& recipe, const dataset::Dataset& data,
                                             const TrainingContext& context) {
  const Learner& learner = find_learner(recipe.learner);
  Settings settings = checked_settings(learner, recipe, context.sums);
  if (learner.train != nullptr) return learner.train(settings, data, context);
  const std::unique_ptr<Training> training = learner.begin(settings, data, context);
  run_alone(*training);
  return training->classifier();
}

std::unique_ptr<Classifier> load_classifier(std::string_view kind, ByteReader& in, size_t width) {
  for (const Learner& learner : learners()) {
    if (learner.name == kind && learner.load != nullptr) return learner.load(in, width);
  }
  in.fail(text("it holds a classifier of kind {}, which this release does not know", quote(kind)));
}

}  // namespace varfed::learn
