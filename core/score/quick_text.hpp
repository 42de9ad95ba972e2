#pragma once

#include <cstring>
#include <string>
#include <string_view>

// A result is some forty short pieces of text, and appending each to a string costs more than
// scoring it. These check for room once, then write through a pointer.
namespace varfed {

/// `write` takes a pointer to room for `most` characters and returns the end of what it wrote.
template <class Write>
void append_at_most(size_t most, std::string& out, const Write& write) {
  const size_t start = out.size();
  out.resize(start + most);
  out.resize(static_cast<size_t>(write(out.data() + start) - out.data()));
}

/// Short texts are copied as two pieces of a fixed size that may overlap, which needs no call.
inline char* write_text(std::string_view characters, char* next) {
  const size_t size = characters.size();
  const auto copy_both_ends = [&](size_t piece) {
    std::memcpy(next, characters.data(), piece);
    std::memcpy(next + size - piece, characters.data() + size - piece, piece);
  };
  if (size > 32) {
    std::memcpy(next, characters.data(), size);
  } else if (size >= 16) {
    copy_both_ends(16);
  } else if (size >= 8) {
    copy_both_ends(8);
  } else if (size >= 4) {
    copy_both_ends(4);
  } else if (size >= 2) {
    copy_both_ends(2);
  } else if (size == 1) {
    *next = characters[0];
  }
  return next + size;
}

}  // namespace varfed
