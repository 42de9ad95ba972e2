#include "base/quick_text.hpp"

namespace varfed {

void write_long_text(std::string_view characters, char* next) {
  const size_t size = characters.size();
#ifdef __wasm_simd128__
  // There memcpy is a call out to the browser, which pays only for much longer texts.
  if (size <= 512) {
    using Piece [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = char;
    const auto copy = [&](size_t place) {
      *reinterpret_cast<Piece*>(next + place) = *reinterpret_cast<const Piece*>(&characters[place]);
    };
    for (size_t place = 0; place + sizeof(Piece) < size; place += sizeof(Piece)) copy(place);
    return copy(size - sizeof(Piece));
  }
#endif
  std::memcpy(next, characters.data(), size);
}

}  // namespace varfed
