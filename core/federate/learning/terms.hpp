#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "learn/learners.hpp"

namespace varfed::federate {

/// What a study's creator asks for. Whatever is left empty takes its default.
struct LearningChoice {
  std::string learner;
  std::string settings = "{}";  ///< the learner's, as in a Recipe
  std::string preset;
  std::string start;
  std::optional<double> client_rate;
  std::optional<double> held_out;
  std::optional<bool> refit;
};

/// From a JSON object with those keys, as the page and an experiment's file give one.
LearningChoice read_choice(std::string_view json);

/// Sums from `first` up to `end` take this share of the members with data. The rest take them all.
struct SampledSums {
  double rate = 1;
  size_t first = 0;
  size_t end = 0;
};

/// What a study learns, with every default filled in, so that a later release reads it alike.
struct LearningTerms {
  bool noised = true;
  learn::Recipe recipe;
  bool from_bundled = false;
  SampledSums sampled;
  double held_out = 0;  ///< the share of patients, or of rows, kept for measuring
  /// Where rows are held out, trains a second model on all of them. Noise cannot afford that.
  bool refit = false;

  learn::SumKind sums() const { return noised ? learn::SumKind::noised : learn::SumKind::secure; }
};

/// Throws a UsageError that names whatever is wrong.
LearningTerms terms_of(const LearningChoice& choice, bool noised);

/// A study file's "learning".
std::string write_learning(const LearningTerms& terms);
LearningTerms read_learning(std::string_view json, bool noised);

}  // namespace varfed::federate
