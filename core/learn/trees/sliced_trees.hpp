#pragma once

#include <span>
#include <vector>

#include "dataset/dataset.hpp"
#include "learn/trees/ensemble.hpp"

namespace varfed::learn::trees {

/// The sizes of vector, in bytes, that this processor runs, narrowest first.
std::vector<size_t> vector_sizes();

/// An ensemble laid out so that one instruction works on one bit of each of up to 512 rows.
///
/// Each distinct question is put to a block of rows once, which gives a vector of answer bits. A
/// tree is then a cascade of multiplexers: the turn taken at one level is the answer, among that
/// level's nodes, that the turns above select. The turns, transposed, are each row's leaf number.
struct SlicedTrees {
  /// A leaf's number is one byte. Deeper trees are walked.
  static constexpr uint32_t deepest = 8;
  /// Trees are added up this many at a time, and padded to a multiple with empty ones.
  static constexpr size_t batch = 4;

  /// A complete tree. Bit d of a path is the turn at level d, 1 for right.
  struct Tree {
    uint32_t depth = 0;
    uint32_t first_question = 0;  ///< level d's node on a path is 2^d - 1 + path further on
    uint32_t first_leaf = 0;      ///< a path's leaf is `path` further on
  };

  explicit SlicedTrees(const Ensemble& ensemble);

  /// Writes Ensemble::total_for each row, given the ensemble that this was made from.
  void totals(const Ensemble& ensemble, dataset::MatrixView rows, std::span<int32_t> out,
              size_t vector_size) const;
  /// The same for one row.
  int32_t total_for(const Ensemble& ensemble, const float* row) const;

  std::vector<Tree> trees;
  std::vector<Question> asked;      ///< those of the ensemble that these trees use, in its order
  std::vector<uint32_t> questions;  ///< places in `asked`
  std::vector<int32_t> leaves;
  std::vector<uint32_t> deep_roots;
};

}  // namespace varfed::learn::trees
