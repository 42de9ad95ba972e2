#include "learn/classifier.hpp"

#include <bit>
#include <limits>

#include "base/error.hpp"

namespace varfed {

Explanation Classifier::explain(std::span<const float> row, const Schema& schema) const {
  const size_t groups = schema.groups.size();
  if (groups > most_enumerated_groups) {
    throw Error("a classifier of kind {} can explain at most {} feature groups, and this has {}",
                kind(), most_enumerated_groups, groups);
  }
  const std::vector<uint32_t> group_of = group_of_columns(schema);
  std::vector<float> scores(size_t{1} << groups);
  std::vector<float> masked(row.size());
  for (size_t known = 0; known < scores.size(); ++known) {
    for (size_t column = 0; column < row.size(); ++column) {
      const bool is_known = (known >> group_of[column] & 1) != 0;
      masked[column] = is_known ? row[column] : std::numeric_limits<float>::quiet_NaN();
    }
    predict({masked.data(), 1, masked.size()}, {&scores[known], 1});
  }

  // The chance that exactly a given set of k others precedes a group in a random order.
  std::vector<double> chance(groups, 1.0 / static_cast<double>(groups));
  for (size_t k = 1; k < groups; ++k) chance[k] = chance[k - 1] * k / (groups - k);

  Explanation explanation{.baseline = scores[0], .by_group = std::vector<double>(groups)};
  for (size_t known = 0; known < scores.size(); ++known) {
    for (size_t group = 0; group < groups; ++group) {
      const size_t with = known | size_t{1} << group;
      if (with == known) continue;
      explanation.by_group[group] +=
          chance[std::popcount(known)] * (double{scores[with]} - scores[known]);
    }
  }
  return explanation;
}

}  // namespace varfed
