#pragma once

#include <optional>
#include <vector>

#include "evaluate/metrics.hpp"

namespace varfed::evaluate {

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
