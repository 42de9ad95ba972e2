#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

// Searches of short texts, where a loop or a call of memchr would mispredict a branch at each find.
namespace varfed {

inline constexpr int letters_at_once = 16;

/// The reference for `places_of`.
inline uint32_t plain_places_of(char wanted, const char* letters) {
  uint32_t places = 0;
  for (int place = 0; place < letters_at_once; ++place) {
    places |= static_cast<uint32_t>(letters[place] == wanted) << place;
  }
  return places;
}

/// A bit for each of the 16 letters from `letters` on that is `wanted`.
inline uint32_t places_of(char wanted, const char* letters) {
#if defined(__SSE2__)
  const __m128i loaded = _mm_loadu_si128(reinterpret_cast<const __m128i*>(letters));
  return static_cast<uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(loaded, _mm_set1_epi8(wanted))));
#elif defined(__wasm_simd128__)
  return wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(letters), wasm_i8x16_splat(wanted)));
#else
  return plain_places_of(wanted, letters);
#endif
}

/// A bit for each of up to 64 letters from `from` on that is `wanted`.
inline uint64_t places_from(size_t from, char wanted, std::string_view letters) {
  uint64_t places = 0;
  if (letters.size() < letters_at_once) {
    for (size_t place = from; place < letters.size(); ++place) {
      places |= uint64_t{letters[place] == wanted} << (place - from);
    }
    return places;
  }
  for (size_t next = from; next < from + 64; next += letters_at_once) {
    const size_t read = std::min(next, letters.size() - letters_at_once);
    places |= uint64_t{places_of(wanted, &letters[read])} >> (next - read) << (next - from);
  }
  return places;
}

/// Calls `use` with each part between separators. No search waits for the one before it.
template <class Use>
void for_each_part(std::string_view letters, char separator, const Use& use) {
  const char* start = letters.data();
  for (size_t from = 0; from < letters.size(); from += 64) {
    for (uint64_t ends = places_from(from, separator, letters); ends != 0; ends &= ends - 1) {
      const char* const end = &letters[from + std::countr_zero(ends)];
      use(std::string_view(start, end));
      start = end + 1;
    }
  }
  use(std::string_view(start, letters.data() + letters.size()));
}

/// `count_of` for at least 16 letters.
size_t count_in_long_text(char wanted, std::string_view letters);

inline size_t count_of(char wanted, std::string_view letters) {
  if (letters.size() >= letters_at_once) return count_in_long_text(wanted, letters);
  size_t count = 0;
#pragma GCC unroll 1
  for (const char letter : letters) count += letter == wanted ? 1 : 0;
  return count;
}

}  // namespace varfed
