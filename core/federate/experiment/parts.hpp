#pragma once

#include <vector>

#include "evaluate/experiment/experiment.hpp"

namespace varfed {

/// The federated paper's experiments, one on noise, and FATHMM-XF's.
std::vector<PartKind> all_part_kinds();

ExperimentPart plan_grid(Spec& spec, const PartContext& context);

}  // namespace varfed
