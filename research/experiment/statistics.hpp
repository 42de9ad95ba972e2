#pragma once

#include <span>
#include <vector>

// Each passes over NaNs, and gives NaN if too few values are left.
namespace varfed::research {

/// Between the two nearest values, as NumPy and R do it.
double quantile(std::span<const double> values, double share);
inline double median(std::span<const double> values) { return quantile(values, 0.5); }

/// Wilcoxon's two-sided rank-sum test, by the normal approximation with corrections for ties and
/// continuity.
double rank_sum_p(std::span<const double> one, std::span<const double> other);

/// Spearman's, of two lists of one length without NaNs.
double rank_correlation(std::span<const float> one, std::span<const float> other);

}  // namespace varfed::research
