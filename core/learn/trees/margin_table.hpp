#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "learn/trees/ensemble.hpp"

namespace varfed::learn::trees {

/// An integer function of a row's label and its total so far, worked out once for log-odds from
/// -12 to 12 in steps of 1/128. Each row of each tree then costs a look-up, not an exponential.
class MarginTable {
 public:
  MarginTable() = default;

  template <class Function>
  explicit MarginTable(const Function& function) {
    for (int32_t total = -reach + step / 2; total < reach; total += step) {
      for (const uint8_t label : {0, 1})
        values_.push_back(function(label, total / double{leaf_unit}));
    }
  }

  int64_t at(uint8_t label, int32_t total) const {
    const auto place = static_cast<uint32_t>(std::clamp(total, -reach, reach - 1) + reach) / step;
    return values_[2 * place + label];
  }

  void look_up(std::span<const uint8_t> labels, std::span<const int32_t> totals,
               int64_t* out) const {
    for (size_t row = 0; row < labels.size(); ++row) out[row] = at(labels[row], totals[row]);
  }

 private:
  static constexpr int32_t reach = 12 * leaf_unit;
  static constexpr int32_t step = leaf_unit / 128;
  std::vector<int64_t> values_;
};

}  // namespace varfed::learn::trees
