#pragma once

#include <cstring>
#include <functional>
#include <string_view>

#include "io/source.hpp"

namespace varfed::io {

/// Is told each sequence's name, and then its letters, in either case, a piece at a time.
struct SequenceVisitor {
  std::function<void(std::string_view name)> begin;
  std::function<void(std::string_view letters)> append;
};

void read_fasta(Source& source, const SequenceVisitor& visitor);

inline constexpr uint32_t two_bit_magic = 0x1a412743;

/// UCSC's 2bit, with 32-bit or 64-bit offsets. Soft masking is dropped.
void read_two_bit(Source& source, const SequenceVisitor& visitor);

/// A quick way past the gaps of an assembly.
inline bool is_all_n(std::string_view letters) {
  return letters.starts_with('N') &&
         std::memcmp(letters.data(), letters.data() + 1, letters.size() - 1) == 0;
}

}  // namespace varfed::io
