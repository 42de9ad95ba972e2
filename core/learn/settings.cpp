#include "learn/settings.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::learn {

Settings::Settings(std::string_view json, std::string owner) : owner_(std::move(owner)) {
  if (json.size() > longest_json) {
    throw UsageError("the settings of {} are longer than {} bytes", owner_, longest_json);
  }
  const auto object = nlohmann::json::parse(json, nullptr, false);
  if (!object.is_object()) {
    throw UsageError("the settings of {} must be a JSON object, not {}", owner_, quote(json));
  }
  for (const auto& [key, value] : object.items()) {
    if (value.is_boolean()) {
      given_[key] = value.get<bool>();
    } else if (value.is_number()) {
      given_[key] = value.get<double>();
    } else if (value.is_string()) {
      given_[key] = value.get<std::string>();
    } else {
      refuse(key, "a number, a word, true or false");
    }
  }
}

void Settings::refuse(std::string_view key, std::string_view expected) const {
  throw UsageError("the setting {} of {} must be {}", quote(key), owner_, expected);
}

template <class T>
T Settings::given_or(std::string_view key, T fallback, std::string_view expected) const {
  const auto found = given_.find(key);
  if (found == given_.end()) return fallback;
  if (!std::holds_alternative<T>(found->second)) refuse(key, expected);
  return std::get<T>(found->second);
}

double Settings::number(std::string_view key, double fallback, double least, double most) {
  const std::string expected = text("a number from {} to {}", least, most);
  const double value = given_or(key, fallback, expected);
  if (value < least || value > most) refuse(key, expected);
  read_[std::string(key)] = value;
  return value;
}

int32_t Settings::integer(std::string_view key, int32_t fallback, int32_t least, int32_t most) {
  const std::string expected = text("a whole number from {} to {}", least, most);
  const auto value = given_or<double>(key, fallback, expected);
  if (value < least || value > most || value != std::floor(value)) refuse(key, expected);
  read_[std::string(key)] = static_cast<int32_t>(value);
  return static_cast<int32_t>(value);
}

bool Settings::flag(std::string_view key, bool fallback) {
  const bool value = given_or(key, fallback, "true or false");
  read_[std::string(key)] = value;
  return value;
}

std::string Settings::word(std::string_view key, std::string_view fallback) {
  std::string value = given_or(key, std::string(fallback), "a name");
  read_[std::string(key)] = value;
  return value;
}

size_t Settings::choice(std::string_view key, size_t fallback,
                        std::initializer_list<std::string_view> names) {
  const std::vector<std::string> words(names.begin(), names.end());
  const std::string expected = "one of " + join(words, ", ");
  const auto found = std::ranges::find(words, given_or(key, words[fallback], expected));
  if (found == words.end()) refuse(key, expected);
  read_[std::string(key)] = *found;
  return static_cast<size_t>(found - words.begin());
}

void Settings::refuse_unread() const {
  for (const auto& [key, value] : given_) {
    if (read_.contains(key)) continue;
    std::vector<std::string> known;
    for (const auto& entry : read_) known.push_back(entry.first);
    throw UsageError("{} has no setting {} here; it has {}", owner_, quote(key),
                     known.empty() ? "none" : join(known, ", "));
  }
}

std::string Settings::as_read() const {
  nlohmann::json object = nlohmann::json::object();
  for (const auto& [key, value] : read_) {
    nlohmann::json& entry = object[key];
    std::visit([&entry](const auto& held) { entry = held; }, value);
  }
  return object.dump();
}

std::string settings_text(std::string_view json) {
  const auto settings = nlohmann::json::parse(json);
  std::vector<std::string> parts;
  for (const auto& [key, value] : settings.items()) {
    parts.push_back(key + " " + (value.is_string() ? value.get<std::string>() : value.dump()));
  }
  return join(parts, ", ");
}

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
