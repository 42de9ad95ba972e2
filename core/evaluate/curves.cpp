#include "evaluate/curves.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace varfed::evaluate {

std::vector<ThresholdPoint> threshold_curve(const Ranking& ranking, size_t most_points) {
  if (ranking.scores.empty()) return {};
  const auto pathogenic = static_cast<double>(ranking.pathogenic);
  const auto benign = static_cast<double>(ranking.benign);
  Confusion confusion{.true_negatives = benign, .false_negatives = pathogenic};
  std::vector<ThresholdPoint> curve = {{ranking.scores.front(), confusion}};
  // Points are evenly spaced along the ROC curve, whose length is 2 when walked by its axes.
  double walked = 0;
  for (size_t row = 0; row < ranking.scores.size(); ++row) {
    const bool positive = ranking.labels[row] == 1;
    ++(positive ? confusion.true_positives : confusion.false_positives);
    --(positive ? confusion.false_negatives : confusion.true_negatives);
    walked += 1 / (positive ? pathogenic : benign);
    if (row + 1 == ranking.scores.size()) {
      const float lowest = std::numeric_limits<float>::lowest();
      curve.push_back({std::nextafter(ranking.scores[row], lowest), confusion});
    } else if (ranking.ends_tie(row) && walked * static_cast<double>(most_points) >= 2) {
      curve.push_back({ranking.scores[row + 1], confusion});
      walked = 0;
    }
  }
  return curve;
}

float best_threshold(const Ranking& ranking) {
  if (ranking.pathogenic == 0 || ranking.benign == 0) return usual_threshold;
  const auto accuracy = [](const ThresholdPoint& point) {
    return point.confusion.balanced_accuracy();
  };
  return std::ranges::max(threshold_curve(ranking, 4 * ranking.scores.size()), {}, accuracy)
      .threshold;
}

std::vector<CautiousPoint> cautious_curve(const Ranking& ranking) {
  std::vector<double> pathogenic_before = {0};
  for (const uint8_t label : ranking.labels) {
    pathogenic_before.push_back(pathogenic_before.back() + label);
  }
  const auto rows_while = [&](const auto& holds) {
    return static_cast<size_t>(std::ranges::partition_point(ranking.scores, holds) -
                               ranking.scores.begin());
  };
  const size_t rows = ranking.scores.size();
  std::vector<CautiousPoint> curve;
  for (int step = 500; step < 1000; step += step < 990 ? 10 : 1) {
    const auto high = static_cast<float>(step / 1000.0);
    const auto low = static_cast<float>((1000 - step) / 1000.0);
    const size_t top = rows_while([&](float score) { return score >= high && score > low; });
    const size_t bottom = rows_while([&](float score) { return score > low; });
    const double missed = pathogenic_before[rows] - pathogenic_before[bottom];
    curve.push_back(
        {.threshold = step / 1000.0,
         .coverage = static_cast<double>(top + rows - bottom) / static_cast<double>(rows),
         .confusion = {.true_positives = pathogenic_before[top],
                       .false_positives = static_cast<double>(top) - pathogenic_before[top],
                       .true_negatives = static_cast<double>(rows - bottom) - missed,
                       .false_negatives = missed}});
  }
  return curve;
}

std::optional<CautiousPoint> cautious_threshold(std::span<const CautiousPoint> curve,
                                                double accuracy) {
  for (const CautiousPoint& point : curve) {
    const Confusion& sure = point.confusion;
    const double rarer = std::min(sure.true_positives + sure.false_negatives,
                                  sure.true_negatives + sure.false_positives);
    if (rarer >= 20 && sure.balanced_accuracy() >= accuracy) return point;
  }
  return std::nullopt;
}

std::vector<CalibrationPoint> calibration_curve(const Ranking& ranking) {
  std::array<CalibrationPoint, 10> sums{};
  for (size_t row = 0; row < ranking.scores.size(); ++row) {
    const float score = ranking.scores[row];
    CalibrationPoint& sum = sums[static_cast<size_t>(std::clamp(score * 10, 0.0F, 9.0F))];
    sum.mean_score += score;
    sum.pathogenic_share += ranking.labels[row];
    ++sum.rows;
  }
  std::vector<CalibrationPoint> curve;
  for (const CalibrationPoint& sum : sums) {
    const auto rows = static_cast<double>(sum.rows);
    if (sum.rows > 0)
      curve.push_back({sum.mean_score / rows, sum.pathogenic_share / rows, sum.rows});
  }
  return curve;
}

}  // namespace varfed::evaluate
