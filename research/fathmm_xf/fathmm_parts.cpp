#include "research/fathmm_xf/fathmm_parts.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "dataset/records.hpp"
#include "evaluate/metrics.hpp"

namespace varfed::research {
namespace {

std::vector<double> figure_of(std::span<const evaluate::Performance> runs,
                              double evaluate::Performance::* figure) {
  std::vector<double> values;
  for (const evaluate::Performance& run : runs) values.push_back(run.*figure);
  return values;
}

/// Cross-validates each candidate once for each repeat, and lists them by accuracy.
ExperimentPart compare(const PartSetUp& set_up, const std::vector<evaluate::Candidate>& candidates,
                       const std::string& what) {
  const size_t repeats = set_up.base.training.repeats;
  const auto run = [=](size_t task) {
    const evaluate::Candidate& candidate = candidates[task / repeats];
    return pack_items<evaluate::Performance>({evaluate::cross_validate(
        *set_up.data, candidate, candidate.training.seed + task % repeats)});
  };
  const auto report = [=](std::span<const Bytes> results) {
    FindingsTable table{"By falling accuracy", performance_header(*set_up.data, {what})};
    Plot plot{Plot::Kind::boxes, "Accuracy over the runs", "balanced accuracy"};
    for (size_t index = 0; index < candidates.size(); ++index) {
      std::vector<evaluate::Performance> runs;
      for (const Bytes& result : results.subspan(index * repeats, repeats)) {
        runs.push_back(unpack_items<evaluate::Performance>(result).at(0));
      }
      add_performance(runs, table.rows.emplace_back(1, candidates[index].name));
      plot.series.push_back(
          {candidates[index].name, figure_of(runs, &evaluate::Performance::accuracy)});
    }
    std::ranges::stable_sort(table.rows, std::greater(),
                             [](auto& row) { return std::get<double>(row[1]); });
    std::ranges::stable_sort(plot.series, std::greater(),
                             [](auto& series) { return evaluate::spread_of(series.x).mean; });
    return Section{"Each " + what, set_up.described(), {plot}, {table}};
  };
  return {candidates.size() * repeats, run, report};
}

/// Tables 3 and 4.
ExperimentPart plan_groups_alone(Spec& spec, const PartContext& context) {
  const PartSetUp set_up(spec, context);
  std::vector<evaluate::Candidate> candidates = {set_up.base};
  for (const std::string& group : set_up.base.groups) {
    candidates.push_back({group, {group}, set_up.base.training});
  }
  return compare(set_up, candidates, "feature group");
}

/// Table 5 and, with "svm" beside "mkl", data-level against kernel-level integration.
ExperimentPart plan_learners(Spec& spec, const PartContext& context) {
  const PartSetUp set_up(spec, context);
  std::vector<evaluate::Candidate> candidates;
  for (Spec& entry : spec.objects("learners")) {
    evaluate::Candidate& candidate = candidates.emplace_back(set_up.base);
    candidate.training.recipe = read_recipe(entry);
    candidate.name = entry.word("name", candidate.training.recipe.learner);
    entry.refuse_unread();
  }
  if (candidates.empty()) spec.refuse("learners", "a list of at least one learner");
  return compare(set_up, candidates, "learner");
}

}  // namespace

std::vector<PartKind> fathmm_kinds() {
  return {{"groups-alone", plan_groups_alone},
          {"learners", plan_learners},
          {"forward-selection", plan_forward_selection},
          {"search", plan_search},
          {"tools", plan_tools}};
}

learn::Recipe read_recipe(Spec& spec) {
  learn::Recipe recipe{spec.word("learner", "trees"), spec.object("settings").json()};
  try {
    learn::complete_settings(recipe);
  } catch (const UsageError& error) {
    throw Error("{}: {}", spec.place(), error.what());
  }
  return recipe;
}

PartSetUp::PartSetUp(Spec& spec, const PartContext& context)
    : labelled(&context.data(spec.word("data"), {})), data(&chosen_class(spec, *labelled)) {
  base = {.name = "all together",
          .groups = groups_under(spec, "groups"),
          .training = {.recipe = read_recipe(spec),
                       .product = evaluate::TrainingOptions::Product::scores,
                       .folds = spec.count("folds", evaluate::each_chromosome, 2, 100),
                       .balanced = spec.count("balanced", 0, 0, 1'000'000'000),
                       .repeats = spec.count("repeats", 1, 1, 1000),
                       .seed = context.seed}};
  // Rows that cannot be dealt into folds are better refused now than in the middle of a run.
  evaluate::chromosome_folds(*data, base.training.folds);
}

std::vector<std::string> PartSetUp::groups_under(Spec& spec, const std::string& key) const {
  const std::vector<std::string> patterns =
      spec.has(key) ? spec.words(key) : std::vector<std::string>{"*"};
  std::vector<std::string> all;
  for (const features::FeatureGroup& group : data->schema.groups) all.push_back(group.name);
  std::vector<std::string> names;
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const std::string& name) { return dataset::fits(name, pattern); };
    if (std::ranges::none_of(all, matches))
      spec.refuse(key, "among the data's groups: " + join(all, ", "));
    for (const std::string& name : all) {
      if (matches(name) && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

std::string PartSetUp::described() const {
  const evaluate::TrainingOptions& training = base.training;
  const auto pathogenic = static_cast<size_t>(std::ranges::count(data->labels, 1));
  return text("{} pathogenic and {} benign rows; {}; trained on {}; {} run{}.", pathogenic,
              data->size() - pathogenic,
              training.folds == evaluate::each_chromosome
                  ? "one chromosome left out at a time"
                  : text("{} folds of whole chromosomes", training.folds),
              training.balanced == 0
                  ? "all other rows"
                  : text("balanced sets of up to {} of each label", training.balanced),
              training.repeats, training.repeats == 1 ? "" : "s");
}

std::vector<std::string> performance_header(const dataset::Dataset& data,
                                            std::vector<std::string> before) {
  const bool noncoding = data.variant_class == features::VariantClass::noncoding;
  before.insert(before.end(), {"balanced accuracy", "its deviation", "AUC",
                               noncoding ? "hard non-coding AUC" : "missense AUC"});
  return before;
}

void add_performance(std::span<const evaluate::Performance> runs,
                     std::vector<FindingsTable::Cell>& row) {
  const evaluate::Spread accuracy =
      evaluate::spread_of(figure_of(runs, &evaluate::Performance::accuracy));
  row.insert(row.end(),
             {accuracy.mean, accuracy.deviation,
              evaluate::spread_of(figure_of(runs, &evaluate::Performance::auc)).mean,
              evaluate::spread_of(figure_of(runs, &evaluate::Performance::hard_auc)).mean});
}

}  // namespace varfed::research
