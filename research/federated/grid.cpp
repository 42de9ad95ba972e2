#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "learn/network/network_learners.hpp"
#include "research/experiment/grid_points.hpp"
#include "research/experiment/statistics.hpp"
#include "research/federated/parts.hpp"
#include "research/federated/trial.hpp"

namespace varfed::research {
namespace {

using Json = nlohmann::json;

struct Point {
  Choices choices;
  Method method;
};

struct Search {
  Consortium consortium;
  std::vector<Point> points;
  size_t seeds = 1;
};

/// The part's "learning" with these choices. "epsilon" adds noise, and "pooled" pools the rows.
Method method_for(const Choices& choices, const Spec& base, const std::string& place) {
  Json learning = Json::parse(base.json());
  Json own = Json::object();
  if (!learning["settings"].is_object()) learning["settings"] = Json::object();
  for (const auto& [key, value] : choices) {
    const bool of_study = key == "learner" || key == "client_rate" || key == "held_out";
    Json& owner = key == "epsilon" || key == "pooled" ? own
                  : of_study                          ? learning
                                                      : learning["settings"];
    owner[key] = Json::parse(value);
  }
  Spec how(own, place);
  if (how.flag("pooled", false)) {
    if (how.has("epsilon")) how.refuse("epsilon", "left out where the rows are pooled");
    Spec part({{"learning", learning}}, place);
    return pooled_method(part);
  }
  const privacy::Budget budget{how.number("epsilon", 1, 0.01, 1000)};
  return federated_method({learning, place},
                          how.has("epsilon") ? std::optional(budget) : std::nullopt);
}

std::string shown(std::string value) {
  std::erase(value, '"');
  return value;
}

/// Ranks the points by the last figure, which is that of the hard rows where there are any.
Section report_grid(const Search& search, std::span<const Bytes> results) {
  const std::vector<std::string> figures = figure_names(search.consortium);
  const auto auc = [&](size_t point, size_t figure) {
    const double value =
        median(sample_of(results.subspan(point * search.seeds, search.seeds), figure));
    return std::isnan(value) ? 0 : value;
  };
  const size_t chosen_by = figures.size() - 1;
  std::vector<size_t> order(search.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t point) { return auc(point, chosen_by); });

  std::map<std::string, std::map<std::string, std::vector<double>>> by_choice;
  for (const size_t point : order) {
    for (const auto& [key, value] : search.points[point].choices) {
      by_choice[key][shown(value)].push_back(auc(point, chosen_by));
    }
  }
  std::erase_if(by_choice, [](const auto& entry) { return entry.second.size() < 2; });
  Plot plot{Plot::Kind::boxes, "Every point, by each of its choices", "AUC: " + figures[chosen_by]};
  FindingsTable levels{"Each choice", {"choice", "points", "best AUC", "median AUC"}};
  for (const auto& [key, values] : by_choice) {
    for (const auto& [value, aucs] : values) {
      plot.series.push_back({text("{} {}", key, value), aucs});
      levels.rows.push_back(
          {plot.series.back().name, 1.0 * aucs.size(), aucs.front(), median(aucs)});
    }
  }
  FindingsTable ranked{"Every point, the best first", figures};
  ranked.header.emplace_back("choices");
  for (const size_t point : order) {
    auto& row = ranked.rows.emplace_back();
    for (size_t figure = 0; figure < figures.size(); ++figure) row.emplace_back(auc(point, figure));
    std::vector<std::string> words;
    for (const auto& [key, value] : search.points[point].choices)
      words.push_back(key + " " + shown(value));
    row.emplace_back(join(words, ", "));
  }
  return {"A grid of settings",
          text("{} points, each the median of {} seeds, measured by cross-validation within the "
               "sites' own rows; one that diverges counts as 0.5. {}",
               order.size(), search.seeds, search.consortium.describe()),
          {plot},
          {levels, ranked}};
}

}  // namespace

ExperimentPart plan_grid(Spec& spec, const PartContext& context) {
  const auto search = std::make_shared<Search>(Search{read_consortium(spec, context, true)});
  search->seeds = spec.count("seeds", 1, 1, 10'000);
  const Spec base = spec.object("learning");
  for (Spec& grid : spec.objects("grids")) {
    for (const Choices& choices : combinations(grid)) {
      search->points.push_back({choices, method_for(choices, base, grid.place())});
      if (search->consortium.balanced && search->points.back().method.budget) {
        spec.refuse("balanced", "false under noise");
      }
    }
  }
  if (search->points.empty()) spec.refuse("grids", "a list of at least one grid");

  const auto run = [search, seed = context.seed](size_t task) {
    const Consortium& all = search->consortium;
    try {
      return pack_numbers(trial_figures(all, all.sites, search->points[task / search->seeds].method,
                                        mix(seed, task % search->seeds)));
    } catch (const learn::Divergence&) {
      return pack_numbers(std::vector(figure_names(all).size(), 0.5));
    }
  };
  return {search->points.size() * search->seeds, run,
          [search](std::span<const Bytes> results) { return report_grid(*search, results); }};
}

}  // namespace varfed::research
