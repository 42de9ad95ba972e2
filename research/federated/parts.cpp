#include "research/federated/parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "evaluate/metrics.hpp"
#include "learn/network/network_learners.hpp"
#include "research/fathmm_xf/fathmm_parts.hpp"
#include "research/federated/consortium.hpp"
#include "research/framework/findings.hpp"
#include "research/framework/spec.hpp"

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
      return pack_items<double>(trial_figures(all, all.sites,
                                              search->points[task / search->seeds].method,
                                              mix(seed, task % search->seeds)));
    } catch (const learn::Divergence&) {
      return pack_items<double>(std::vector(figure_names(all).size(), 0.5));
    }
  };
  return {search->points.size() * search->seeds, run,
          [search](std::span<const Bytes> results) { return report_grid(*search, results); }};
}

using Cells = std::vector<FindingsTable::Cell>;
using Sites = std::vector<NamedRows>;

/// Some sites and a way to train on them, tried once for each seed.
struct Contender {
  std::string name;
  Method method;
  std::function<Sites(const Consortium&)> sites = &Consortium::sites;
  size_t reference = 0;  ///< the contender that it is tested against
};

struct Contest {
  Consortium consortium;
  size_t seeds;
  uint64_t seed;
  std::vector<Contender> contenders;

  Contest(Spec& spec, const PartContext& context, size_t usual_seeds)
      : consortium(read_consortium(spec, context)),
        seeds(spec.count("seeds", usual_seeds, 1, 10'000)),
        seed(context.seed) {}

  std::vector<double> sample(std::span<const Bytes> results, size_t contender,
                             size_t figure) const {
    return sample_of(results.subspan(contender * seeds, seeds), figure);
  }
  std::string describe(std::string_view opening) const {
    return text("{} Each is trained with {} seeds. {}", opening, seeds, consortium.describe());
  }
};

using Reporter = std::function<Section(const Contest&, std::span<const Bytes>)>;

ExperimentPart part_of(Contest planned, Reporter reporter) {
  const auto contest = std::make_shared<const Contest>(std::move(planned));
  return {contest->contenders.size() * contest->seeds,
          [contest](size_t task) {
            const Contender& contender = contest->contenders[task / contest->seeds];
            return pack_items<double>(
                trial_figures(contest->consortium, contender.sites(contest->consortium),
                              contender.method, mix(contest->seed, task % contest->seeds)));
          },
          [contest, report = std::move(reporter)](std::span<const Bytes> results) {
            return report(*contest, results);
          }};
}

/// Box plots, and a table of medians with each contender tested against its reference.
Section boxes(const Contest& contest, std::span<const Bytes> results, std::string title,
              std::string_view opening, std::string_view against) {
  Section section{std::move(title), contest.describe(opening)};
  FindingsTable table{text("Median AUC, and Wilcoxon's rank-sum p against {}", against), {"model"}};
  for (const Contender& contender : contest.contenders) table.rows.push_back({contender.name});
  const std::vector<std::string> figures = figure_names(contest.consortium);
  for (size_t figure = 0; figure < figures.size(); ++figure) {
    Plot plot{Plot::Kind::boxes, figures[figure], "AUC"};
    table.header.insert(table.header.end(), {figures[figure], "p"});
    for (size_t index = 0; index < contest.contenders.size(); ++index) {
      const Contender& contender = contest.contenders[index];
      const std::vector<double> sample = contest.sample(results, index, figure);
      table.rows[index].emplace_back(median(sample));
      table.rows[index].emplace_back(
          index == contender.reference
              ? NAN
              : rank_sum_p(sample, contest.sample(results, contender.reference, figure)));
      plot.series.push_back({contender.name, sample});
    }
    plot.mark = median(plot.series.front().x);
    plot.mark_label = plot.series.front().name;
    section.plots.push_back(std::move(plot));
  }
  section.tables.push_back(std::move(table));
  return section;
}

void add_each_site_alone(Contest& contest, const Method& alone) {
  if (contest.consortium.rival) {
    contest.contenders.push_back({contest.consortium.rival->name + " alone (largest)", alone,
                                  [](const Consortium& all) { return Sites{*all.rival}; }});
  }
  for (size_t site = 0; site < contest.consortium.sites.size(); ++site) {
    contest.contenders.push_back(
        {contest.consortium.sites[site].name + " alone", alone,
         [site](const Consortium& all) { return Sites{all.sites[site]}; }});
  }
}

ExperimentPart plan_comparison(Spec& spec, const PartContext& context) {
  Contest planned(spec, context, 30);
  const Method pooled = pooled_method(spec);
  planned.contenders = {{"federated", federated_method(spec.object("learning"))},
                        {"pooled", pooled}};
  add_each_site_alone(planned, pooled);
  return part_of(std::move(planned), [](const Contest& contest, std::span<const Bytes> results) {
    return boxes(contest, results, "Alone, pooled and federated",
                 "The sites' federated model, without noise, beside one trained on their pooled "
                 "rows and each site's own.",
                 "the federated model");
  });
}

ExperimentPart plan_dropouts(Spec& spec, const PartContext& context) {
  Contest planned(spec, context, 30);
  for (const auto& [name, method] :
       {std::pair("federated", federated_method(spec.object("learning"))),
        std::pair("pooled", pooled_method(spec))}) {
    const size_t whole = planned.contenders.size();
    planned.contenders.push_back({name, method, &Consortium::sites, whole});
    for (size_t site = 0; site < planned.consortium.sites.size(); ++site) {
      const auto others = [site](const Consortium& all) {
        Sites rest = all.sites;
        rest.erase(rest.begin() + site);
        return rest;
      };
      planned.contenders.push_back(
          {text("{} − {}", name, planned.consortium.sites[site].name), method, others, whole});
    }
  }
  return part_of(std::move(planned), [](const Contest& contest, std::span<const Bytes> results) {
    return boxes(contest, results, "Each site left out in turn",
                 "The federated and pooled models of all sites, and of all but one.",
                 "the same kind of model of all sites");
  });
}

Section report_splits(const Contest& contest, std::span<const Bytes> results) {
  Section section{
      "Random splits against the real one",
      contest.describe(text("The federated model of the real sites, and of the same rows "
                            "dealt at random {} times to sites of the same sizes.",
                            contest.contenders.size() - 1))};
  FindingsTable table{"Median AUC over the seeds",
                      {"test set", "real sites", "first quartile of splits", "median",
                       "third quartile", "splits that beat the real one"}};
  const std::vector<std::string> figures = figure_names(contest.consortium);
  for (size_t figure = 0; figure < figures.size(); ++figure) {
    const double real = median(contest.sample(results, 0, figure));
    std::vector<double> splits;
    for (size_t split = 1; split < contest.contenders.size(); ++split) {
      splits.push_back(median(contest.sample(results, split, figure)));
    }
    const double better = std::ranges::count_if(splits, [&](double auc) { return auc > real; });
    table.rows.push_back({figures[figure], real, quantile(splits, 0.25), median(splits),
                          quantile(splits, 0.75), better});
    section.plots.push_back({Plot::Kind::histogram,
                             figures[figure],
                             "median AUC",
                             "splits",
                             {{"random splits", splits}},
                             real,
                             "real sites"});
  }
  section.tables.push_back(std::move(table));
  return section;
}

ExperimentPart plan_splits(Spec& spec, const PartContext& context) {
  Contest planned(spec, context, 3);
  const Method federated = federated_method(spec.object("learning"));
  planned.contenders.push_back({"real sites", federated});
  for (size_t split = spec.count("splits", 100, 1, 10'000); split > 0; --split) {
    const uint64_t seed = mix(hash_text("split", context.seed), split);
    planned.contenders.push_back(
        {"", federated, [seed](const Consortium& all) { return deal_again(all.sites, seed); }});
  }
  return part_of(std::move(planned), report_splits);
}

ExperimentPart plan_noise_sweep(Spec& spec, const PartContext& context) {
  Contest planned(spec, context, 5);
  if (planned.consortium.balanced) {
    spec.refuse("balanced",
                "false under noise, where one record must not change how the others "
                "are used; weigh the labels with the learner's pathogenic_weight");
  }
  std::vector<double> epsilons = spec.numbers("epsilons", 0.01, 1000);
  if (epsilons.empty()) epsilons = {0.5, 1, 3, 10};
  std::ranges::sort(epsilons);
  planned.contenders.push_back({"no noise", federated_method(spec.object("learning"))});
  for (const double epsilon : epsilons) {
    Spec noised = spec.object("noised");
    noised.inherit(
        parse_spec(text(R"({{"learner": "{}"}})", pooled_method(spec).recipe.learner), ""));
    planned.contenders.push_back(
        {text("ε = {}", epsilon), federated_method(noised, privacy::Budget{epsilon})});
  }
  add_each_site_alone(planned, pooled_method(spec));
  return part_of(
      std::move(planned), [epsilons](const Contest& contest, std::span<const Bytes> results) {
        Section section =
            boxes(contest, results, "Accuracy against ε",
                  "The federated model with noise sized as in a real study (δ = 0.000001, "
                  "one colluder), beside each site's own without noise.",
                  "no noise");
        for (Plot& plot : section.plots) {
          Series noised{"federated, with noise", epsilons};
          Series best{"the best site alone", epsilons, std::vector<double>(epsilons.size())};
          for (size_t index = 1; index < plot.series.size(); ++index) {
            const double auc = median(plot.series[index].x);
            if (index <= epsilons.size()) noised.y.push_back(auc);
            if (index > epsilons.size() && auc > best.y[0]) std::ranges::fill(best.y, auc);
          }
          plot = {Plot::Kind::lines, plot.title, "ε",        "median AUC",
                  {noised, best},    plot.mark,  "no noise", true};
        }
        return section;
      });
}

double same_calls(std::span<const float> one, std::span<const float> other) {
  double same = 0;
  for (size_t row = 0; row < one.size(); ++row) {
    same +=
        (one[row] > evaluate::usual_threshold) == (other[row] > evaluate::usual_threshold) ? 1 : 0;
  }
  return same / one.size();
}

Section report_similarity(const Contest& contest, std::span<const Bytes> results) {
  Section section{"How alike the pooled and federated models are",
                  contest.describe("Their scores are compared row by row. Two pooled models with "
                                   "different seeds show how alike two models can be.")};
  FindingsTable table{"Medians",
                      {"test set", "pair", "Spearman's correlation", "same call at 0.5"}};
  size_t figure = 0;
  for (const NamedRows& test : contest.consortium.tests) {
    Plot plot{Plot::Kind::boxes, test.name, "Spearman's correlation of the scores"};
    for (const char* pair : {"pooled and federated", "pooled and pooled"}) {
      plot.series.push_back({pair, sample_of(results, figure++)});
      table.rows.push_back(Cells{test.name, pair, median(plot.series.back().x),
                                 median(sample_of(results, figure++))});
    }
    section.plots.push_back(std::move(plot));
  }
  section.tables.push_back(std::move(table));
  return section;
}

ExperimentPart plan_similarity(Spec& spec, const PartContext& context) {
  const auto contest = std::make_shared<const Contest>(spec, context, 30);
  const auto run = [contest, federated = federated_method(spec.object("learning")),
                    pooled = pooled_method(spec)](size_t task) {
    const auto scores = [&](const Method& method, size_t model) {
      const Consortium& all = contest->consortium;
      return score_tests(all, all.sites, method, mix(contest->seed, 3 * task + model));
    };
    const auto base = scores(pooled, 0);
    const std::array others = {scores(federated, 1), scores(pooled, 2)};
    std::vector<double> figures;
    for (size_t test = 0; test < base.size(); ++test) {
      for (const auto& other : others) {
        figures.push_back(rank_correlation(base[test], other[test]));
        figures.push_back(same_calls(base[test], other[test]));
      }
    }
    return pack_items<double>(figures);
  };
  return {contest->seeds, run, [contest](std::span<const Bytes> results) {
            return report_similarity(*contest, results);
          }};
}

}  // namespace

std::vector<PartKind> all_part_kinds() {
  std::vector<PartKind> kinds{{"sites", plan_comparison},        {"federated-grid", plan_grid},
                              {"sites-left-out", plan_dropouts}, {"similarity", plan_similarity},
                              {"random-splits", plan_splits},    {"noise", plan_noise_sweep},
                              {"study", plan_study_gain}};
  std::ranges::copy(fathmm_kinds(), std::back_inserter(kinds));
  return kinds;
}

}  // namespace varfed::research
