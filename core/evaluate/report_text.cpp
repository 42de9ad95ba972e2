#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "evaluate/report.hpp"

namespace varfed::evaluate {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// The first column to the left and the others to the right. Nothing if there is only a header.
std::string aligned(const Rows& rows) {
  if (rows.size() < 2) return "";
  std::vector<size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (size_t cell = 0; cell < row.size(); ++cell)
      widths[cell] = std::max(widths[cell], row[cell].size());
  }
  std::string table = "\n";
  for (const auto& row : rows) {
    table += text("{:<{}}", row[0], widths[0]);
    for (size_t cell = 1; cell < row.size(); ++cell)
      table += text("  {:>{}}", row[cell], widths[cell]);
    table += '\n';
  }
  return table;
}

std::string figure(double value) { return std::isnan(value) ? "." : text("{:.3f}", value); }

std::vector<std::string> figure_cells(std::string name, const Figures& figures) {
  const Metrics& metrics = figures.metrics;
  const std::string interval =
      text("{}-{}", figure(figures.intervals.low.auc), figure(figures.intervals.high.auc));
  return {std::move(name),
          std::to_string(figures.ranking.pathogenic),
          std::to_string(figures.ranking.benign),
          std::isnan(metrics.auc) ? "." : text("{:.4f}", metrics.auc),
          std::isnan(figures.intervals.low.auc) ? "." : interval,
          figure(metrics.pr_auc),
          figure(metrics.balanced_accuracy),
          figure(metrics.sensitivity),
          figure(metrics.specificity),
          figure(metrics.mcc),
          figure(metrics.ppv)};
}

std::vector<std::string> figure_header(std::string title) {
  return {std::move(title), "pathogenic", "benign", "AUC", "95%", "PR AUC",
          "bal. acc.",      "sens.",      "spec.",  "MCC", "PPV"};
}

std::vector<std::string> call_cells(const SubsetReport& subset) {
  std::vector<std::string> cells = {subset.name()};
  for (const size_t label : {1, 0}) {
    const size_t rows =
        label == 1 ? subset.figures.ranking.pathogenic : subset.figures.ranking.benign;
    for (const model::Call call :
         {model::Call::damaging, model::Call::uncertain, model::Call::tolerated}) {
      const auto called = static_cast<double>(subset.calls[label][static_cast<size_t>(call)]);
      cells.push_back(figure(called / static_cast<double>(rows)));
    }
  }
  return cells;
}

std::string spread_text(const Spread& spread) {
  return text("{} +- {}", figure(spread.mean), figure(spread.deviation));
}

}  // namespace

std::string report_text(const Report& report) {
  Rows figures = {figure_header("Scores above 0.5")};
  Rows calls = {{"Calls", "pathogenic: damaging", "uncertain", "tolerated", "benign: damaging",
                 "uncertain", "tolerated"}};
  Rows cautious = {{"Cautious", "threshold", "coverage", "bal. acc."}};
  Rows repeats = {{"Over repeats", "AUC", "bal. acc."}};
  Rows compared = {figure_header("Other tools")};
  compared[0].insert(compared[0].end(), {"threshold", "our AUC"});
  for (const SubsetReport& subset : report.subsets) {
    figures.push_back(figure_cells(subset.name(), subset.figures));
    calls.push_back(call_cells(subset));
    if (!subset.is_headline()) continue;
    if (const auto point =
            cautious_threshold(cautious_curve(subset.figures.ranking), cautious_accuracy)) {
      cautious.push_back({subset.name(), figure(point->threshold), figure(point->coverage),
                          figure(point->confusion.balanced_accuracy())});
    }
    if (subset.auc_over_repeats) {
      repeats.push_back({subset.name(), spread_text(*subset.auc_over_repeats),
                         spread_text(*subset.accuracy_over_repeats)});
    }
    for (const Comparison& tool : subset.compared) {
      compared.push_back(figure_cells(
          text("{}: {}{}", subset.name(), tool.name, tool.reversed ? " (reversed)" : ""),
          tool.figures));
      compared.back().insert(compared.back().end(),
                             {figure(tool.figures.threshold), text("{:.4f}", tool.our_auc)});
    }
  }
  return text("Method: {}\n{}{}{}{}{}", report.method, aligned(figures), aligned(calls),
              aligned(cautious), aligned(repeats), aligned(compared));
}

}  // namespace varfed::evaluate
