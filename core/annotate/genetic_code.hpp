#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/amino_acids.hpp"

namespace varfed::annotate {

inline constexpr std::string_view base_letters = "ACGT";
inline constexpr int unknown_base = 4;

/// 0 to 3 for A, C, G and T; `unknown_base` for anything else.
inline int base_index(char base) {
  static constexpr auto indexes = [] {
    std::array<uint8_t, 256> table{};
    table.fill(unknown_base);
    for (uint8_t index = 0; index < 4; ++index) table[base_letters[index]] = index;
    return table;
  }();
  return indexes[static_cast<uint8_t>(base)];
}

inline char complement(char base) { return "TGCAN"[base_index(base)]; }
/// Of A, C, G, T and N in upper case.
void reverse_complement(std::span<char> bases);

/// NCBI's translation tables 1 and 2.
enum class GeneticCode : uint8_t { standard, mitochondrial };

/// The amino acid of three bases: '*' for a stop, 'X' if a base is unknown.
inline char translate(const char* codon, GeneticCode code) {
  const int first = base_index(codon[0]);
  const int second = base_index(codon[1]);
  const int third = base_index(codon[2]);
  if ((first | second | third) >= unknown_base) return 'X';
  const char* table = code == GeneticCode::standard
                          ? "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"
                          : "KNKNTTTT*S*SMIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSSWCWCLFLF";
  return table[first * 16 + second * 4 + third];
}

/// Replaces `peptide` with the translation of all the whole codons, through any stop.
void translate(std::string_view bases, GeneticCode code, std::string& peptide);

}  // namespace varfed::annotate
