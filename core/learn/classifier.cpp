#include "learn/classifier.hpp"

#include <bit>
#include <limits>

#include "base/error.hpp"

namespace varfed::learn {

void shapley_weights(std::span<double> weights) {
  const size_t players = weights.size();
  for (size_t k = 0; k < players; ++k) {
    weights[k] = k == 0 ? 1.0 / players : weights[k - 1] * k / (players - k);
  }
}

Explanation Classifier::explain(std::span<const float> row, const features::Schema& schema) const {
  const size_t groups = schema.groups.size();
  if (groups > most_enumerated_groups) {
    throw Error("a classifier of kind {} can explain at most {} feature groups, and this has {}",
                kind(), most_enumerated_groups, groups);
  }
  const std::vector<uint32_t> group_of = dataset::group_of_columns(schema);
  std::vector<float> scores(size_t{1} << groups);
  std::vector<float> masked(row.size());
  for (size_t known = 0; known < scores.size(); ++known) {
    for (size_t column = 0; column < row.size(); ++column) {
      const bool is_known = (known >> group_of[column] & 1) != 0;
      masked[column] = is_known ? row[column] : std::numeric_limits<float>::quiet_NaN();
    }
    predict({masked.data(), 1, masked.size()}, {&scores[known], 1});
  }

  std::vector<double> chance(groups);
  shapley_weights(chance);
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

}  // namespace varfed::learn
