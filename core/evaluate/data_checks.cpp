#include "evaluate/data_checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "base/random.hpp"
#include "base/strings.hpp"
#include "dataset/table_columns.hpp"
#include "evaluate/metrics.hpp"

namespace varfed::evaluate {
namespace {

/// Consequence, the best honest column, reaches about 0.97.
constexpr double suspicious_auc = 0.99;

/// Of one feature, with missing values at whichever end suits them, or where only they tell.
double auc_of_number(const dataset::Dataset& data, size_t feature) {
  const dataset::MatrixView matrix = data.matrix();
  double best = 0;
  std::vector<float> scores(data.size());
  for (const float gap :
       {std::numeric_limits<float>::lowest(), std::numeric_limits<float>::max()}) {
    bool has_gaps = false;
    for (size_t row = 0; row < data.size(); ++row) {
      const float value = matrix.row(row)[feature];
      has_gaps = has_gaps || std::isnan(value);
      scores[row] = std::isnan(value) ? gap : value;
    }
    const double auc = roc_auc(scores, data.labels);
    best = std::max({best, auc, 1 - auc});
    if (!has_gaps) break;
  }
  return best;
}

/// Of a text column's features together: each text scores its own share of pathogenic rows.
double auc_of_text(const dataset::Dataset& data, std::span<const size_t> features) {
  const dataset::MatrixView matrix = data.matrix();
  std::vector<uint64_t> keys(data.size());
  std::map<uint64_t, std::array<float, 2>> counts;
  for (size_t row = 0; row < data.size(); ++row) {
    for (const size_t feature : features) keys[row] = mix(keys[row], matrix.row(row)[feature] > 0);
    ++counts[keys[row]][data.labels[row]];
  }
  std::vector<float> scores;
  for (const uint64_t key : keys)
    scores.push_back(counts[key][1] / (counts[key][0] + counts[key][1]));
  return roc_auc(scores, data.labels);
}

}  // namespace

std::optional<std::string> reason_not_to_train(const dataset::Dataset& data) {
  const auto pathogenic = static_cast<size_t>(std::ranges::count(data.labels, 1));
  const size_t benign = data.size() - pathogenic;
  if (data.size() > 0 && (pathogenic == 0 || benign == 0)) {
    return text("all {} rows are {}: there is only one class, and training needs both labels",
                data.size(), benign == 0 ? "pathogenic" : "benign");
  }
  if (std::min(pathogenic, benign) < least_rows_of_each_label ||
      data.size() < least_training_rows) {
    return text(
        "{} pathogenic and {} benign rows are too few: training needs {} of each and {} in all",
        pathogenic, benign, least_rows_of_each_label, least_training_rows);
  }
  return std::nullopt;
}

std::vector<std::string> label_leaks(const dataset::Dataset& data) {
  std::map<std::string_view, std::vector<size_t>> features_of;
  size_t feature = 0;
  for (const features::FeatureGroup& group : data.schema.groups) {
    for (size_t index = 0; index < group.columns.size(); ++index, ++feature) {
      if (!dataset::may_come_from_table(group)) continue;
      const std::vector<std::string_view> columns = dataset::columns_behind(group, index);
      if (columns.size() == 1) features_of[columns[0]].push_back(feature);
    }
  }
  std::vector<std::string> leaks;
  for (const auto& [column, features] : features_of) {
    const double auc =
        features.size() == 1 ? auc_of_number(data, features[0]) : auc_of_text(data, features);
    if (auc < suspicious_auc) continue;
    leaks.push_back(
        text("column {} gives the label away (AUC {:.3f} by itself); unless it is known "
             "before a variant is classified, ignore it and train again",
             quote(column), auc));
  }
  return leaks;
}

}  // namespace varfed::evaluate
