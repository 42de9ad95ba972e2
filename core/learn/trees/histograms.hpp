#pragma once

#include <optional>
#include <span>
#include <vector>

#include "learn/trees/binning.hpp"

namespace varfed::learn::trees {

/// Sums of rows' gradients and hessians, in fixed point.
struct Totals {
  int64_t gradient = 0;
  int64_t hessian = 0;

  Totals operator+(Totals other) const {
    return {gradient + other.gradient, hessian + other.hessian};
  }
  Totals operator-(Totals other) const {
    return {gradient - other.gradient, hessian - other.hessian};
  }
};

/// One row's gradient in the high 32 bits and its hessian in the low, so that one addition adds
/// both. Neither exceeds `largest_gradient` in magnitude, and a hessian is never negative.
using Packed = int64_t;
inline constexpr int64_t largest_gradient = 1 << 16;

constexpr Packed pack(Totals row) { return row.gradient * (int64_t{1} << 32) + row.hessian; }
constexpr Totals unpack(Packed packed) { return {packed >> 32, packed & 0xffffffff}; }

/// The shape of a node's histogram: its Totals, then those of each bin of each listed column.
/// Missing values have no bin; they are what the others leave.
struct Layout {
  struct Entry {
    uint32_t column = 0;
    uint32_t bins = 0;
    size_t offset = 0;
  };
  std::vector<Entry> entries;  ///< in order of column
  size_t length = 2;

  void add(uint32_t column, size_t bins) {
    entries.push_back({column, static_cast<uint32_t>(bins), length});
    length += 2 * bins;
  }
};

inline Totals totals_at(std::span<const int64_t> histogram, size_t offset) {
  return {histogram[offset], histogram[offset + 1]};
}

/// Adds up a site's rows into histograms.
///
/// Neighbouring columns often take few combinations of bins between them: flags, small counts, or
/// several properties of one amino acid. Such a bundle gets one byte a row and one addition, and
/// its columns' histograms come from the joint one. No result depends on the bundles.
class Histograms {
 public:
  /// `data` must outlive this.
  explicit Histograms(const BinnedData& data);

  /// The parts of one histogram may be filled at the same time.
  size_t parts() const { return slabs_.size(); }
  /// Adds `rows` to the entries of `histogram` that belong to one part.
  void add(size_t part, std::span<const uint32_t> rows, const Packed* gradients,
           const Layout& layout, std::span<int64_t> histogram) const;

  static constexpr size_t slab_width = 16;

 private:
  /// As many bundles as keep their joint histograms in the nearest cache.
  struct Slab {
    std::vector<uint8_t> codes;  ///< `slab_width` for each row
    std::vector<size_t> code_counts;
    /// Its columns lie between these, among a few of its neighbours'.
    uint32_t first_column = UINT32_MAX;
    uint32_t last_column = 0;
  };
  struct Placement {
    size_t slab = 0;
    size_t bundle = 0;
    std::vector<uint8_t> bin_of_code;  ///< empty for a lone column, whose codes are its bins
  };

  void add_chunk(size_t part, std::span<const uint32_t> rows, const Packed* gradients,
                 const Layout& layout, std::span<int64_t> histogram) const;
  std::span<const Layout::Entry> entries_near(size_t part, const Layout& layout) const;
  bool joint_is_cheaper(size_t part, size_t rows, const Layout& layout) const;

  const BinnedData& data_;
  std::vector<Slab> slabs_;
  std::vector<Placement> placements_;  ///< for each column
};

/// In the integer units of the hessians.
struct SplitRules {
  double l2 = 0;
  int64_t least_hessian = 1;  ///< of each side
  /// Tries one threshold of each column, drawn at random, as extra trees do.
  bool random_thresholds = false;
};

struct Split {
  uint32_t column = 0;
  uint32_t first_right = 0;  ///< a bin
  bool missing_right = false;
  Totals left;
  Totals right;
};

/// The split with the largest G² / (H + l2), added over its sides, if that beats the node's own.
/// With a row's weight as its hessian and minus its weighted label as its gradient, this is the
/// split that most lowers Gini impurity.
std::optional<Split> best_split(std::span<const int64_t> histogram, const Layout& layout,
                                const SplitRules& rules, uint64_t seed);

}  // namespace varfed::learn::trees
