#pragma once

#include "base/error.hpp"
#include "learn/learners.hpp"

namespace varfed::learn {

/// A network's weights have run out of range. Its training still holds the last good model.
class Divergence : public Error {
 public:
  using Error::Error;
};

Learner logistic_learner();
Learner mlp_learner();
Learner neural_forest_learner();

}  // namespace varfed::learn
