#pragma once

#include <string>
#include <vector>

namespace varfed::learn {

/// A learner's settings as a JSON object, from lists of KEY=VALUE with commas between.
std::string settings_json(const std::vector<std::string>& assignments);

}  // namespace varfed::learn
