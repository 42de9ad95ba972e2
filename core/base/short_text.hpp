#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace varfed {

/// `a == b` without a call of memcmp, for names that are compared for every variant.
[[gnu::always_inline]] inline bool same_text(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  const auto same_at_both_ends = [&]<class Piece>(Piece) {
    const auto difference = [&](size_t place) {
      Piece pieces[2];
      std::memcpy(&pieces[0], a.data() + place, sizeof(Piece));
      std::memcpy(&pieces[1], b.data() + place, sizeof(Piece));
      return pieces[0] ^ pieces[1];
    };
    return (difference(0) | difference(size - sizeof(Piece))) == 0;
  };
  if (size != b.size()) return false;
  if (size > 32) return a.data() == b.data() || a == b;
  if (size > 16) return same_at_both_ends(__uint128_t{});
  if (size >= 8) return same_at_both_ends(uint64_t{});
  if (size >= 4) return same_at_both_ends(uint32_t{});
  if (size >= 2) return same_at_both_ends(uint16_t{});
  return size == 0 || a[0] == b[0];
}

}  // namespace varfed
