#pragma once

#include "learn/classifier.hpp"
#include "learn/trees/ensemble.hpp"

namespace varfed::learn::trees {

/// TreeSHAP (Lundberg et al. 2020), with feature groups as the players.
///
/// A set of groups is worth the expected output when its columns have the row's values and every
/// other column is drawn, independently, from its own distribution. That needs one rounded share
/// for each threshold, where the usual form needs the number of training rows in every node.
Explanation shapley_values(const Ensemble& ensemble, std::span<const float> row,
                           const features::Schema& schema);

}  // namespace varfed::learn::trees
