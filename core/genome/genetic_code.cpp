#include "genome/genetic_code.hpp"

#include <algorithm>

namespace varfed {
namespace {

constexpr std::string_view letters = "ARNDCQEGHILKMFPSTWYVU*";
constexpr std::string_view names =
    "AlaArgAsnAspCysGlnGluGlyHisIleLeuLysMetPheProSerThrTrpTyrValSecTer";

}  // namespace

void reverse_complement(std::span<char> bases) {
  std::ranges::reverse(bases);
  // A and T differ by the bits of 21, C and G by those of 4. Without a table, the loop vectorises.
  for (char& base : bases) {
    base = static_cast<char>(base == 'N' ? base : base ^ ((base & 2) != 0 ? 4 : 21));
  }
}

void translate(std::string_view bases, GeneticCode code, std::string& peptide) {
  peptide.resize(bases.size() / 3);
  const char* codon = bases.data();
  for (char& residue : peptide) {
    residue = translate(codon, code);
    codon += 3;
  }
}

std::string_view residue_name(char residue) {
  const size_t index = letters.find(residue);
  return index == std::string_view::npos ? "Xaa" : names.substr(index * 3, 3);
}

char residue_letter(std::string_view name) {
  for (const char letter : letters) {
    if (residue_name(letter) == name) return letter;
  }
  return 0;
}

}  // namespace varfed
