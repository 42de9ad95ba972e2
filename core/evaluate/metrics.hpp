#pragma once

#include <cstdint>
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

}  // namespace varfed::evaluate
