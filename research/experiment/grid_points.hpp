#pragma once

#include <map>
#include <string>
#include <vector>

#include "research/experiment/spec.hpp"

namespace varfed::research {

/// A value, as JSON text, for each key of a grid.
using Choices = std::map<std::string, std::string>;

/// Every way to take one value from each of the grid's lists.
std::vector<Choices> combinations(Spec& grid);

}  // namespace varfed::research
