#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "federate/learning/terms.hpp"
#include "privacy/accountant.hpp"
#include "research/framework/experiment.hpp"

namespace varfed::research {

struct NamedRows {
  std::string name;
  dataset::Dataset rows;
};

/// The rows that each classifier of a bundle never sees.
struct BundleFolds {
  size_t count = 0;  ///< 0 for one classifier, which sees all rows
  /// Empty where patients, or variants without one, are dealt at random.
  std::map<std::string, size_t> of_chromosome;

  /// A chromosome that no site has is new to every fold, and goes to the first.
  size_t of(const dataset::RowInfo& row) const;
};

/// Sites with rows of one class of variant, and the sets that their models are tested on.
struct Consortium {
  std::vector<NamedRows> sites;    ///< largest first
  std::optional<NamedRows> rival;  ///< the largest site, where it stays out
  std::vector<NamedRows> tests;
  bool balanced = false;
  BundleFolds folds;

  /// A few sentences on all of the above.
  std::string describe() const;
};

/// Reads the keys that research/README.md lists under Sites. With `cross_validate`, the only test
/// set is the sites' own rows.
Consortium read_consortium(Spec& spec, const PartContext& context, bool cross_validate = false);

dataset::Dataset pooled_rows(const std::vector<NamedRows>& sites);

/// The same rows, dealt at random to sites of the same sizes.
std::vector<NamedRows> deal_again(const std::vector<NamedRows>& sites, uint64_t seed);

/// A way to train: a simulated study or, where `learning` is empty, `recipe` on the pooled rows.
struct Method {
  std::optional<federate::LearningTerms> learning;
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
