#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Labels are 1 for pathogenic and 0 for benign. Rows whose score is NaN are passed over, and a
// figure that the rows cannot give is NaN.
namespace varfed::evaluate {

/// Rows by falling score: sorted once, for every figure and curve.
struct Ranking {
  Ranking() = default;
  Ranking(std::span<const float> row_scores, std::span<const uint8_t> row_labels);

  std::vector<float> scores;
  std::vector<uint8_t> labels;
  size_t pathogenic = 0;
  size_t benign = 0;

  /// Whether the next row, if there is one, has a lower score.
  bool ends_tie(size_t row) const {
    return row + 1 == scores.size() || scores[row + 1] != scores[row];
  }
};

struct Confusion {
  double true_positives = 0;
  double false_positives = 0;
  double true_negatives = 0;
  double false_negatives = 0;

  double sensitivity() const { return true_positives / (true_positives + false_negatives); }
  double specificity() const { return true_negatives / (true_negatives + false_positives); }
  double balanced_accuracy() const { return (sensitivity() + specificity()) / 2; }
  double ppv() const { return true_positives / (true_positives + false_positives); }
  double mcc() const;
};

/// As in FATHMM-XF, a score above the threshold is a positive.
inline constexpr float usual_threshold = 0.5F;

struct Metrics {
  double auc = 0;     ///< under the ROC curve
  double pr_auc = 0;  ///< average precision: under the precision-recall curve, in steps
  double balanced_accuracy = 0;
  double sensitivity = 0;
  double specificity = 0;
  double mcc = 0;
  double ppv = 0;
};

Metrics measure(const Ranking& ranking, float threshold = usual_threshold);
double roc_auc(std::span<const float> scores, std::span<const uint8_t> labels);

/// The 2.5th and 97.5th percentiles of each figure over a bootstrap of the rows.
struct MetricIntervals {
  Metrics low;
  Metrics high;
};
MetricIntervals bootstrap(const Ranking& ranking, float threshold, size_t replicates,
                          uint64_t seed);

struct Spread {
  double mean = 0;
  double deviation = 0;  ///< the sample's; 0 for one value
};
Spread spread_of(std::span<const double> values);

/// Rows that score above `threshold` are positives.
struct ThresholdPoint {
  float threshold = 0;
  Confusion confusion;
};

/// The points of the ROC, precision-recall and threshold curves, from the strictest threshold
/// down: one for each distinct score, thinned to about `most_points`.
std::vector<ThresholdPoint> threshold_curve(const Ranking& ranking, size_t most_points = 200);

/// The threshold with the best balanced accuracy on these very rows, which flatters it.
float best_threshold(const Ranking& ranking);

/// Cautious classification: only scores of at least `threshold`, or at most 1 - `threshold`, count.
struct CautiousPoint {
  double threshold = 0.5;
  double coverage = 1;
  Confusion confusion;
};

/// Thresholds from 0.5 to 0.99 in steps of 0.01, then to 0.999 in steps of 0.001.
std::vector<CautiousPoint> cautious_curve(const Ranking& ranking);

/// The point of widest coverage whose balanced accuracy is at least `accuracy`, over 20 or more
/// rows of each label.
std::optional<CautiousPoint> cautious_threshold(std::span<const CautiousPoint> curve,
                                                double accuracy);

struct CalibrationPoint {
  double mean_score = 0;
  double pathogenic_share = 0;
  size_t rows = 0;
};

/// For each tenth of the range of scores that has rows.
std::vector<CalibrationPoint> calibration_curve(const Ranking& ranking);

}  // namespace varfed::evaluate
