#pragma once

#include <string>
#include <vector>

#include "federate/learning/study_learning.hpp"
#include "learn/learners.hpp"

namespace varfed::federate {

/// A study file's "learning", checked and with its defaults filled in.
struct LearningOptions {
  learn::Recipe recipe;
  learn::SumKind sums = learn::SumKind::noised;
  SampledSums sampled;
  double held_out = 0;  ///< the share of patients, or of rows, kept for measuring
  /// Trains a second model on all rows beside the one that is measured. Noise cannot afford that.
  bool refit = false;
  bool from_bundled = false;
  std::string json;  ///< all of the above, as a study file holds it
};

LearningOptions read_learning(const std::string& learning, bool noised);

std::vector<std::string> describe_learning(const LearningOptions& options,
                                           const std::vector<dataset::ClassSchema>& classes);

}  // namespace varfed::federate
