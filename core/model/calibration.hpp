#pragma once

#include <span>

#include "dataset/dataset.hpp"
#include "model/verdict.hpp"

namespace varfed::model {

/// Held-out scores of one class as a histogram, which is all that calibration needs, so sites can
/// add theirs up. Counts are at [stratum][score bin][label]; one row adds 1 to one of them.
inline constexpr size_t score_histogram_length = dataset::stratum_count * score_bins * 2;

constexpr size_t histogram_index(dataset::Stratum stratum, size_t bin, uint8_t label) {
  return (static_cast<size_t>(stratum) * score_bins + bin) * 2 + label;
}

/// Adds each row of `data` whose score is not NaN.
void count_scores(const dataset::Dataset& data, std::span<const float> scores,
                  std::span<int64_t> histogram);

/// The same bits on every platform. `noise_deviation` is that of each count, in rows; the more
/// noise, the less it claims. The result has no tables for X. `class_ratio` is the likelihood
/// ratio of being in this class at all, which puts the ratios of several classes on one scale.
Calibration fit_calibration(std::span<const int64_t> histogram, double noise_deviation = 0,
                            double class_ratio = 1);

/// From out-of-fold scores. X's rows give X's tables, and the others the rest.
Calibration fit_calibration(const dataset::Dataset& data, std::span<const float> scores,
                            double class_ratio = 1);

}  // namespace varfed::model
