// Forward selection and grid search. Each repeat is two runs, as the halves change places.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "research/experiment/grid_points.hpp"
#include "research/fathmm_xf/fathmm_parts.hpp"

namespace varfed::research {
namespace {

constexpr std::string_view nested =
    " Each run chooses by cross-validation inside one half of the chromosomes, and is judged on "
    "the "
    "other half; then the halves change places.";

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

}  // namespace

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

}  // namespace varfed::research
