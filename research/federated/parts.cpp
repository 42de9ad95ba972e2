#include "research/federated/parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/random.hpp"
#include "evaluate/metrics.hpp"
#include "research/experiment/statistics.hpp"
#include "research/fathmm_xf/fathmm_parts.hpp"
#include "research/federated/trial.hpp"

namespace varfed::research {
namespace {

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
            return pack_numbers(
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
    return pack_numbers(figures);
  };
  return {contest->seeds, run, [contest](std::span<const Bytes> results) {
            return report_similarity(*contest, results);
          }};
}

}  // namespace

std::vector<PartKind> all_part_kinds() {
  std::vector<PartKind> kinds{{"sites", plan_comparison},        {"federated-grid", plan_grid},
                              {"sites-left-out", plan_dropouts}, {"similarity", plan_similarity},
                              {"random-splits", plan_splits},    {"noise", plan_noise_sweep}};
  std::ranges::copy(fathmm_kinds(), std::back_inserter(kinds));
  return kinds;
}

}  // namespace varfed::research
