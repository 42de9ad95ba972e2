#include "research/framework/spec.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::research {

using Json = nlohmann::json;

Spec::Spec(Json object, std::string place)
    : object_(std::make_shared<Json>(std::move(object))), place_(std::move(place)) {
  if (!object_->is_object()) throw Error("{}: this must be a JSON object", place_);
}

void Spec::refuse(const std::string& key, std::string_view expected) const {
  throw Error("{}: {} must be {}", place_, quote(key), expected);
}

bool Spec::has(const std::string& key) const { return object_->contains(key); }

std::vector<std::string> Spec::keys() const {
  std::vector<std::string> names;
  for (const auto& item : object_->items()) names.push_back(item.key());
  return names;
}

const Json* Spec::find(const std::string& key) {
  read_.insert(key);
  return has(key) ? &object_->at(key) : nullptr;
}

Json Spec::list(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return Json::array();
  return value->is_array() ? *value : Json::array({*value});
}

std::string Spec::word(const std::string& key, const std::optional<std::string>& fallback) {
  const Json* value = find(key);
  if (value == nullptr && fallback) return *fallback;
  if (value == nullptr || !value->is_string()) refuse(key, "given, as text");
  return *value;
}

double Spec::number(const std::string& key, double fallback, double least, double most) {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  if (!value->is_number() || *value < least || *value > most) {
    refuse(key, text("a number from {} to {}", least, most));
  }
  return *value;
}

size_t Spec::count(const std::string& key, size_t fallback, size_t least, size_t most) {
  const double value = number(key, fallback, least, most);
  if (value != std::floor(value)) refuse(key, "a whole number");
  return static_cast<size_t>(value);
}

bool Spec::flag(const std::string& key, bool fallback) {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  if (!value->is_boolean()) refuse(key, "true or false");
  return *value;
}

std::vector<std::string> Spec::words(const std::string& key) {
  std::vector<std::string> all;
  for (const Json& item : list(key)) {
    if (!item.is_string()) refuse(key, "text, or a list of texts");
    all.push_back(item);
  }
  return all;
}

std::vector<double> Spec::numbers(const std::string& key, double least, double most) {
  std::vector<double> all;
  for (const Json& item : list(key)) {
    if (!item.is_number() || item < least || item > most) {
      refuse(key, text("a list of numbers from {} to {}", least, most));
    }
    all.push_back(item);
  }
  return all;
}

std::vector<Spec> Spec::objects(const std::string& key) {
  std::vector<Spec> all;
  for (const Json& item : list(key)) {
    all.emplace_back(item, text("{}, {} {}", place_, quote(key), all.size() + 1));
  }
  return all;
}

std::vector<std::string> Spec::items(const std::string& key) {
  std::vector<std::string> all;
  for (const Json& item : list(key)) all.push_back(item.dump());
  return all;
}

Spec Spec::object(const std::string& key) {
  const Json* value = find(key);
  return {value != nullptr ? *value : Json::object(), text("{}, {}", place_, quote(key))};
}

std::string Spec::json() const { return object_->dump(); }

void Spec::inherit(const Spec& other) {
  Json merged = *other.object_;
  merged.update(*object_);
  object_ = std::make_shared<Json>(std::move(merged));
}

void Spec::inherit_under(const std::string& key, Spec& other) {
  Spec entries = object(key);
  entries.inherit(other.object(key));
  Json merged = *object_;
  merged[key] = *entries.object_;
  object_ = std::make_shared<Json>(std::move(merged));
}

void Spec::refuse_unread() const {
  for (const std::string& key : keys()) {
    if (read_.contains(key)) continue;
    throw Error("{}: there is no key {} here; there are {}", place_, quote(key),
                join({read_.begin(), read_.end()}, ", "));
  }
}

Spec parse_spec(std::string_view json, const std::string& name) {
  constexpr int deepest = 16;
  // The parser would keep the last of two equal keys, and so run something else than was meant.
  std::vector<std::set<std::string>> keys(deepest + 2);
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepest) throw Error("{}: it is nested more than {} deep", name, deepest);
    if (event == Json::parse_event_t::object_start) keys[depth + 1].clear();
    if (event == Json::parse_event_t::key && !keys[depth].insert(parsed).second) {
      throw Error("{}: the key {} is given twice", name, quote(parsed.get<std::string>()));
    }
    return true;
  };
  try {
    return {Json::parse(json, check, true, true), name};
  } catch (const Json::exception& error) {
    std::string_view cause = error.what();
    take_until(cause, ' ');  // the library's own code for the error
    throw Error("{}: it is not JSON: {}", name, cause.substr(0, cause.find("; last read")));
  }
}

std::vector<Choices> combinations(Spec& grid) {
  constexpr size_t most_points = 10'000;
  std::vector<Choices> all(1);
  for (const std::string& key : grid.keys()) {
    const std::vector<std::string> values = grid.items(key);
    if (values.empty()) grid.refuse(key, "a list of at least one value");
    if (all.size() * values.size() > most_points) {
      throw Error("{}: a grid has at most {} points", grid.place(), most_points);
    }
    std::vector<Choices> longer;
    for (Choices choices : all) {
      for (const std::string& value : values) {
        choices[key] = value;
        longer.push_back(choices);
      }
    }
    all = std::move(longer);
  }
  return all;
}

}  // namespace varfed::research
