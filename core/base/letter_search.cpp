#include "base/letter_search.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace varfed {

size_t count_in_long_text(char wanted, std::string_view letters) {
  using Lanes [[gnu::vector_size(letters_at_once)]] = int8_t;
  const size_t rest = letters.size() % letters_at_once;
  const char* next = letters.data();
  size_t total = std::popcount(places_of(wanted, next) & ((1U << rest) - 1));
  next += rest;
  for (size_t left = letters.size() / letters_at_once; left > 0;) {
    // Each lane counts in one byte, so it is emptied before it can overflow.
    const size_t steps = std::min<size_t>(left, 127);
    Lanes counts{};
#pragma GCC unroll 4
    for (size_t step = 0; step < steps; ++step, next += letters_at_once) {
      Lanes loaded;
      std::memcpy(&loaded, next, sizeof loaded);
      counts -= loaded == static_cast<int8_t>(wanted);
    }
    uint8_t lanes[letters_at_once];
    std::memcpy(lanes, &counts, sizeof lanes);
    uint32_t sum = 0;
    for (const uint8_t lane : lanes) sum += lane;
    total += sum;
    left -= steps;
  }
  return total;
}

}  // namespace varfed

#ifdef __wasm_simd128__
// These take the place of Emscripten's, which have no SIMD. Every search and comparison of strings
// ends here.
using varfed::letters_at_once;

extern "C" void* memchr(const void* start, int letter, size_t size) {
  char* next = static_cast<char*>(const_cast<void*>(start));
  const auto wanted = static_cast<char>(letter);
  const auto matches = [&](int vector) {
    return wasm_i8x16_eq(wasm_v128_load(next + vector * letters_at_once), wasm_i8x16_splat(wanted));
  };
  constexpr size_t stride = 4 * letters_at_once;
  for (; size >= stride; size -= stride, next += stride) {
    if (!wasm_v128_any_true(matches(0) | matches(1) | matches(2) | matches(3))) continue;
    uint64_t places = 0;
    for (int vector = 0; vector < 4; ++vector) {
      places |= uint64_t{wasm_i8x16_bitmask(matches(vector))} << vector * letters_at_once;
    }
    return next + std::countr_zero(places);
  }
  for (; size >= letters_at_once; size -= letters_at_once, next += letters_at_once) {
    const uint32_t places = varfed::places_of(wanted, next);
    if (places != 0) return next + std::countr_zero(places);
  }
  for (; size > 0; --size, ++next) {
    if (*next == wanted) return next;
  }
  return nullptr;
}

extern "C" int memcmp(const void* first, const void* second, size_t size) {
  const auto* a = static_cast<const uint8_t*>(first);
  const auto* b = static_cast<const uint8_t*>(second);
  for (; size >= letters_at_once; size -= letters_at_once) {
    if (wasm_v128_any_true(wasm_v128_load(a) ^ wasm_v128_load(b))) break;
    a += letters_at_once;
    b += letters_at_once;
  }
  for (; size > 0; --size, ++a, ++b) {
    if (*a != *b) return *a - *b;
  }
  return 0;
}
#endif
