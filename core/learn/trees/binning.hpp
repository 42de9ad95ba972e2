#pragma once

#include <array>
#include <vector>

#include "base/parallel.hpp"
#include "learn/training.hpp"
#include "learn/trees/ensemble.hpp"

namespace varfed::learn::trees {

inline constexpr int32_t most_bins = 255;
/// At one site. With it, no entry of any tree learner's vector exceeds `largest_entry`.
inline constexpr size_t most_rows = size_t{1} << 24;
inline constexpr int64_t largest_entry = int64_t{1} << 44;
void check_row_count(const dataset::Dataset& data);

/// A value's bin is the number of edges that it reaches, so bin 0 holds the missing values.
struct ColumnBins {
  std::vector<float> edges;          ///< ascending from `any_value`; none if the column is constant
  std::vector<uint8_t> share_below;  ///< for each edge
  uint8_t share_missing = 0;

  /// Sends the bins from `first_right` up to the right.
  Question question(uint32_t column, size_t first_right, bool missing_right) const {
    return {column, edges[first_right - 1], missing_right, share_below[first_right - 1]};
  }
};

/// Adds a balanced tree that gives one of `values` for each bin of a column.
void add_steps(Ensemble& ensemble, const ColumnBins& bins, uint32_t column,
               std::span<const int32_t> values);

/// What all sites agree on, and this site's rows in those terms.
struct BinnedData {
  std::vector<ColumnBins> columns;
  std::array<int64_t, 2> label_counts{};  ///< over all sites
  size_t rows = 0;                        ///< here
  std::vector<uint8_t> bins;              ///< one column after another

  const uint8_t* column(size_t index) const { return bins.data() + index * rows; }
  std::vector<uint8_t> shares_missing() const;
};

/// Finds bins of about equal counts in three sums, with no knowledge of a column's range.
///
/// The first sum counts values on a public grid with one cell for each sign and exponent of a
/// float. Each later one counts again, after the cells that held something have been divided.
class Binning final : public Summing {
 public:
  static constexpr size_t sums = 3;

  Binning(const dataset::Dataset& data, int32_t bins, ParallelFor parallel);
  ~Binning() override;

  bool done() const override { return round_ == sums; }
  SumShape next_sum() const override;
  void contribute(std::span<int64_t> vector) override;
  void absorb(const Sum& sum) override;

  uint64_t planned_values() const;
  /// Once it is done.
  const BinnedData& result() const { return result_; }

 private:
  struct Grid;

  template <size_t Divisions, class Visit>
  void visit_cells(const Visit& visit) const;
  void finish(std::span<const int64_t> counts);

  const dataset::Dataset& data_;
  size_t bins_;
  ParallelFor parallel_;
  std::vector<Grid> grids_;
  size_t round_ = 0;
  size_t length_ = 0;
  BinnedData result_;
};

}  // namespace varfed::learn::trees
