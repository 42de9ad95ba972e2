#pragma once

#include "evaluate/model_training.hpp"

// Comparing and choosing feature groups and settings. A choice is made on one half of the
// chromosomes and judged on the other, so it never sees the rows that it is reported on.
// What each feature group adds: the held-out AUC with it alone, and with all the others.
namespace varfed::evaluate {

/// A way to train: these groups, by this recipe, folds and subsample.
struct Candidate {
  std::string name;
  std::vector<std::string> groups;
  TrainingOptions training;
};

struct Performance {
  double accuracy = 0;  ///< balanced, at 0.5
  double auc = 0;
  double hard_auc = 0;  ///< on missense, or on non-coding rows off canonical splice sites; else NaN
};

/// With whole chromosomes held out.
Performance cross_validate(const dataset::Dataset& data, const Candidate& candidate, uint64_t seed);

/// The chromosomes in two halves.
struct Halves {
  /// `side`, 0 or 1, says which half is for choosing.
  Halves(const dataset::Dataset& data, size_t side);

  /// Trains on the choosing half, and tests on the other.
  Performance judge(const Candidate& candidate, uint64_t seed) const;

  dataset::Dataset choosing;
  dataset::Dataset judging;
};

struct SelectionStep {
  uint64_t group = 0;  ///< its place among the groups offered
  Performance when_chosen;
  Performance judged;
};

/// Adds, `steps` times, the group of `offer` that most raises the cross-validated accuracy.
std::vector<SelectionStep> select_forward(const Halves& halves, const Candidate& offer,
                                          size_t steps, uint64_t seed);

struct GroupTrial {
  enum class Use : uint8_t { all, alone, without };

  size_t dataset = 0;
  Use use = Use::all;
  std::string group;  ///< empty for Use::all
};

/// Independent trials, for each dataset that can be trained on and has several groups.
std::vector<GroupTrial> group_trials(std::span<const dataset::Dataset> datasets);

/// Cross-validates on two folds, which costs about as much as training once.
Performance run_trial(const dataset::Dataset& data, const GroupTrial& trial,
                      const TrainingOptions& options);

}  // namespace varfed::evaluate
