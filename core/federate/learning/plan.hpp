#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataset/labelled.hpp"
#include "federate/learning/terms.hpp"
#include "model/model.hpp"
#include "privacy/accountant.hpp"

namespace varfed::federate {

/// What a study trains. All of it but `start` is public, and comes from the study file.
struct LearningPlan {
  LearningTerms terms;
  std::vector<dataset::ClassSchema> classes;
  uint64_t seed = 0;
  /// This member's copy of the model that the study starts from. Null for the bundled one.
  std::shared_ptr<const model::Model> start;
  privacy::Budget budget;  ///< unless the terms say that there is no noise
  size_t sites = 3;
  size_t colluders = 1;
  std::string name;  ///< these two are for the model to record
  std::string fingerprint;
};

using ExampleRows = std::function<std::vector<dataset::Dataset>()>;

/// The terms and classes that a creator's choice comes to. A correction takes its features from
/// the starting model. From scratch, they come from `example` if it is set, and else from the pack.
LearningPlan plan_learning(LearningChoice choice, bool noised, std::span<const pack::Pack> packs,
                           const dataset::LabelledOptions& features, const ExampleRows& example);

/// Throws, saying what to give, unless it is the model that the terms name.
std::shared_ptr<const model::Model> starting_model(const LearningPlan& plan);

}  // namespace varfed::federate
