#pragma once

#include <vector>

#include "research/framework/experiment.hpp"

namespace varfed::research {

/// The federated paper's experiments, one on noise, and FATHMM-XF's.
std::vector<PartKind> all_part_kinds();

}  // namespace varfed::research
