#pragma once

#include <array>
#include <span>

#include "model/verdict.hpp"

// Local likelihood ratios, after Pejaver et al. 2022 (Am J Hum Genet 109:2163).
namespace varfed::model {

/// Labelled rows in a range of scores. Noise can make a sum negative; it is then 0.
struct LabelCounts {
  double pathogenic = 0;
  double benign = 0;
  double noise = 0;  ///< the deviation of each of the two

  double rows() const { return pathogenic + benign; }
  bool operator==(const LabelCounts&) const = default;
};

/// One stratum's part of a score histogram.
class StratumCounts {
 public:
  /// `counts` is [score bin][label].
  StratumCounts(std::span<const int64_t> counts, double noise_deviation);

  /// Of the bins from `first` up to but not including `last`.
  LabelCounts between(size_t first, size_t last) const;
  LabelCounts total() const { return between(0, score_bins); }
  /// The narrowest window centred on `bin` that holds 100 rows and 3% of a population, for which
  /// the two labels stand in, mixed by the paper's prior. Noise widens it.
  LabelCounts around(size_t bin) const;

 private:
  std::array<std::array<double, 2>, score_bins + 1> below_{};
  double noise_deviation_;
};

/// The window's share of pathogenic rows over its share of benign ones, drawn towards 1 by two
/// rows in the total's proportions.
double likelihood_ratio(const LabelCounts& window, const LabelCounts& total);

/// The strongest level that the ratio's one-sided 95% bootstrap bound reaches.
Evidence evidence_in(const LabelCounts& window, const LabelCounts& total);

/// Supporting, moderate, strong and very strong, for a prior of 0.0441.
inline constexpr std::array<double, 4> evidence_ratios = {2.406, 5.79, 33.5, 1124};

}  // namespace varfed::model
