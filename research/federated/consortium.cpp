#include "research/federated/consortium.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "evaluate/evaluation.hpp"
#include "evaluate/folds.hpp"
#include "evaluate/metrics.hpp"
#include "evaluate/sampling.hpp"
#include "federate/simulation.hpp"
#include "federate/study.hpp"
#include "model/calibration.hpp"

namespace varfed::research {
namespace {

constexpr double usual_test_share = 0.2;

std::vector<uint32_t> every_row(const dataset::Dataset& data) {
  std::vector<uint32_t> rows(data.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

void balance(dataset::Dataset& data, uint64_t seed) {
  data =
      dataset::take_rows(data, evaluate::balanced_rows(data, every_row(data), data.size(), seed));
}

/// Pairs of one length, in which the benign takes its partner's site and place in time.
dataset::Dataset paired_by_length(const dataset::Dataset& data, uint64_t seed) {
  std::vector<uint32_t> rows;
  for (const evaluate::MatchedPair& pair : evaluate::match_lengths(data, seed)) {
    rows.insert(rows.end(), {pair.pathogenic, pair.benign});
  }
  dataset::Dataset paired = dataset::take_rows(data, rows);
  for (size_t row = 0; row < paired.size(); row += 2) {
    paired.info[row + 1].site = paired.info[row].site;
    paired.info[row + 1].input_row = paired.info[row].input_row;
  }
  return paired;
}

/// Moves out the rows whose RowInfo passes `test`.
template <class Test>
dataset::Dataset extract(dataset::Dataset& data, const Test& test) {
  dataset::Dataset taken =
      dataset::rows_where(data, [&](uint32_t row) { return test(data.info[row]); });
  data = dataset::rows_where(data, [&](uint32_t row) { return !test(data.info[row]); });
  return taken;
}

dataset::Dataset extract_latest(dataset::Dataset& data, double share) {
  std::vector<uint32_t> places;
  places.reserve(data.size() + 1);
  for (const dataset::RowInfo& info : data.info) places.push_back(info.input_row);
  places.push_back(UINT32_MAX);
  std::ranges::sort(places);
  const uint32_t first = places[static_cast<size_t>((1 - share) * data.size())];
  return extract(data, [&](const dataset::RowInfo& info) { return info.input_row >= first; });
}

dataset::Dataset extract_small_sites(dataset::Dataset& data, size_t least_rows) {
  std::map<std::string, size_t> sizes;
  for (const dataset::RowInfo& info : data.info) ++sizes[info.site];
  return extract(data, [&](const dataset::RowInfo& info) {
    return info.site.empty() || sizes[info.site] < least_rows;
  });
}

std::vector<NamedRows> sites_by_size(const dataset::Dataset& data, bool balanced, uint64_t seed) {
  std::vector<NamedRows> sites;
  for (federate::SimulatedSite& site : federate::sites_of({data})) {
    if (balanced) balance(site.data[0], hash_text(site.name, seed));
    if (site.data[0].size() > 0) sites.push_back({site.name, std::move(site.data[0])});
  }
  std::ranges::stable_sort(sites, std::greater(),
                           [](const NamedRows& site) { return site.rows.size(); });
  return sites;
}

BundleFolds read_folds(Spec& spec, const dataset::Dataset& training_rows) {
  if (spec.has("random_folds")) {
    if (spec.has("folds")) spec.refuse("folds", "left out where there are \"random_folds\"");
    return {spec.count("random_folds", 0, 2, 100)};
  }
  const std::vector<std::string> given = spec.items("folds");
  if (given.empty()) return {};
  const bool each = given == std::vector<std::string>{"\"chromosomes\""};
  const evaluate::Folds dealt = evaluate::chromosome_folds(
      training_rows, each ? evaluate::each_chromosome : spec.count("folds", 0, 2, 100));
  BundleFolds folds{dealt.size()};
  for (size_t row = 0; row < training_rows.size(); ++row) {
    folds.of_chromosome[training_rows.info[row].contig] = dealt.of_row[row];
  }
  return folds;
}

std::string sizes_of(const std::vector<NamedRows>& sets) {
  std::vector<std::string> parts;
  parts.reserve(sets.size());
  for (const auto& [name, rows] : sets) parts.push_back(text("{} ({})", name, rows.size()));
  return join(parts, ", ");
}

}  // namespace

size_t BundleFolds::of(const dataset::RowInfo& row) const {
  if (count == 0) return 0;
  if (of_chromosome.empty()) return mix(row.patient != 0 ? row.patient : row.identity) % count;
  const auto found = of_chromosome.find(row.contig);
  return found == of_chromosome.end() ? 0 : found->second;
}

std::string Consortium::describe() const {
  const dataset::Dataset& first = sites.front().rows;
  std::string words =
      text("Class: {}, with {} features. Sites and their rows{}: {}.", name_of(first.variant_class),
           first.schema.width(), balanced ? ", after balancing the labels" : "", sizes_of(sites));
  if (rival)
    words += text(" The largest site, {} ({}), stays out.", rival->name, rival->rows.size());
  words += text(" Tested on: {}.", sizes_of(tests));
  const bool by_chromosome = !folds.of_chromosome.empty();
  if (folds.count > 0) {
    words += text(
        " Each model is a bundle of {} classifiers, and a row is scored by the one that never saw "
        "{}.",
        folds.count, by_chromosome ? "its chromosome" : "it");
  }
  return by_chromosome ? words : words + " Training and test rows may share genes.";
}

Consortium read_consortium(Spec& spec, const PartContext& context, bool cross_validate) {
  spec.object("alone");  // a shared set-up may bring it to a part that trains nothing alone
  dataset::Dataset data = chosen_class(spec, context.data(spec.word("data"), {}));
  const std::vector<dataset::ClassSchema> schemas = {{data.variant_class, data.schema}};
  const bool paired = spec.flag("pair_by_length", false);
  Consortium consortium{.balanced = spec.flag("balanced", false)};
  std::vector<NamedRows>& tests = consortium.tests;
  if (paired) data = paired_by_length(data, context.seed);

  const double later = spec.number("later", 0, 0, 0.9);
  dataset::Dataset latest = extract_latest(data, later);
  dataset::Dataset others = extract_small_sites(data, spec.count("least_site_rows", 1, 1, 1e9));
  if (spec.flag("test_on_other_sites", false)) tests.push_back({"other sites", std::move(others)});
  if (later > 0) tests.push_back({"later", std::move(latest)});
  for (const std::string& name : spec.words("tests")) {
    const dataset::Dataset& rows = context.data(name, schemas).datasets.at(0);
    tests.push_back({name, paired ? paired_by_length(rows, context.seed) : rows});
  }
  if (tests.empty() && !cross_validate) {
    tests.push_back(
        {"held-out rows", extract(data, [&](const dataset::RowInfo& info) {
           const uint64_t unit = info.patient != 0 ? info.patient : info.identity;
           return Random(mix(mix(context.seed, hash_text("held out")), unit)).uniform() <
                  usual_test_share;
         })});
  }
  for (NamedRows& test : tests) {
    if (consortium.balanced) balance(test.rows, context.seed);
    const size_t pathogenic = std::ranges::count(test.rows.labels, 1);
    if (pathogenic > 0 && pathogenic < test.rows.size()) continue;
    throw Error("{}: the test set {} lacks one of the labels", spec.place(), quote(test.name));
  }

  std::vector<NamedRows>& sites = consortium.sites;
  sites = sites_by_size(data, consortium.balanced, context.seed);
  if (spec.flag("largest_apart", false) && !sites.empty()) {
    consortium.rival = std::move(sites.front());
    sites.erase(sites.begin());
  }
  if (sites.size() < 2 || sites.size() > federate::most_sites) {
    throw Error(
        "{}: it needs 2 to {} sites, and has {}; see the data's \"site_column\" and the "
        "part's \"least_site_rows\"",
        spec.place(), federate::most_sites, sites.size());
  }
  consortium.folds = read_folds(spec, pooled_rows(sites));
  if (cross_validate) {
    if (consortium.folds.count == 0) spec.refuse("folds", "given, for cross-validation");
    tests = {{"training rows", pooled_rows(sites)}};
  }
  return consortium;
}

dataset::Dataset pooled_rows(const std::vector<NamedRows>& sites) {
  dataset::Dataset pooled = dataset::take_rows(sites.front().rows, {});
  for (const NamedRows& site : sites) dataset::append_rows(pooled, site.rows);
  return pooled;
}

std::vector<NamedRows> deal_again(const std::vector<NamedRows>& sites, uint64_t seed) {
  const dataset::Dataset pooled = pooled_rows(sites);
  std::vector<uint32_t> order = every_row(pooled);
  Random(seed).shuffle(order);
  std::span<const uint32_t> rest = order;
  std::vector<NamedRows> dealt;
  for (const auto& [name, rows] : sites) {
    dealt.push_back({name, dataset::take_rows(pooled, rest.first(rows.size()))});
    rest = rest.subspan(rows.size());
  }
  return dealt;
}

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
  if (!method.learning) {
    return learn::train_classifier(method.recipe, pooled_rows(sites),
                                   {seed, learn::SumKind::secure});
  }
  const dataset::Dataset& first = sites.front().rows;
  const federate::LearningPlan plan{*method.learning,
                                    {{first.variant_class, first.schema}},
                                    seed,
                                    nullptr,
                                    method.budget.value_or(privacy::Budget{})};
  std::vector<federate::SimulatedSite> members(sites.size());
  for (size_t site = 0; site < sites.size(); ++site) {
    members[site].data.push_back(std::move(sites[site].rows));
  }
  const auto sides = federate::simulate(plan, std::move(members));
  return sides.front()->model().submodels.front().classifier;
}

federate::LearningTerms scratch_terms(const Spec& learning, bool noised) {
  federate::LearningChoice choice = federate::read_choice(learning.json());
  if (choice.learner.empty() && choice.preset.empty()) choice.learner = "trees";
  choice.start = "scratch";
  return federate::terms_of(choice, noised);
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
  return {scratch_terms(learning, budget.has_value()), budget};
}

Method pooled_method(Spec& part) {
  Spec learning = part.object("learning");
  Spec settings = part.object("alone");
  const learn::Recipe federated = scratch_terms(learning, false).recipe;
  nlohmann::json inherited = nlohmann::json::parse(federated.settings);
  // A strategy is for several sites.
  for (const char* key : {"strategy", "proximal", "server_rate", "beta1", "beta2", "adaptivity"}) {
    inherited.erase(key);
  }
  if (inherited.contains("rounds")) inherited["strategy"] = "fedavg";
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
  for (const Bytes& result : results) sample.push_back(unpack_items<double>(result).at(figure));
  return sample;
}

}  // namespace varfed::research
