#include "federate/learning/options.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::federate {
namespace {

using nlohmann::json;

bool is_flat_object(const json& value) {
  return value.is_object() && std::ranges::all_of(value, &json::is_primitive);
}

/// Removes the member `key` and returns it.
json take(json& object, const char* key, json fallback) {
  if (!object.contains(key)) return fallback;
  json taken = std::move(object[key]);
  object.erase(key);
  return taken;
}

/// The federated paper's schedule, and the strategy that it found best. Given settings win.
json with_paper_settings(const std::string& learner, const json& given) {
  json settings = {{"rounds", 200},        {"local_epochs", 10}, {"strategy", "fedprox"},
                   {"weight_decay", 1e-4}, {"decay", false},     {"batch_size", 32}};
  if (learner == "mlp") settings["hidden"] = 9;
  // So many epochs overfit at the usual rates.
  settings["learning_rate"] = learner == "mlp" ? 1e-4 : 0.05;
  settings.update(given);
  return settings;
}

std::string percent(double share) { return text("{:.3g}%", 100 * share); }

}  // namespace

LearningOptions read_learning(const std::string& learning, bool noised) {
  json object;
  if (learning.size() <= learn::Settings::longest_json)
    object = json::parse(learning, nullptr, false);
  json settings = object.is_object() ? take(object, "settings", json::object()) : json();
  if (!is_flat_object(object) || !is_flat_object(settings)) {
    throw UsageError(
        "a study's learning must be a JSON object of plain values, with the learner's own under "
        "\"settings\", not {}",
        quote(learning));
  }
  const json preset = take(object, "preset", nullptr);
  const bool paper = preset == "paper";
  if (!paper && !preset.is_null()) throw UsageError("the only preset is \"paper\"");
  const json learner = take(object, "learner", paper ? "mlp" : "trees");
  if (!learner.is_string()) throw UsageError("a study's learner must be a name");

  LearningOptions options{.recipe = {learner},
                          .sums = noised ? learn::SumKind::noised : learn::SumKind::secure};
  const bool network = learner == "mlp" || learner == "neural-forest";
  if (paper && (noised || !network)) {
    throw UsageError("the paper's preset is for mlp or neural-forest, in a study without noise");
  }
  if (paper) settings = with_paper_settings(learner, settings);
  options.recipe.settings = learn::complete_settings({learner, settings.dump()}, options.sums);
  settings = json::parse(options.recipe.settings);

  learn::Settings rest(object.dump(), text("a study of {}", options.recipe.learner));
  options.held_out = rest.number("held_out", noised ? 0.1 : 0.2, 0, 0.5);
  options.refit = !noised && rest.flag("refit", true) && options.held_out > 0;
  options.from_bundled = rest.choice("start", 0, {"scratch", "bundled"}) == 1;
  if (network) {
    // A network's first sum is its census, and its rounds follow.
    options.sampled = {rest.number("client_rate", paper ? 0.5 : 1, 0.01, 1), 1,
                       1 + settings["rounds"].get<size_t>()};
  }
  rest.refuse_unread();

  object = json::parse(rest.as_read());
  object["learner"] = learner;
  object["settings"] = std::move(settings);
  options.json = object.dump();
  return options;
}

std::string complete_learning(const std::string& learning, bool noised) {
  return read_learning(learning, noised).json;
}

std::vector<std::string> describe_learning(const LearningOptions& options,
                                           const std::vector<dataset::ClassSchema>& classes) {
  std::vector<std::string> parts;
  parts.reserve(classes.size());
  for (const auto& [variant_class, schema] : classes) {
    parts.push_back(
        text("{} ({} features)",
             variant_class == features::VariantClass::any ? "all" : name_of(variant_class),
             schema.width()));
  }
  std::vector<std::string> lines = {
      text("The study trains {}, {}, for these variants: {}.",
           learn::find_learner(options.recipe.learner).summary,
           options.from_bundled ? "starting from the bundled model" : "from scratch",
           join(parts, ", "))};
  parts.clear();
  const json settings = json::parse(options.recipe.settings);
  for (const auto& [key, value] : settings.items()) {
    parts.push_back(key + " " + (value.is_string() ? value.get<std::string>() : value.dump()));
  }
  lines.push_back(text("Its settings are {}.", join(parts, ", ")));
  if (options.sampled.rate < 1) {
    lines.push_back(text("Each round asks about {} of the sites.", percent(options.sampled.rate)));
  }
  lines.push_back(
      options.held_out == 0
          ? "No rows are held out, so the model is neither measured nor calibrated."
          : text("About {} of your rows are held out, and counts of their scores go into one last "
                 "sum to measure and calibrate the model.",
                 percent(options.held_out)));
  if (options.refit) lines.emplace_back("The model that you keep is trained on those rows too.");
  return lines;
}

}  // namespace varfed::federate
