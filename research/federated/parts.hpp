#pragma once

#include <vector>

#include "research/experiment/experiment.hpp"

namespace varfed::research {

/// The federated paper's experiments, one on noise, and FATHMM-XF's.
std::vector<PartKind> all_part_kinds();

ExperimentPart plan_grid(Spec& spec, const PartContext& context);

}  // namespace varfed::research
