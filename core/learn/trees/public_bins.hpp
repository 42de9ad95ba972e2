#pragma once

#include "base/random.hpp"
#include "learn/trees/binning.hpp"

namespace varfed::learn::trees {

/// `count` bins of equal width over a column's public range.
ColumnBins even_bins(const features::Column& column, size_t count);
size_t bin_of(const ColumnBins& bins, float value);

/// Bins that owe nothing to the rows, and a way to draw splits on them that noised counts steer.
class PublicBins {
 public:
  explicit PublicBins(const dataset::Dataset& data);

  const BinnedData& data() const { return data_; }
  /// The number of bins of all columns, those of missing values included.
  size_t cells() const { return first_cell_.back(); }
  size_t cell_of(size_t row, size_t column) const {
    return first_cell_[column] + data_.column(column)[row];
  }

  /// Takes a noised count for each cell. From then on, splits that part the rows evenly are drawn
  /// more often.
  void learn(std::span<const int64_t> counts, double deviation);

  struct Cut {
    uint32_t column = 0;
    uint32_t first_right = 0;  ///< a bin; missing values go left
  };
  Cut draw(Random& random) const;

 private:
  BinnedData data_;
  std::vector<size_t> group_sizes_;
  std::vector<size_t> first_cell_ = {0};
  std::vector<Cut> cuts_;
  std::vector<double> cumulative_weights_;
};

}  // namespace varfed::learn::trees
