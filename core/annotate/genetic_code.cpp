#include "annotate/genetic_code.hpp"

#include <algorithm>
#include <cstring>

namespace varfed::annotate {

void reverse_complement(std::span<char> bases) {
  // Eight at a time from both ends. A and T differ by the bits of 21, C and G by those of 4.
  // Bit 1 marks C, G and N, and bit 3 marks N alone.
  const auto flipped = [](const char* place) {
    constexpr uint64_t ones = 0x0101010101010101;
    uint64_t word = 0;
    std::memcpy(&word, place, sizeof word);
    return __builtin_bswap64(word ^ (~word >> 1 & ones) * 17 ^ (~word >> 3 & ones) * 4);
  };
  char* low = bases.data();
  char* high = low + bases.size();
  for (; high - low >= 16; low += 8, high -= 8) {
    const uint64_t words[] = {flipped(high - 8), flipped(low)};
    std::memcpy(low, &words[0], 8);
    std::memcpy(high - 8, &words[1], 8);
  }
  std::reverse(low, high);
  std::transform(low, high, low, complement);
}

void translate(std::string_view bases, GeneticCode code, std::string& peptide) {
  peptide.resize(bases.size() / 3);
  const char* codon = bases.data();
  for (char& residue : peptide) {
    residue = translate(codon, code);
    codon += 3;
  }
}

}  // namespace varfed::annotate
