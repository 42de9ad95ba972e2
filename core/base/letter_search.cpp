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
// Takes the place of Emscripten's, which has no SIMD. Every search of a string ends here.
extern "C" void* memchr(const void* start, int letter, size_t size) {
  char* next = static_cast<char*>(const_cast<void*>(start));
  const auto wanted = static_cast<char>(letter);
  constexpr size_t step = varfed::letters_at_once;
  for (; size >= step; size -= step, next += step) {
    const uint32_t places = varfed::places_of(wanted, next);
    if (places != 0) return next + std::countr_zero(places);
  }
  for (; size > 0; --size, ++next) {
    if (*next == wanted) return next;
  }
  return nullptr;
}
#endif
