#include "research/fathmm_xf/fathmm_parts.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "dataset/row_reader.hpp"
#include "evaluate/metrics.hpp"
#include "research/framework/spec.hpp"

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

// Forward selection and grid search. Each repeat is two runs, as the halves change places.

constexpr std::string_view nested =
    " Each run chooses by cross-validation inside one half of the chromosomes, and is judged on "
    "the other half; then the halves change places.";

/// The commonest of `names`, and how often it came.
std::string commonest(const std::vector<std::string>& names) {
  const auto times = [&](const std::string& name) { return std::ranges::count(names, name); };
  const std::string name = std::ranges::max(names, {}, times);
  return text("{} ({} of {})", name, times(name), names.size());
}

Section report_forward(const PartSetUp& set_up, size_t steps, std::span<const Bytes> results) {
  FindingsTable table{"Judged on the other half",
                      performance_header(*set_up.data, {"groups", "most often added"})};
  Plot plot{Plot::Kind::lines,
            "Accuracy as groups are added",
            "feature groups",
            "balanced accuracy",
            {{"where they were chosen"}, {"on the other chromosomes"}}};
  for (size_t step = 0; step < steps; ++step) {
    std::vector<std::string> added;
    std::vector<evaluate::Performance> judged;
    std::array<double, 2> accuracy{};
    for (const Bytes& result : results) {
      const evaluate::SelectionStep taken = unpack_items<evaluate::SelectionStep>(result).at(step);
      added.push_back(set_up.base.groups.at(taken.group));
      judged.push_back(taken.judged);
      accuracy[0] += taken.when_chosen.accuracy;
      accuracy[1] += taken.judged.accuracy;
    }
    add_performance(judged, table.rows.emplace_back(std::vector<FindingsTable::Cell>{
                                std::to_string(step + 1), commonest(added)}));
    for (size_t line = 0; line < accuracy.size(); ++line) {
      plot.series[line].x.push_back(static_cast<double>(step + 1));
      plot.series[line].y.push_back(accuracy[line] / static_cast<double>(results.size()));
    }
  }
  return {"Forward selection", set_up.described().append(nested), {plot}, {table}};
}

/// Each combination of the "grid" of settings, with each of the groups under "one_of".
std::vector<evaluate::Candidate> search_points(Spec& spec, const PartSetUp& set_up) {
  Spec grid = spec.object("grid");
  const std::vector<std::string> rivals =
      spec.has("one_of") ? set_up.groups_under(spec, "one_of") : std::vector<std::string>{""};
  std::vector<evaluate::Candidate> points;
  for (const Choices& choices : combinations(grid)) {
    evaluate::Candidate point = set_up.base;
    std::erase_if(point.groups,
                  [&](const std::string& group) { return std::ranges::count(rivals, group) > 0; });
    auto settings = nlohmann::json::parse(point.training.recipe.settings);
    std::vector<std::string> words;
    for (const auto& [key, value] : choices) {
      settings[key] = nlohmann::json::parse(value);
      words.push_back(text("{} {}", key, value));
    }
    Spec recipe({{"learner", point.training.recipe.learner}, {"settings", settings}}, grid.place());
    point.training.recipe = read_recipe(recipe);
    for (const std::string& rival : rivals) {
      evaluate::Candidate& added = points.emplace_back(point);
      added.name = rival + (rival.empty() || words.empty() ? "" : ", ") + join(words, ", ");
      if (!rival.empty()) added.groups.push_back(rival);
    }
  }
  if (points.size() < 2) spec.refuse("grid", "a choice, unless \"one_of\" offers one");
  return points;
}

/// A task's result is a point's performance where it is chosen, and then where it is judged.
Section report_search(const PartSetUp& set_up, const std::vector<evaluate::Candidate>& points,
                      std::span<const Bytes> results) {
  const size_t runs = results.size() / points.size();
  const auto found = [&](size_t point, size_t run) {
    return unpack_items<evaluate::Performance>(results[point * runs + run]);
  };
  std::vector<std::string> winners;
  std::vector<evaluate::Performance> judged;
  for (size_t run = 0; run < runs; ++run) {
    size_t best = 0;
    for (size_t point = 1; point < points.size(); ++point) {
      if (found(point, run).at(0).accuracy > found(best, run).at(0).accuracy) best = point;
    }
    winners.push_back(points[best].name);
    judged.push_back(found(best, run).at(1));
  }
  FindingsTable chosen{"Each run's choice, judged on the other half",
                       performance_header(*set_up.data, {"most often chosen"})};
  add_performance(judged, chosen.rows.emplace_back(1, commonest(winners)));
  FindingsTable all{"Every point, where the choice was made",
                    performance_header(*set_up.data, {"point"})};
  for (size_t point = 0; point < points.size(); ++point) {
    std::vector<evaluate::Performance> when_chosen(runs);
    for (size_t run = 0; run < runs; ++run) when_chosen[run] = found(point, run).at(0);
    add_performance(when_chosen, all.rows.emplace_back(1, points[point].name));
  }
  return {"Grid search", set_up.described().append(nested), {}, {chosen, all}};
}

ExperimentPart plan_forward_selection(Spec& spec, const PartContext& context) {
  const PartSetUp set_up(spec, context);
  const size_t steps = std::min(spec.count("steps", 8, 1, 1000), set_up.base.groups.size());
  const auto run = [=](size_t task) {
    const uint64_t seed = set_up.base.training.seed + task / 2;
    return pack_items(evaluate::select_forward(evaluate::Halves(*set_up.data, task % 2),
                                               set_up.base, steps, seed));
  };
  return {2 * set_up.base.training.repeats, run,
          [=](std::span<const Bytes> results) { return report_forward(set_up, steps, results); }};
}

ExperimentPart plan_search(Spec& spec, const PartContext& context) {
  const PartSetUp set_up(spec, context);
  const std::vector<evaluate::Candidate> points = search_points(spec, set_up);
  const size_t runs = 2 * set_up.base.training.repeats;
  const auto run = [=](size_t task) {
    const evaluate::Candidate& point = points[task / runs];
    const uint64_t seed = point.training.seed + task % runs / 2;
    const evaluate::Halves halves(dataset::take_groups(*set_up.data, point.groups), task % 2);
    return pack_items<evaluate::Performance>(
        {evaluate::cross_validate(halves.choosing, point, seed), halves.judge(point, seed)});
  };
  return {points.size() * runs, run,
          [=](std::span<const Bytes> results) { return report_search(set_up, points, results); }};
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
