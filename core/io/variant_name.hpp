#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The grammar of HGVS names, with the older spellings that reports still use. What a name means
// takes a pack, and is found in annotate/.
namespace varfed::io {

/// Above the longest insertion that is scored, however it is named.
inline constexpr size_t longest_name = 20'000;

/// Such as "123", "-14", "*5" or "123+1".
struct NamedPosition {
  int64_t base = 0;
  int64_t into_intron = 0;
  bool after_stop = false;
};

/// What follows "c.", "n.", "g." or "m.".
struct DnaChange {
  enum class Edit : uint8_t { replacement, insertion, duplication, inversion };

  NamedPosition first;
  NamedPosition last;
  /// Its ends are only known to lie further out, as for exons found missing by MLPA.
  bool has_open_ends = false;
  Edit edit = Edit::replacement;  ///< which a deletion and a substitution are
  std::string stated;             ///< the bases that it says are there, if it does
  int64_t stated_count = 0;       ///< or their count
  std::string inserted;
};

/// What follows "p.". Residues are in one letter, and count from 1.
struct ResidueChange {
  /// A deletion and a substitution are replacements. "p.Met1?" is one that is unknown.
  enum class Edit : uint8_t { replacement, insertion, duplication, frameshift, extension, unknown };

  char first_residue = 0;
  char last_residue = 0;
  int64_t first = 0;
  int64_t last = 0;
  Edit edit = Edit::replacement;
  std::string added;
  int64_t new_stop = 0;  ///< the number after "fsTer" or "extTer"; 0 if there is none

  bool is_substitution() const {
    return edit == Edit::replacement && first == last && added.size() == 1;
  }
  /// In three letters, such as "p.Arg175His".
  std::string written() const;
};

/// These move `rest` past the change at its start, if there is one.
std::optional<DnaChange> take_dna_change(std::string_view& rest);
std::optional<ResidueChange> take_residue_change(std::string_view& rest);

/// The parts of one name. Any may be empty.
struct VariantName {
  std::string accession;  ///< of a transcript, a protein or a chromosome
  std::string gene;
  std::string dna;      ///< with its "c." or the like
  std::string protein;  ///< with its "p."
  std::string rsid;

  /// Such as "NM_007294.4(BRCA1):c.181T>G p.Cys61Gly", "TP53 p.R175H" or "rs334".
  std::string written() const;
  /// The reverse.
  static VariantName read(std::string_view given);
};

}  // namespace varfed::io
