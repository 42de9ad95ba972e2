#pragma once

#include <span>
#include <vector>

#include "dataset/labelled.hpp"

// Ways of choosing rows, so that labels differ in less that is beside the point. Each gives row
// numbers for take_rows, and the same ones for the same seed.
namespace varfed::evaluate {

/// Of `rows`, equally many of each label, at most `most_of_each`, in their order.
std::vector<uint32_t> balanced_rows(const dataset::Dataset& data, std::span<const uint32_t> rows,
                                    size_t most_of_each, uint64_t seed);

/// Every pathogenic row, and the benign ones within `distance` bases of one (FATHMM-XF, section 2).
std::vector<uint32_t> rows_near_pathogenic(const dataset::Dataset& data, int64_t distance);

struct MatchedPair {
  uint32_t pathogenic = 0;
  uint32_t benign = 0;
};

/// Pairs rows whose lengths are within a tenth of each other; each row is in one pair at most.
std::vector<MatchedPair> match_lengths(const dataset::Dataset& data, uint64_t seed);

/// The rows of those pairs, in their order.
std::vector<uint32_t> length_matched_rows(const dataset::Dataset& data, uint64_t seed);

/// Filters on all rows, tested as well as trained on.
struct RowFilters {
  int64_t benign_within = 0;   ///< bases from a pathogenic row; 0 for anywhere. Not for deletions
  bool match_lengths = false;  ///< for deletions
  uint64_t seed = 1;
};

/// Takes out of the datasets the rows that fail, and counts them as not chosen.
void apply_filters(dataset::Labelled& labelled, const RowFilters& filters);

}  // namespace varfed::evaluate
