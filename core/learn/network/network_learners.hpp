#pragma once

#include "learn/learners.hpp"

namespace varfed {

Learner mlp_learner();
Learner neural_forest_learner();

}  // namespace varfed
