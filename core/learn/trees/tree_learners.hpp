#pragma once

#include "learn/learners.hpp"

namespace varfed::learn {

Learner boosted_trees_learner();
Learner random_forest_learner();
Learner extra_trees_learner();
Learner adaboost_learner();
Learner decision_tree_learner();
Learner naive_bayes_learner();

namespace trees {

/// Of these learners, only boosted trees can be noised or go on from a model.
void refuse_noise(SumKind sums);
void refuse_start(const TrainingContext& context);

}  // namespace trees

}  // namespace varfed::learn
