#pragma once

#include <array>
#include <optional>

#include "base/random.hpp"
#include "learn/trees/histograms.hpp"

namespace varfed::learn::trees {

struct GrowthRules {
  int32_t depth = 1;
  SplitRules split;
  double column_share = 1;         ///< of the columns that vary; 0 for their square root
  bool columns_each_node = false;  ///< whether they are drawn for each node or for each tree
  bool alone = false;              ///< there is no other site
};

/// Grows one tree after another, a level with each sum.
///
/// A sum holds one child's histogram for each split, and the other is its parent's less that. If
/// the sites in the two sums differ, the other child waits a level and is asked for itself.
class Grower final : public Summing {
 public:
  /// A level with more values than this takes several sums.
  static constexpr size_t longest_sum = size_t{1} << 19;
  /// The most histograms of one level. Nodes past these stay leaves.
  static constexpr size_t widest_level = 4096;

  struct Range {
    uint32_t first = 0;
    uint32_t size = 0;
  };
  struct Branch {
    Totals totals;
    std::optional<Split> split;
    uint32_t left = 0;  ///< the right child is the next
    /// This site's rows: those that have a gradient, and the others.
    std::array<Range, 2> rows;
  };

  /// `data` and its `histograms` must outlive this.
  Grower(const BinnedData& data, const Histograms& histograms, const GrowthRules& rules,
         ParallelFor parallel);

  /// `gradients` has one for each row, 0 for a row that is left out, and lives until done().
  void begin(uint64_t seed, std::span<const Packed> gradients);

  bool done() const override { return requests_.empty(); }
  SumShape next_sum() const override { return {.length = length_, .largest = largest_entry}; }
  void contribute(std::span<int64_t> vector) override;
  void absorb(const Sum& sum) override;

  /// The root is the first.
  const std::vector<Branch>& branches() const { return branches_; }
  std::span<const uint32_t> rows_in(Range range) const {
    return {rows_.data() + range.first, range.size};
  }
  /// Appends the tree, given a value for each of branches() that is a leaf.
  void add_to(Ensemble& ensemble, std::span<const int32_t> values) const;

  /// The most that one tree takes.
  struct Cost {
    size_t sums = 0;
    uint64_t values = 0;  ///< while the same sites are in each sum
  };
  static Cost cost(const GrowthRules& rules, size_t width, size_t bins);

 private:
  /// A histogram that the next sum should hold.
  struct Request {
    uint32_t branch = 0;
    uint32_t sibling = 0;         ///< 0 for none: the root has no sibling
    std::vector<int64_t> parent;  ///< becomes the sibling's histogram
    uint64_t parent_survivors = 0;
    Layout own_layout;  ///< if columns are drawn for each node
    size_t offset = 0;
  };

  const Layout& layout_of(const Request& request) const;
  Layout draw_columns();
  bool can_split(Totals totals) const;
  void examine(uint32_t branch, std::span<const int64_t> histogram, const Layout& layout);
  void add_children(uint32_t branch);
  void partition(const Branch& branch);
  /// `histogram` gives the branch's, and is called only if a child's will be taken from it.
  template <class Histogram>
  void follow_up(uint32_t branch, const Histogram& histogram);
  void plan_sum();

  const BinnedData& data_;
  GrowthRules rules_;
  ParallelFor parallel_;
  const Histograms& histograms_;
  std::vector<uint32_t> varying_columns_;
  std::optional<uint64_t> survivors_;
  bool survivors_steady_ = true;

  Random random_{0};
  uint64_t threshold_seed_ = 0;
  std::span<const Packed> gradients_;
  Layout tree_layout_;
  std::vector<Branch> branches_;
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> spare_rows_;
  std::vector<Request> requests_;
  size_t asked_ = 0;  ///< the first so many requests are in the next sum
  size_t length_ = 0;
  size_t in_level_ = 0;      ///< the first so many belong to this level
  int32_t levels_left_ = 0;  ///< after this one
};

}  // namespace varfed::learn::trees
