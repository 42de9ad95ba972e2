#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace varfed::score {

/// Whether any allele from `first` up to `end` is wanted. `chosen` has a byte for each allele of a
/// chunk, or none for all.
inline bool any_chosen(std::span<const uint8_t> chosen, size_t first, size_t end) {
  for (size_t index = first; index < std::min(end, chosen.size()); ++index) {
    if (chosen[index] != 0) return true;
  }
  return chosen.empty();
}

inline bool is_chosen(std::span<const uint8_t> chosen, size_t index) {
  return any_chosen(chosen, index, index + 1);
}

}  // namespace varfed::score
