#pragma once

#include "evaluate/model_training.hpp"

// What each feature group adds: the held-out AUC with it alone, and with all the others.
namespace varfed::evaluate {

struct GroupTrial {
  enum class Use : uint8_t { all, alone, without };

  size_t dataset = 0;
  Use use = Use::all;
  std::string group;  ///< empty for Use::all
};

/// Independent trials, for each dataset that can be trained on and has several groups.
std::vector<GroupTrial> group_trials(std::span<const dataset::Dataset> datasets);

struct TrialAucs {
  double all = 0;
  double hard = 0;  ///< see is_hard; NaN where those rows lack a label
};

/// Cross-validates on two folds, which costs about as much as training once.
TrialAucs run_trial(const dataset::Dataset& data, const GroupTrial& trial,
                    const TrainingOptions& options);

}  // namespace varfed::evaluate
