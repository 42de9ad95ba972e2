#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "learn/learners.hpp"

namespace varfed::model {
struct Model;
}

namespace varfed::federate {

/// What a study's creator asks for. Whatever is left empty takes its default, which is to
/// correct the bundled model. A learner, or any choice that only a learner has, trains from
/// scratch.
struct LearningChoice {
  std::string learner;
  std::string settings = "{}";  ///< the learner's, as in a Recipe
  std::string preset;
  std::string start;  ///< "scratch", "bundled", or the name of `start_model`
  std::optional<double> client_rate;
  std::optional<double> held_out;
  std::optional<bool> refit;
  std::optional<int64_t> rows;  ///< about how many the sites have in all
  bool scores_only = false;     ///< the model need not make calls
  std::shared_ptr<const model::Model> start_model;
};

/// From a JSON object with those keys, as the page and an experiment's file give one.
LearningChoice read_choice(std::string_view json);

/// Sums from `first` up to `end` take this share of the members with data. The rest take them all.
struct SampledSums {
  double rate = 1;
  size_t first = 0;
  size_t end = 0;
};

enum class Start : uint8_t { scratch, bundled, file };

/// What a study learns, with every default filled in, so that a later release reads it alike.
struct LearningTerms {
  bool noised = true;
  /// 1 for the studies of 0.1.0, which have no survey and calibrate in other bins.
  int32_t version = 2;
  learn::Recipe recipe;  ///< its learner is "correction" where no classifier is trained
  Start start = Start::scratch;
  std::string start_hash;
  std::vector<std::string> genes;  ///< those that may get an offset, in order
  SampledSums sampled;
  double held_out = 0;  ///< the share of rows kept for calibrating
  /// Where rows are held out, trains a second model on all of them. Noise cannot afford that.
  bool refit = false;

  size_t rows = 0;  ///< 0 where the creator does not say
  bool scores_only = false;

  bool is_correction() const { return recipe.learner == "correction"; }
  learn::SumKind sums() const { return noised ? learn::SumKind::noised : learn::SumKind::secure; }
};

/// Whether the terms can list it.
bool is_gene_name(std::string_view name);

/// Without `start_hash` and `genes`. Throws a UsageError that names whatever is wrong.
LearningTerms terms_of(const LearningChoice& choice, bool noised);

/// A study file's "learning".
std::string write_learning(const LearningTerms& terms);
LearningTerms read_learning(std::string_view json, bool noised);

}  // namespace varfed::federate
