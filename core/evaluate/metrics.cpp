#include "evaluate/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/random.hpp"

namespace varfed::evaluate {
namespace {

constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

/// How often a row is drawn, by a random byte: Poisson with mean 1, to the nearest 1/256.
constexpr std::array<uint8_t, 256> times_drawn = [] {
  std::array<uint8_t, 256> times{};
  for (const int first : {94, 188, 235, 251, 255}) {
    for (int byte = first; byte < 256; ++byte) ++times[byte];
  }
  return times;
}();

/// One pass down the ranking, with each row counted `weight()` times.
template <class Weight>
Metrics measure_weighted(const Ranking& ranking, float threshold, Weight weight) {
  int64_t positives = 0;
  int64_t negatives = 0;
  int64_t positives_before = 0;
  int64_t negatives_before = 0;
  int64_t twice_area = 0;
  double precision_sum = 0;
  Confusion confusion;
  for (size_t row = 0; row < ranking.scores.size(); ++row) {
    const int64_t times = weight();
    positives += times * ranking.labels[row];
    negatives += times * (1 - ranking.labels[row]);
    if (!ranking.ends_tie(row)) continue;
    twice_area += (negatives - negatives_before) * (positives + positives_before);
    if (positives > positives_before) {
      precision_sum += static_cast<double>((positives - positives_before) * positives) /
                       static_cast<double>(positives + negatives);
    }
    if (ranking.scores[row] > threshold) {
      confusion.true_positives = static_cast<double>(positives);
      confusion.false_positives = static_cast<double>(negatives);
    }
    positives_before = positives;
    negatives_before = negatives;
  }
  confusion.false_negatives = static_cast<double>(positives) - confusion.true_positives;
  confusion.true_negatives = static_cast<double>(negatives) - confusion.false_positives;
  const bool both = positives > 0 && negatives > 0;
  return {.auc = static_cast<double>(twice_area) / static_cast<double>(2 * positives * negatives),
          .pr_auc = both ? precision_sum / static_cast<double>(positives) : no_figure,
          .balanced_accuracy = confusion.balanced_accuracy(),
          .sensitivity = confusion.sensitivity(),
          .specificity = confusion.specificity(),
          .mcc = both ? confusion.mcc() : no_figure,
          .ppv = confusion.ppv()};
}

}  // namespace

Ranking::Ranking(std::span<const float> row_scores, std::span<const uint8_t> row_labels) {
  std::vector<std::pair<float, uint8_t>> rows;
  rows.reserve(row_scores.size());
  for (size_t row = 0; row < row_scores.size(); ++row) {
    if (!std::isnan(row_scores[row])) rows.emplace_back(row_scores[row], row_labels[row]);
  }
  std::ranges::sort(rows, std::greater{});
  for (const auto& [score, label] : rows) {
    scores.push_back(score);
    labels.push_back(label);
    pathogenic += label;
  }
  benign = rows.size() - pathogenic;
}

double Confusion::mcc() const {
  const double margins = (true_positives + false_positives) * (true_positives + false_negatives) *
                         (true_negatives + false_positives) * (true_negatives + false_negatives);
  if (margins == 0) return 0;
  return (true_positives * true_negatives - false_positives * false_negatives) / std::sqrt(margins);
}

Metrics measure(const Ranking& ranking, float threshold) {
  return measure_weighted(ranking, threshold, [] { return 1; });
}

double roc_auc(std::span<const float> scores, std::span<const uint8_t> labels) {
  return measure(Ranking(scores, labels)).auc;
}

MetricIntervals bootstrap(const Ranking& ranking, float threshold, size_t replicates,
                          uint64_t seed) {
  Random random(seed);
  uint64_t bits = 0;
  size_t drawn = 0;
  const auto weight = [&] {
    bits = drawn++ % 8 == 0 ? random.next() : bits >> 8;
    return times_drawn[bits & 0xff];
  };
  std::vector<Metrics> samples(replicates);
  for (Metrics& sample : samples) sample = measure_weighted(ranking, threshold, weight);

  MetricIntervals intervals;
  for (const auto figure :
       {&Metrics::auc, &Metrics::pr_auc, &Metrics::balanced_accuracy, &Metrics::sensitivity,
        &Metrics::specificity, &Metrics::mcc, &Metrics::ppv}) {
    std::vector<double> values;
    for (const Metrics& sample : samples) {
      if (!std::isnan(sample.*figure)) values.push_back(sample.*figure);
    }
    std::ranges::sort(values);
    const size_t tail = values.size() / 40;
    intervals.low.*figure = values.empty() ? no_figure : values[tail];
    intervals.high.*figure = values.empty() ? no_figure : values[values.size() - 1 - tail];
  }
  return intervals;
}

Spread spread_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  double sum = 0;
  for (const double value : values) sum += value;
  const double mean = sum / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / std::max(1.0, count - 1))};
}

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
