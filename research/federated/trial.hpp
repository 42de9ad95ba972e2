#pragma once

#include <optional>

#include "learn/learners.hpp"
#include "privacy/accountant.hpp"
#include "research/federated/consortium.hpp"

namespace varfed::research {

/// A way to train: a simulated study or, where `learning` is empty, `recipe` on the pooled rows.
struct Method {
  std::string learning;
  std::optional<privacy::Budget> budget;
  learn::Recipe recipe;
};

/// A study's `learning`, checked. Under noise it gives up rows and budget for its last sum, as
/// a real study does.
Method federated_method(Spec learning, const std::optional<privacy::Budget>& budget = {});

/// The same learner on one machine: the part's "alone" settings over those of its "learning".
Method pooled_method(Spec& part);

/// Trains on `sites`, once for each of the consortium's folds, and scores each of its test sets.
std::vector<std::vector<float>> score_tests(const Consortium& consortium,
                                            const std::vector<NamedRows>& sites,
                                            const Method& method, uint64_t seed);

/// The figures of a trial: the AUC on each test set, and on its hard rows where it has a kind of
/// those (missense; non-coding away from canonical splice sites).
std::vector<std::string> figure_names(const Consortium& consortium);
std::vector<double> trial_figures(const Consortium& consortium, const std::vector<NamedRows>& sites,
                                  const Method& method, uint64_t seed);

/// Figure `figure` of each result.
std::vector<double> sample_of(std::span<const Bytes> results, size_t figure);

}  // namespace varfed::research
