#pragma once

#include <vector>

#include "evaluate/experiment/experiment.hpp"

namespace varfed {

/// The federated paper's experiments, and one on noise.
std::vector<PartKind> federated_kinds();

ExperimentPart plan_grid(Spec& spec, const PartContext& context);

}  // namespace varfed
