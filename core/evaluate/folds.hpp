#pragma once

#include <string>
#include <vector>

#include "dataset/dataset.hpp"

namespace varfed::evaluate {

/// For a count of folds: one for each chromosome.
inline constexpr size_t each_chromosome = 0;

struct Folds {
  /// Each fold's chromosomes, such as "7" or "1+9+X"; its number where the folds are random.
  std::vector<std::string> names;
  std::vector<uint32_t> of_row;
  bool by_chromosome = true;

  size_t size() const { return names.size(); }
  std::vector<uint32_t> rows_in(size_t fold) const;
  std::vector<uint32_t> rows_outside(size_t fold) const;
};

/// Deals whole chromosomes into at most `count` folds of about one size. Throws unless every row
/// names its chromosome and each fold leaves both labels to train on.
Folds chromosome_folds(const dataset::Dataset& data, size_t count);

/// The same where that is possible, as it is not for one gene's variants; else random folds, which
/// keep together the rows of one variant.
Folds best_folds(const dataset::Dataset& data, size_t count);

}  // namespace varfed::evaluate
