#pragma once

#include <optional>
#include <vector>

#include "rank/weights.hpp"

namespace varfed::solved {

/// One planted exome: the cause, and the best candidate of every other gene.
struct Contest {
  std::optional<rank::Factors> cause;
  std::vector<rank::Factors> rivals;
};

/// Conditional logistic regression with a ridge. Returns the mean of minus the log of the
/// probability that it gives to the cause.
double fit_weights(const std::vector<Contest>& contests, rank::Factors& weights);

}  // namespace varfed::solved
