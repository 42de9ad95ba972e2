#pragma once

#include <vector>

#include "federate/learning/study_learning.hpp"

// Which of a site's rows go where. What happens to a patient's rows depends on those rows and the
// public seed alone, never on another patient's.
namespace varfed::federate {

/// A Dataset for each class of the plan, in its order. Under noise each patient is left in one
/// class, so that classes which share a sum do not add up their sensitivities.
std::vector<dataset::Dataset> rows_by_class(const LearningPlan& plan,
                                            std::vector<dataset::Dataset> data);

/// A patient's rows are held out together. A row without one is held out at every site or at none.
bool is_held_out(const dataset::RowInfo& row, double share, uint64_t seed);

/// The first submodel for the data's class whose feature groups the data has. Null if there is
/// none.
const model::Submodel* submodel_for(const model::Model& model, const dataset::Dataset& data);

/// The columns that `submodel` reads.
dataset::Dataset columns_for(const model::Submodel& submodel, const dataset::Dataset& data);

}  // namespace varfed::federate
