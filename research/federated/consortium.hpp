#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "research/experiment/experiment.hpp"

namespace varfed::research {

struct NamedRows {
  std::string name;
  dataset::Dataset rows;
};

/// The rows that each classifier of a bundle never sees.
struct BundleFolds {
  size_t count = 0;  ///< 0 for one classifier, which sees all rows
  /// Empty where patients, or variants without one, are dealt at random.
  std::map<std::string, size_t> of_chromosome;

  /// A chromosome that no site has is new to every fold, and goes to the first.
  size_t of(const dataset::RowInfo& row) const;
};

/// Sites with rows of one class of variant, and the sets that their models are tested on.
struct Consortium {
  std::vector<NamedRows> sites;    ///< largest first
  std::optional<NamedRows> rival;  ///< the largest site, where it stays out
  std::vector<NamedRows> tests;
  bool balanced = false;
  BundleFolds folds;

  /// A few sentences on all of the above.
  std::string describe() const;
};

/// Reads the keys that docs/experiments.md lists under Sites. With `cross_validate`, the only test
/// set is the sites' own rows.
Consortium read_consortium(Spec& spec, const PartContext& context, bool cross_validate = false);

dataset::Dataset pooled_rows(const std::vector<NamedRows>& sites);

/// The same rows, dealt at random to sites of the same sizes.
std::vector<NamedRows> deal_again(const std::vector<NamedRows>& sites, uint64_t seed);

}  // namespace varfed::research
