#pragma once

#include <cmath>
#include <limits>

#include "base/exact_math.hpp"
#include "base/random.hpp"
#include "dataset/dataset.hpp"

namespace varfed::testing {

/// Generated rows in four groups, the same on every platform. The label depends on a smooth
/// column, an interaction, a flag, and whether a column is missing; the last group is noise.
inline dataset::Dataset generated_rows(size_t rows, uint64_t seed) {
  constexpr float missing = std::numeric_limits<float>::quiet_NaN();
  dataset::Dataset data;
  data.schema.groups = {
      {.name = "smooth", .columns = {{"a", -2, 2}, {"b", -2, 2}}},
      {.name = "counts", .columns = {{"flag", 0, 1}, {"count", 0, 5}, {"constant", 0, 9}}},
      {.name = "patchy", .columns = {{"c", 0, 1000}}},
      {.name = "noise", .columns = {{"d", 0, 1}, {"e", 0, 1}}}};
  Random random(seed);
  for (uint32_t row = 0; row < rows; ++row) {
    const auto between = [&](double low, double high) {
      return static_cast<float>(low + (high - low) * random.uniform());
    };
    const float a = between(-2, 2);
    const float b = between(-2, 2);
    const float flag = random.below(5) == 0 ? 1 : 0;
    const auto count = static_cast<float>(random.below(6));
    const float c = random.below(3) == 0 ? missing : between(0, 1000);
    data.values.insert(data.values.end(), {a, b, flag, count, 7, c, between(0, 1), between(0, 1)});
    const double log_odds =
        1.5 * a + (count > 2 ? b : 0) + 2 * flag + (std::isnan(c) ? 1.5 : -c / 1000) - 1;
    data.labels.push_back(random.uniform() < exact::sigmoid(log_odds) ? 1 : 0);
    data.info.push_back({.identity = random.next(), .input_row = row});
  }
  return data;
}

}  // namespace varfed::testing
