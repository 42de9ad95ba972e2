#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "evaluate/report.hpp"

namespace varfed::evaluate {
namespace {

using Json = nlohmann::ordered_json;

/// Six places keep the file small. NaN is written as null.
double rounded(double value) { return std::round(value * 1e6) / 1e6; }

/// A curve as one array for each named value.
template <class Points, class Values>
Json columns(const Points& points, std::initializer_list<const char*> names, const Values& values) {
  Json result;
  for (size_t index = 0; index < names.size(); ++index) {
    std::vector<double> column;
    for (const auto& point : points) column.push_back(rounded(values(point)[index]));
    result[names.begin()[index]] = column;
  }
  return result;
}

Json threshold_json(const Ranking& ranking) {
  return columns(
      threshold_curve(ranking),
      {"threshold", "sensitivity", "false_positive_rate", "precision", "balanced_accuracy"},
      [](const ThresholdPoint& point) {
        const Confusion& at = point.confusion;
        return std::array<double, 5>{point.threshold, at.sensitivity(), 1 - at.specificity(),
                                     at.ppv(), at.balanced_accuracy()};
      });
}

void add_curves(const Ranking& ranking, Json& json) {
  const std::vector<CautiousPoint> cautious = cautious_curve(ranking);
  json["cautious"] = nullptr;
  if (const auto point = cautious_threshold(cautious, cautious_accuracy)) {
    json["cautious"] = {{"threshold", point->threshold},
                        {"coverage", rounded(point->coverage)},
                        {"balanced_accuracy", rounded(point->confusion.balanced_accuracy())}};
  }
  json["curves"]["thresholds"] = threshold_json(ranking);
  json["curves"]["cautious"] = columns(
      cautious, {"threshold", "coverage", "balanced_accuracy"}, [](const CautiousPoint& point) {
        return std::array{point.threshold, point.coverage, point.confusion.balanced_accuracy()};
      });
  json["curves"]["calibration"] =
      columns(calibration_curve(ranking), {"mean_score", "pathogenic_share", "rows"},
              [](const CalibrationPoint& point) {
                return std::array{point.mean_score, point.pathogenic_share,
                                  static_cast<double>(point.rows)};
              });
}

void add_figures(const Figures& figures, Json& json) {
  constexpr std::pair<const char*, double Metrics::*> named[] = {
      {"auc", &Metrics::auc},
      {"pr_auc", &Metrics::pr_auc},
      {"balanced_accuracy", &Metrics::balanced_accuracy},
      {"sensitivity", &Metrics::sensitivity},
      {"specificity", &Metrics::specificity},
      {"mcc", &Metrics::mcc},
      {"ppv", &Metrics::ppv}};
  json["pathogenic"] = figures.ranking.pathogenic;
  json["benign"] = figures.ranking.benign;
  json["threshold"] = rounded(figures.threshold);
  for (const auto& [name, figure] : named) json[name] = rounded(figures.metrics.*figure);
  for (const auto& [name, figure] : named) {
    json["intervals"][name] = {rounded(figures.intervals.low.*figure),
                               rounded(figures.intervals.high.*figure)};
  }
}

Json spread_json(const Spread& spread) {
  return {{"mean", rounded(spread.mean)}, {"deviation", rounded(spread.deviation)}};
}

Json subset_json(const SubsetReport& subset) {
  Json json = {{"name", subset.name()}, {"class", subset.variant_class}, {"kind", subset.kind}};
  add_figures(subset.figures, json);
  for (const model::Call call :
       {model::Call::damaging, model::Call::uncertain, model::Call::tolerated}) {
    json["calls"]["pathogenic"][name_of(call)] = subset.calls[1][static_cast<size_t>(call)];
    json["calls"]["benign"][name_of(call)] = subset.calls[0][static_cast<size_t>(call)];
  }
  if (subset.auc_over_repeats) {
    json["repeats"] = {{"auc", spread_json(*subset.auc_over_repeats)},
                       {"balanced_accuracy", spread_json(*subset.accuracy_over_repeats)}};
  }
  if (subset.is_headline()) add_curves(subset.figures.ranking, json);
  json["compared"] = Json::array();
  for (const Comparison& tool : subset.compared) {
    Json theirs = {
        {"name", tool.name}, {"reversed", tool.reversed}, {"our_auc", rounded(tool.our_auc)}};
    add_figures(tool.figures, theirs);
    theirs["curves"]["thresholds"] = threshold_json(tool.figures.ranking);
    json["compared"].push_back(std::move(theirs));
  }
  return json;
}

}  // namespace

std::string report_json(const Report& report) {
  Json json = {{"format", 1},
               {"method", report.method},
               {"input_rows", report.input_rows},
               {"left_out", Json::object()},
               {"notes", report.notes}};
  for (const auto& [reason, rows] : report.left_out) json["left_out"][reason] = rows;
  for (const SubsetReport& subset : report.subsets) json["subsets"].push_back(subset_json(subset));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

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
