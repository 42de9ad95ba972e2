#include "learn/assignments.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::learn {

std::string settings_json(const std::vector<std::string>& assignments) {
  auto settings = nlohmann::json::object();
  for (const std::string& assignment : split_lists(assignments)) {
    std::string_view value = assignment;
    const std::string key(trim(take_until(value, '=')));
    value = trim(value);
    if (key.empty() || value.empty()) {
      throw UsageError("the setting {} is not of the form KEY=VALUE", quote(assignment));
    }
    if (const auto whole = parse_integer(value)) {
      settings[key] = *whole;
    } else if (const auto number = parse_number(value)) {
      settings[key] = *number;
    } else if (value == "true" || value == "false") {
      settings[key] = value == "true";
    } else {
      settings[key] = value;
    }
  }
  return settings.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace varfed::learn
