#include "federate/learning/terms.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::federate {
namespace {

using nlohmann::json;

constexpr size_t most_genes = 100'000;
constexpr size_t longest_gene_name = 64;

bool is_flat_object(const json& value) {
  return value.is_object() && std::ranges::all_of(value, &json::is_primitive);
}

bool is_network(std::string_view learner) {
  return learner == "mlp" || learner == "neural-forest" || learner == "logistic";
}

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

std::string usual_learner(const LearningChoice& choice, bool noised) {
  if (!choice.preset.empty()) return "mlp";
  const bool goes_on = !choice.start.empty() && choice.start != "scratch";
  const bool trains =
      choice.start == "scratch" || choice.client_rate || choice.held_out || choice.refit;
  // Settings without a learner have always been those of trees.
  if (choice.settings != "{}" || (trains && (goes_on || !noised))) return "trees";
  return trains ? "logistic" : "correction";
}

/// Removes the member `key` and returns it, if it is a string.
std::string take_string(json& object, const char* key) {
  if (!object.contains(key) || !object[key].is_string()) return {};
  std::string taken = object[key];
  object.erase(key);
  return taken;
}

std::vector<std::string> read_genes(std::string_view rest) {
  std::vector<std::string> genes;
  while (!rest.empty()) {
    const std::string_view gene = take_until(rest, ' ');
    if (!is_gene_name(gene) || (!genes.empty() && gene <= genes.back()) ||
        genes.size() == most_genes) {
      throw Error("a study's genes must be at most {} names, in order", most_genes);
    }
    genes.emplace_back(gene);
  }
  return genes;
}

LearningChoice choice_of(json object, std::string_view written) {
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
  if (object.contains("rows")) choice.rows = in.integer("rows", 0, 1, 1'000'000'000);
  choice.scores_only = in.flag("scores_only", false);
  in.refuse_unread();
  return choice;
}

}  // namespace

bool is_gene_name(std::string_view name) {
  return !name.empty() && name.size() <= longest_gene_name &&
         std::ranges::all_of(name, [](char c) { return c > ' ' && c <= '~'; });
}

LearningChoice read_choice(std::string_view written) {
  const bool fits = written.size() <= learn::Settings::longest_json;
  return choice_of(fits ? json::parse(written, nullptr, false) : json(), written);
}

LearningTerms terms_of(const LearningChoice& choice, bool noised) {
  const bool paper = choice.preset == "paper";
  if (!paper && !choice.preset.empty()) throw UsageError("the only preset is \"paper\"");
  LearningTerms terms{.noised = noised, .recipe = {choice.learner, choice.settings}};
  terms.rows = static_cast<size_t>(choice.rows.value_or(0));
  terms.scores_only = choice.scores_only;
  learn::Recipe& recipe = terms.recipe;
  if (recipe.learner.empty()) recipe.learner = usual_learner(choice, noised);
  if (choice.start == "bundled" || (choice.start.empty() && terms.is_correction())) {
    terms.start = Start::bundled;
  } else if (!choice.start.empty() && choice.start != "scratch") {
    terms.start = Start::file;
  }
  if (terms.is_correction()) {
    if (terms.start == Start::scratch || paper || choice.settings != "{}" || choice.client_rate ||
        choice.held_out || choice.refit) {
      throw UsageError("a correction needs a model to start from, and has no settings");
    }
    return terms;
  }
  if (paper && (noised || !is_network(recipe.learner) || recipe.learner == "logistic")) {
    throw UsageError("the paper's preset is for mlp or neural-forest, in a study without noise");
  }
  if (paper) recipe.settings = with_paper_settings(recipe);
  recipe.settings = learn::complete_settings(recipe, terms.sums());

  terms.held_out = choice.held_out.value_or(noised ? 0.25 : 0.2);
  if (noised && choice.refit == true) throw UsageError("a refit needs a study without noise");
  terms.refit = !noised && choice.refit.value_or(true);

  if (is_network(recipe.learner)) {
    // A network's first sum is its census, and its rounds follow.
    const size_t rounds = learn::Settings(recipe.settings, "").integer("rounds", 0, 1, INT32_MAX);
    terms.sampled = {choice.client_rate.value_or(paper ? 0.5 : 1), 1, 1 + rounds};
  } else if (choice.client_rate) {
    throw UsageError("a client_rate is for logistic, mlp or neural-forest");
  }
  return terms;
}

// The model's hash in a log covers these bytes, so those of version 1 must stay as they are.
std::string write_learning(const LearningTerms& terms) {
  constexpr const char* starts[] = {"scratch", "bundled", "file"};
  json object = {{"learner", terms.recipe.learner},
                 {"start", starts[static_cast<size_t>(terms.start)]}};
  if (!terms.is_correction()) {
    object["settings"] = json::parse(terms.recipe.settings);
    object["held_out"] = terms.held_out;
    if (!terms.noised) object["refit"] = terms.refit;
  }
  if (is_network(terms.recipe.learner)) object["client_rate"] = terms.sampled.rate;
  if (terms.version > 1) object["version"] = terms.version;
  if (!terms.start_hash.empty()) object["start_hash"] = terms.start_hash;
  if (!terms.genes.empty()) object["genes"] = join(terms.genes, " ");
  if (terms.rows > 0) object["rows"] = terms.rows;
  if (terms.scores_only) object["scores_only"] = true;
  return object.dump();
}

LearningTerms read_learning(std::string_view written, bool noised) {
  json object = json::parse(written, nullptr, false);
  const bool is_first = !object.contains("version");
  if (!is_first && object["version"] != LearningTerms{}.version) {
    throw Error("the study's learning is of a later release: update varfed");
  }
  if (!is_first) object.erase("version");
  std::string start_hash = take_string(object, "start_hash");
  std::vector<std::string> genes = read_genes(take_string(object, "genes"));
  LearningChoice choice = choice_of(std::move(object), written);
  if (choice.learner.empty()) choice.learner = "trees";
  LearningTerms terms = terms_of(choice, noised);
  if (is_first) terms.version = 1;
  if ((terms.is_correction() && genes.empty()) ||
      (terms.start == Start::file && start_hash.empty()) ||
      (!start_hash.empty() && !is_gene_name(start_hash))) {
    throw Error("the study does not name its genes and its starting model");
  }
  terms.start_hash = std::move(start_hash);
  terms.genes = std::move(genes);
  return terms;
}

}  // namespace varfed::federate
