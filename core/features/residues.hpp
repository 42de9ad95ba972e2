#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace varfed::features {

inline constexpr std::string_view residue_letters = "ARNDCQEGHILKMFPSTWYV";
inline constexpr size_t residue_count = 20;

/// A letter's place in `residue_letters`; `residue_count` for a stop or anything else.
inline size_t residue_index(char letter) {
  static constexpr auto indexes = [] {
    std::array<uint8_t, 256> table{};
    table.fill(residue_count);
    for (size_t index = 0; index < residue_count; ++index) table[residue_letters[index]] = index;
    return table;
  }();
  return indexes[static_cast<uint8_t>(letter)];
}

struct Residue {
  // FATHMM-XF's six.
  float weight;      ///< daltons, of the free amino acid
  float hydropathy;  ///< Kyte and Doolittle 1982
  float occurrence;  ///< per cent of residues in proteins
  float pk_carboxyl;
  float pk_amino;
  float isoelectric_point;
  // Grantham 1974.
  float composition;
  float polarity;
  float volume;

  float charge;
  float helix;  ///< propensities of Chou and Fasman 1978
  float sheet;
  float disorder;  ///< TOP-IDP, Campen et al. 2008
};

extern const std::array<Residue, residue_count> residues;

/// These take places in `residue_letters`.
int blosum62(size_t a, size_t b);
/// From Grantham's formula. His printed table rounds, and differs by up to 1 (Asp-Trp by 10).
float grantham(size_t a, size_t b);

}  // namespace varfed::features
