#include "research/federated/trial.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "evaluate/evaluation.hpp"
#include "evaluate/metrics.hpp"
#include "federate/learning/options.hpp"
#include "federate/simulation.hpp"
#include "model/calibration.hpp"

namespace varfed::research {
namespace {

/// Null where the rows lack a label, so that there is nothing to learn.
std::shared_ptr<const learn::Classifier> train(std::vector<NamedRows> sites, const Method& method,
                                               uint64_t seed) {
  const auto has_label = [&](uint8_t label) {
    return std::ranges::any_of(sites, [&](const NamedRows& site) {
      return std::ranges::count(site.rows.labels, label) > 0;
    });
  };
  if (!has_label(0) || !has_label(1)) return nullptr;
  if (method.learning.empty()) {
    return learn::train_classifier(method.recipe, pooled_rows(sites),
                                   {seed, learn::SumKind::secure});
  }
  const dataset::Dataset& first = sites.front().rows;
  const federate::LearningPlan plan{
      method.learning, {{first.variant_class, first.schema}}, seed, method.budget.has_value()};
  std::vector<federate::SimulatedSite> members(sites.size());
  for (size_t site = 0; site < sites.size(); ++site) {
    members[site].data.push_back(std::move(sites[site].rows));
  }
  const auto sides =
      federate::simulate(plan, std::move(members), {method.budget.value_or(privacy::Budget{})});
  return sides.front()->model().submodels.front().classifier;
}

bool has_hard_rows(const dataset::Dataset& data) {
  for (size_t row = 0; row < data.size(); ++row) {
    if (evaluate::is_hard(data, row)) return true;
  }
  return false;
}

}  // namespace

Method federated_method(Spec learning, const std::optional<privacy::Budget>& budget) {
  // A bundled model may have been trained on the test rows.
  if (learning.has("start")) learning.refuse("start", "left out of an experiment");
  // Without noise a study keeps the model of all rows, so holding some out would only take time.
  if (!budget) learning.inherit({{{"held_out", 0}}, ""});
  return {federate::complete_learning(learning.json(), budget.has_value()), budget};
}

Method pooled_method(Spec& part) {
  Spec learning = part.object("learning");
  Spec settings = part.object("alone");
  const learn::Recipe federated = federate::read_learning(learning.json(), false).recipe;
  nlohmann::json inherited = nlohmann::json::parse(federated.settings);
  // A strategy is for several sites.
  for (const char* key : {"strategy", "proximal", "server_rate", "beta1", "beta2", "adaptivity"}) {
    inherited.erase(key);
  }
  if (federated.learner == "mlp" || federated.learner == "neural-forest")
    inherited["strategy"] = "fedavg";
  if (settings.has("batch_size")) inherited.erase("batches");
  if (settings.has("optimiser")) inherited.erase("momentum");
  settings.inherit({std::move(inherited), ""});
  return {
      .recipe = {federated.learner, learn::complete_settings({federated.learner, settings.json()},
                                                             learn::SumKind::secure)}};
}

std::vector<std::vector<float>> score_tests(const Consortium& consortium,
                                            const std::vector<NamedRows>& sites,
                                            const Method& method, uint64_t seed) {
  const BundleFolds& folds = consortium.folds;
  std::vector<std::shared_ptr<const learn::Classifier>> bundle;
  if (folds.count == 0) bundle.push_back(train(sites, method, seed));
  for (size_t unseen = 0; unseen < folds.count; ++unseen) {
    std::vector<NamedRows> rest;
    rest.reserve(sites.size());
    for (const NamedRows& site : sites) {
      const auto is_seen = [&](uint32_t row) { return folds.of(site.rows.info[row]) != unseen; };
      rest.push_back({site.name, dataset::rows_where(site.rows, is_seen)});
    }
    bundle.push_back(train(std::move(rest), method, seed));
  }

  std::vector<std::vector<float>> all_scores;
  for (const auto& [name, test] : consortium.tests) {
    std::vector<float>& scores = all_scores.emplace_back(test.size(), 0.5F);
    // Rows mostly come a chromosome at a time, so they are scored in runs.
    for (size_t first = 0, end = 0; first < test.size(); first = end) {
      const size_t fold = folds.of(test.info[first]);
      while (end < test.size() && folds.of(test.info[end]) == fold) ++end;
      if (const auto& classifier = bundle[fold]) {
        classifier->predict({test.matrix().row(first).data(), end - first, test.schema.width()},
                            std::span(scores).subspan(first, end - first));
      }
    }
  }
  return all_scores;
}

std::vector<std::string> figure_names(const Consortium& consortium) {
  std::vector<std::string> names;
  for (const auto& [name, rows] : consortium.tests) {
    names.push_back(name);
    if (!has_hard_rows(rows)) continue;
    names.push_back(
        text("{}, {}", name,
             rows.variant_class == features::VariantClass::coding ? "missense" : "hard"));
  }
  return names;
}

std::vector<double> trial_figures(const Consortium& consortium, const std::vector<NamedRows>& sites,
                                  const Method& method, uint64_t seed) {
  std::vector<std::vector<float>> all_scores = score_tests(consortium, sites, method, seed);
  std::vector<double> figures;
  for (size_t test = 0; test < all_scores.size(); ++test) {
    const dataset::Dataset& rows = consortium.tests[test].rows;
    std::vector<float>& scores = all_scores[test];
    figures.push_back(evaluate::roc_auc(scores, rows.labels));
    if (!has_hard_rows(rows)) continue;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (!evaluate::is_hard(rows, row)) scores[row] = NAN;
    }
    figures.push_back(evaluate::roc_auc(scores, rows.labels));
  }
  return figures;
}

std::vector<double> sample_of(std::span<const Bytes> results, size_t figure) {
  std::vector<double> sample;
  sample.reserve(results.size());
  for (const Bytes& result : results) sample.push_back(unpack_numbers(result).at(figure));
  return sample;
}

}  // namespace varfed::research
