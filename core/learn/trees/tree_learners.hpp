#pragma once

#include "learn/learners.hpp"

namespace varfed {

Learner boosted_trees_learner();
Learner random_forest_learner();
Learner extra_trees_learner();
Learner adaboost_learner();
Learner decision_tree_learner();

}  // namespace varfed
