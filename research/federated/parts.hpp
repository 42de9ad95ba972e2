#pragma once

#include <vector>

#include "research/framework/experiment.hpp"

namespace varfed::research {

/// The federated paper's experiments, two on noise, and FATHMM-XF's.
std::vector<PartKind> all_part_kinds();

ExperimentPart plan_study_gain(Spec& spec, const PartContext& context);

}  // namespace varfed::research
