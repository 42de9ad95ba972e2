#include "learn/trees/public_bins.hpp"

#include <algorithm>
#include <numeric>

namespace varfed::learn::trees {
namespace {

constexpr size_t bins_in_range = 32;

ColumnBins with_edges(std::vector<float> edges) {
  const size_t count = edges.size();
  return {.edges = std::move(edges), .share_below = std::vector<uint8_t>(count)};
}

/// For a column without a public range: two bins for each doubling, from -1,536 to 1.6 billion.
ColumnBins doubling_bins() {
  std::vector<float> edges = {any_value};
  for (int power = 10; power >= -4; --power)
    edges.insert(edges.end(), {std::ldexp(-1.5F, power), std::ldexp(-1.0F, power)});
  for (int power = -8; power <= 30; ++power)
    edges.insert(edges.end(), {std::ldexp(1.0F, power), std::ldexp(1.5F, power)});
  return with_edges(std::move(edges));
}

}  // namespace

ColumnBins even_bins(const features::Column& column, size_t count) {
  const double range = double{column.high} - column.low;
  if (!(range > 0 && std::isfinite(range))) return doubling_bins();
  std::vector<float> edges(count, any_value);
  for (size_t edge = 1; edge < count; ++edge)
    edges[edge] = static_cast<float>(column.low + range * edge / count);
  return with_edges(std::move(edges));
}

size_t bin_of(const ColumnBins& bins, float value) {
  if (std::isnan(value)) return 0;
  return static_cast<size_t>(std::ranges::upper_bound(bins.edges, value) - bins.edges.begin());
}

PublicBins::PublicBins(const dataset::Dataset& data) : data_{.rows = data.size()} {
  const dataset::MatrixView matrix = data.matrix();
  data_.bins.reserve(data.values.size());
  for (const features::FeatureGroup& group : data.schema.groups) {
    for (const features::Column& column : group.columns) {
      const size_t index = data_.columns.size();
      const ColumnBins& bins = data_.columns.emplace_back(even_bins(column, bins_in_range));
      for (size_t row = 0; row < matrix.rows; ++row)
        data_.bins.push_back(static_cast<uint8_t>(bin_of(bins, matrix.row(row)[index])));
      group_sizes_.push_back(group.columns.size());
      first_cell_.push_back(first_cell_.back() + bins.edges.size() + 1);
    }
  }
}

void PublicBins::learn(std::span<const int64_t> counts, double deviation) {
  for (uint32_t column = 0; column < data_.columns.size(); ++column) {
    ColumnBins& bins = data_.columns[column];
    std::vector<double> up_to;  // the count in each bin and those below, where it stands out
    for (size_t cell = first_cell_[column]; cell < first_cell_[column + 1]; ++cell) {
      const auto count = static_cast<double>(counts[cell]);
      up_to.push_back((up_to.empty() ? 0 : up_to.back()) + (count > 2 * deviation ? count : 0));
    }
    const double total = std::max(up_to.back(), 1.0);
    bins.share_missing = to_share(up_to[0], total);

    // The noise hides rare values, so every column and every edge keeps some chance.
    std::vector<double> weights;
    double evenest = 0;
    for (uint32_t edge = 0; edge < bins.edges.size(); ++edge) {
      bins.share_below[edge] = to_share(up_to[edge] - up_to[0], total - up_to[0]);
      const double evenness = 2 * std::sqrt(up_to[edge] * (total - up_to[edge])) / total;
      evenest = std::max(evenest, evenness);
      weights.push_back(evenness + 1 / static_cast<double>(bins.edges.size()));
      cuts_.push_back({column, edge + 1});
    }
    // The columns of a large group tend to repeat one another.
    const double column_weight =
        (evenest + 0.1) / std::sqrt(static_cast<double>(group_sizes_[column]));
    const double all = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights) {
      const double before = cumulative_weights_.empty() ? 0 : cumulative_weights_.back();
      cumulative_weights_.push_back(before + column_weight * weight / all);
    }
  }
}

PublicBins::Cut PublicBins::draw(Random& random) const {
  const double point = random.uniform() * cumulative_weights_.back();
  return cuts_[std::ranges::lower_bound(cumulative_weights_, point) - cumulative_weights_.begin()];
}

}  // namespace varfed::learn::trees
