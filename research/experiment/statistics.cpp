#include "research/experiment/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace varfed::research {
namespace {

std::vector<double> without_nans(std::span<const double> values) {
  std::vector<double> kept;
  std::ranges::copy_if(values, std::back_inserter(kept), [](double x) { return !std::isnan(x); });
  return kept;
}

/// Each value's rank less the mean rank. Ties share theirs.
std::vector<double> centred_ranks(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  ranks.reserve(values.size());
  for (const double value : values) {
    const auto tied = std::ranges::equal_range(sorted, value);
    ranks.push_back(((tied.begin() - sorted.begin()) - (sorted.end() - tied.end())) / 2.0);
  }
  return ranks;
}

double dot(const std::vector<double>& one, const std::vector<double>& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

}  // namespace

double quantile(std::span<const double> values, double share) {
  std::vector<double> sorted = without_nans(values);
  if (sorted.empty()) return NAN;
  std::ranges::sort(sorted);
  const double place = share * (sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - below);
}

double rank_sum_p(std::span<const double> one, std::span<const double> other) {
  std::vector<double> all = without_nans(one);
  const size_t first = all.size();
  std::ranges::copy(without_nans(other), std::back_inserter(all));
  if (first < 2 || all.size() - first < 2) return NAN;
  const std::vector<double> ranks = centred_ranks(all);
  const double count = all.size();
  const double variance = first * (count - first) * dot(ranks, ranks) / (count * (count - 1));
  const double excess = std::abs(std::accumulate(ranks.begin(), ranks.begin() + first, 0.0)) - 0.5;
  return excess <= 0 ? 1 : std::erfc(excess / std::sqrt(2 * variance));
}

double rank_correlation(std::span<const float> one, std::span<const float> other) {
  const std::vector<double> first = centred_ranks({one.begin(), one.end()});
  const std::vector<double> second = centred_ranks({other.begin(), other.end()});
  return dot(first, second) / std::sqrt(dot(first, first) * dot(second, second));
}

}  // namespace varfed::research
