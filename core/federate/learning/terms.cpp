#include "federate/learning/terms.hpp"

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

bool is_network(std::string_view learner) { return learner == "mlp" || learner == "neural-forest"; }

/// The federated paper's schedule, and the strategy that it found best. Given settings win.
std::string with_paper_settings(const learn::Recipe& given) {
  json settings = {{"rounds", 200},        {"local_epochs", 10}, {"strategy", "fedprox"},
                   {"weight_decay", 1e-4}, {"decay", false},     {"batch_size", 32}};
  if (given.learner == "mlp") settings["hidden"] = 9;
  // So many epochs overfit at the usual rates.
  settings["learning_rate"] = given.learner == "mlp" ? 1e-4 : 0.05;
  settings.update(json::parse(given.settings));
  return settings.dump();
}

}  // namespace

LearningChoice read_choice(std::string_view written) {
  json object;
  if (written.size() <= learn::Settings::longest_json)
    object = json::parse(written, nullptr, false);
  json settings = json::object();
  if (object.contains("settings")) {
    settings = std::move(object["settings"]);
    object.erase("settings");
  }
  if (!is_flat_object(object) || !is_flat_object(settings)) {
    throw UsageError(
        "a study's learning must be a JSON object of plain values, with the learner's own under "
        "\"settings\", not {}",
        quote(written));
  }
  learn::Settings in(object.dump(), "a study");
  LearningChoice choice{in.word("learner", ""), settings.dump(), in.word("preset", ""),
                        in.word("start", "")};
  if (object.contains("client_rate")) choice.client_rate = in.number("client_rate", 0, 0.01, 1);
  if (object.contains("held_out")) choice.held_out = in.number("held_out", 0, 0, 0.5);
  if (object.contains("refit")) choice.refit = in.flag("refit", true);
  in.refuse_unread();
  return choice;
}

LearningTerms terms_of(const LearningChoice& choice, bool noised) {
  const bool paper = choice.preset == "paper";
  if (!paper && !choice.preset.empty()) throw UsageError("the only preset is \"paper\"");
  LearningTerms terms{.noised = noised, .recipe = {choice.learner, choice.settings}};
  learn::Recipe& recipe = terms.recipe;
  if (recipe.learner.empty()) recipe.learner = paper ? "mlp" : "trees";
  if (paper && (noised || !is_network(recipe.learner))) {
    throw UsageError("the paper's preset is for mlp or neural-forest, in a study without noise");
  }
  if (paper) recipe.settings = with_paper_settings(recipe);
  recipe.settings = learn::complete_settings(recipe, terms.sums());

  terms.held_out = choice.held_out.value_or(noised ? 0.1 : 0.2);
  if (noised && choice.refit == true) throw UsageError("a refit needs a study without noise");
  terms.refit = !noised && choice.refit.value_or(true);
  terms.from_bundled = choice.start == "bundled";
  if (!terms.from_bundled && !choice.start.empty() && choice.start != "scratch") {
    throw UsageError("a study's start must be scratch or bundled");
  }
  if (is_network(recipe.learner)) {
    // A network's first sum is its census, and its rounds follow.
    const size_t rounds = learn::Settings(recipe.settings, "").integer("rounds", 0, 1, INT32_MAX);
    terms.sampled = {choice.client_rate.value_or(paper ? 0.5 : 1), 1, 1 + rounds};
  } else if (choice.client_rate) {
    throw UsageError("a client_rate is for mlp or neural-forest");
  }
  return terms;
}

std::string write_learning(const LearningTerms& terms) {
  json object = {{"learner", terms.recipe.learner},
                 {"settings", json::parse(terms.recipe.settings)},
                 {"start", terms.from_bundled ? "bundled" : "scratch"},
                 {"held_out", terms.held_out}};
  if (!terms.noised) object["refit"] = terms.refit;
  if (is_network(terms.recipe.learner)) object["client_rate"] = terms.sampled.rate;
  return object.dump();
}

LearningTerms read_learning(std::string_view written, bool noised) {
  return terms_of(read_choice(written), noised);
}

}  // namespace varfed::federate
