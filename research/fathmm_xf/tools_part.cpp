// Held-out scores beside other tools': Tables 6 to 9, and Figures 4 to 10.
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "evaluate/report.hpp"
#include "research/fathmm_xf/fathmm_parts.hpp"

namespace varfed::research {
namespace {

constexpr const char* ours = "varfed";

std::vector<FindingsTable::Cell> row_of(const std::string& name, const evaluate::Figures& figures,
                                        double our_auc) {
  const evaluate::Metrics& metrics = figures.metrics;
  return {name,
          static_cast<double>(figures.ranking.scores.size()),
          metrics.auc,
          our_auc,
          double{figures.threshold},
          metrics.balanced_accuracy,
          metrics.sensitivity,
          metrics.specificity,
          metrics.mcc,
          metrics.ppv};
}

FindingsTable table_of(const evaluate::SubsetReport& subset) {
  FindingsTable table{subset.name(),
                      {"scores", "rows", "AUC", "varfed's AUC there", "threshold",
                       "balanced accuracy", "sensitivity", "specificity", "MCC", "PPV"},
                      {row_of(ours, subset.figures, subset.figures.metrics.auc)}};
  if (const auto point = evaluate::cautious_threshold(
          evaluate::cautious_curve(subset.figures.ranking), evaluate::cautious_accuracy)) {
    const evaluate::Confusion& sure = point->confusion;
    const auto rows = static_cast<double>(subset.figures.ranking.scores.size());
    table.rows.push_back({text("cautious, on {:.0f}%", 100 * point->coverage),
                          std::round(rows * point->coverage), std::nan(""), std::nan(""),
                          point->threshold, sure.balanced_accuracy(), sure.sensitivity(),
                          sure.specificity(), sure.mcc(), sure.ppv()});
  }
  for (const evaluate::Comparison& tool : subset.compared) {
    table.rows.push_back(
        row_of(tool.name + (tool.reversed ? " (reversed)" : ""), tool.figures, tool.our_auc));
  }
  return table;
}

void add_point(Series& series, double x, double y) {
  if (std::isnan(y)) return;
  series.x.push_back(x);
  series.y.push_back(y);
}

Plot cautious_plot(const evaluate::Ranking& ranking) {
  Plot plot{Plot::Kind::lines,
            "Cautious classification",
            "threshold",
            "",
            {{"balanced accuracy"}, {"coverage"}}};
  for (const evaluate::CautiousPoint& point : evaluate::cautious_curve(ranking)) {
    add_point(plot.series[0], point.threshold, point.confusion.balanced_accuracy());
    add_point(plot.series[1], point.threshold, point.coverage);
  }
  return plot;
}

/// Adds the scores' line to the first plot, the ROC, and a plot of their own by threshold.
void add_curves(const std::string& name, const evaluate::Ranking& ranking,
                std::vector<Plot>& plots) {
  Series& roc = plots.front().series.emplace_back(name);
  Plot plot{Plot::Kind::lines,
            "By threshold: " + name,
            "threshold",
            "",
            {{"balanced accuracy"}, {"false-positive rate"}}};
  for (const auto& [threshold, confusion] : evaluate::threshold_curve(ranking, 100)) {
    add_point(roc, 1 - confusion.specificity(), confusion.sensitivity());
    add_point(plot.series[0], threshold, confusion.balanced_accuracy());
    add_point(plot.series[1], threshold, 1 - confusion.specificity());
  }
  plots.push_back(std::move(plot));
}

Section section_of(const evaluate::Report& report, const std::string& described) {
  Section section{
      "Beside other tools",
      described +
          " A tool whose scores are not probabilities gets its best threshold on these rows."};
  const evaluate::SubsetReport& whole = report.subsets.front();
  section.plots = {{Plot::Kind::lines, "ROC, each on the rows that it scores",
                    "false-positive rate", "sensitivity"},
                   cautious_plot(whole.figures.ranking)};
  add_curves(ours, whole.figures.ranking, section.plots);
  for (const evaluate::Comparison& tool : whole.compared)
    add_curves(tool.name, tool.figures.ranking, section.plots);
  for (const evaluate::SubsetReport& subset : report.subsets) {
    if (subset.is_headline()) section.tables.push_back(table_of(subset));
  }
  return section;
}

/// One classifier of all rows, on those of the entry "test" that it was not trained on.
ExperimentPart plan_unseen(Spec& spec, const PartContext& context, const PartSetUp& set_up) {
  const auto training = std::make_shared<const dataset::Dataset>(
      dataset::take_groups(*set_up.data, set_up.base.groups));
  const std::string name = spec.word("test");
  const dataset::Labelled& all =
      context.data(name, {{training->variant_class, set_up.data->schema}});
  std::unordered_set<uint64_t> seen;
  for (const dataset::RowInfo& info : training->info) seen.insert(info.identity);
  const dataset::Dataset given = dataset::take_groups(all.datasets.at(0), set_up.base.groups);
  const auto is_new = [&](uint32_t row) { return !seen.contains(given.info[row].identity); };
  const auto test = std::make_shared<const dataset::Labelled>(
      dataset::Labelled{{dataset::rows_where(given, is_new)}, all.rows, all.compared});
  if (test->datasets[0].size() == 0) spec.refuse("test", "data with rows that were not trained on");

  const auto run = [training, test, options = set_up.base.training](size_t /*task*/) {
    std::vector<uint32_t> rows(training->size());
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<float> scores(test->datasets[0].size());
    evaluate::train_on_rows(*training, rows, options, options.seed)
        ->predict(test->datasets[0].matrix(), scores);
    return pack_items(scores);
  };
  const std::string described =
      text("Trained on {} of {} rows, and tested on the {} rows of {} that are not among those.",
           set_up.base.training.balanced == 0 ? "all" : "a balanced set", training->size(),
           test->datasets[0].size(), quote(name));
  return {1, run, [test, described](std::span<const Bytes> results) {
            const evaluate::Evaluation scored{.datasets = {{unpack_items<float>(results[0])}}};
            return section_of(evaluate::make_report(*test, scored, run_in_order, 0), described);
          }};
}

}  // namespace

ExperimentPart plan_tools(Spec& spec, const PartContext& context) {
  const PartSetUp set_up(spec, context);
  if (set_up.base.training.repeats != 1) spec.refuse("repeats", "1, since curves are of one run");
  if (spec.has("test")) return plan_unseen(spec, context, set_up);
  const auto rows = std::make_shared<const dataset::Labelled>(
      dataset::Labelled{{dataset::take_groups(*set_up.data, set_up.base.groups)},
                        set_up.labelled->rows,
                        set_up.labelled->compared});
  const auto training =
      std::make_shared<const evaluate::ModelTraining>(rows->datasets, set_up.base.training);
  return {training->task_count(),
          [rows, training](size_t task) { return training->run_task(task); },
          [=](std::span<const Bytes> results) {
            return section_of(
                evaluate::make_report(*rows, training->finish(results).held_out, run_in_order, 0),
                set_up.described());
          }};
}

}  // namespace varfed::research
