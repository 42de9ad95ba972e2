#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// A result is some forty short pieces of text, and appending each to a std::string costs more than
// scoring it.
namespace varfed {

/// For more than 32 characters.
void write_long_text(std::string_view characters, char* next);

/// Short texts are copied as two pieces of a fixed size that may overlap, which needs no call.
[[gnu::always_inline]] inline char* write_text(std::string_view characters, char* next) {
  const size_t size = characters.size();
  const auto copy_both_ends = [&](size_t piece) {
    std::memcpy(next, characters.data(), piece);
    std::memcpy(next + size - piece, characters.data() + size - piece, piece);
  };
  if (size > 32) {
    write_long_text(characters, next);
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

/// A text that only grows at its end, and keeps its memory when cleared.
class QuickText {
 public:
  std::string_view view() const { return {storage_.data(), size_}; }
  void clear() { size_ = 0; }

  /// `write` takes a pointer to room for `most` characters and returns the end of what it wrote.
  template <class Write>
  [[gnu::always_inline]] void append_at_most(size_t most, const Write& write) {
    if (size_ + most > storage_.size()) [[unlikely]]
      storage_.resize(size_ + most + size_ / 2);
    size_ = static_cast<size_t>(write(storage_.data() + size_) - storage_.data());
  }

  [[gnu::always_inline]] QuickText& operator+=(std::string_view characters) {
    append_at_most(characters.size(), [=](char* next) { return write_text(characters, next); });
    return *this;
  }
  QuickText& operator+=(char character) { return *this += std::string_view(&character, 1); }

  bool remove_ending(char last) {
    const bool found = view().ends_with(last);
    size_ -= found ? 1 : 0;
    return found;
  }

  void append_integer(int64_t value) {
    constexpr size_t most = 20;
    append_at_most(most,
                   [value](char* next) { return std::to_chars(next, next + most, value).ptr; });
  }

 private:
  std::string storage_;
  size_t size_ = 0;
};

}  // namespace varfed
