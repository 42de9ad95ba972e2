#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace varfed {

/// The twenty amino acids, selenocysteine and a stop.
inline constexpr std::string_view named_residues = "ARNDCQEGHILKMFPSTWYVU*";

/// "Ala" for 'A', "Sec" for 'U', "Ter" for '*', else "Xaa".
inline std::string_view residue_name(char residue) {
  static constexpr auto places = [] {
    std::array<uint8_t, 256> table{};
    table.fill(named_residues.size());
    for (uint8_t index = 0; const char letter : named_residues) table[letter] = index++;
    return table;
  }();
  constexpr std::string_view names =
      "AlaArgAsnAspCysGlnGluGlyHisIleLeuLysMetPheProSerThrTrpTyrValSecTerXaa";
  return names.substr(places[static_cast<uint8_t>(residue)] * 3, 3);
}

/// The reverse; 0 for a name that is none of those.
inline char residue_letter(std::string_view name) {
  for (const char letter : named_residues) {
    if (residue_name(letter) == name) return letter;
  }
  return 0;
}

}  // namespace varfed
