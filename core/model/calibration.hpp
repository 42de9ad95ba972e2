#pragma once

#include <optional>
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

/// How much commoner a kind is among ClinVar's pathogenic variants than among its benign ones.
/// These are fixed, so that ratios are on one scale whatever a model was trained on. Deletions have
/// none.
std::optional<double> kind_ratio(dataset::Stratum stratum);

/// Adds each row of `data` whose score is not NaN.
void count_scores(const dataset::Dataset& data, std::span<const float> scores,
                  std::span<int64_t> histogram);

/// The same bits on every platform. `noise_deviation` is that of each count, in rows; the more
/// noise, the less it claims. The result has no tables for X.
Calibration fit_calibration(std::span<const int64_t> histogram, double noise_deviation = 0);

/// From out-of-fold scores. X's rows give X's tables, and the others the rest. Where `typical` has
/// a number for only some rows, those are like the variants that the model will meet, and each kind
/// that has enough of them is calibrated on them alone.
Calibration fit_calibration(const dataset::Dataset& data, std::span<const float> scores,
                            std::span<const float> typical = {});

}  // namespace varfed::model
