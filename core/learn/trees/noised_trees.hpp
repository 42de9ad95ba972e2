#pragma once

#include "learn/learners.hpp"

namespace varfed::learn::trees {

/// research/learner-settings.md says what each means.
struct NoisedSettings {
  int32_t trees = 0;
  int32_t trees_per_sum = 0;
  int32_t depth = 0;
  double learning_rate = 0;
  double gradient_clip = 0;
  double damping = 0;
  std::string table_column;
  double table_share = 0;
};

NoisedSettings read_noised_settings(Settings& in);

/// Boosting that spends no privacy on choosing splits (after Maddock et al., CCS 2022). They are
/// drawn from the public seed, and a sum holds only the gradients and hessians of several trees'
/// leaves. One column may also have a fine table, which every sum refines.
std::unique_ptr<Training> begin_noised_trees(const NoisedSettings& settings,
                                             const dataset::Dataset& data,
                                             const TrainingContext& context);

}  // namespace varfed::learn::trees
