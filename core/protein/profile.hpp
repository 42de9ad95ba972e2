#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What each residue of a human protein tolerates, as fitted to its relatives. A profile is lossy:
// each residue has the nearest of some thousands of typical columns, and each eight residues the
// nearest of 256 typical regions. A byte stands for a number from 0 to 1.
namespace varfed::protein {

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

constexpr float fraction(uint8_t byte) { return static_cast<float>(byte) * (1.0F / 255); }

/// The sets of relatives that a column reports on.
enum Relatives : uint8_t {
  mammals,
  primates,
  close_homologues,    ///< Swiss-Prot's and the proteome's, more than half identical
  distant_homologues,  ///< the others
  paralogues,          ///< the mammals of other human proteins of the family
  relatives_count
};

struct Column {
  char residue = 0;  ///< the human one
  /// For each other residue, the cube root of the weighted share of all relatives that have it.
  std::array<uint8_t, residue_count> seen{};
  /// For each set, a root of the share that differ from their human protein.
  std::array<uint8_t, relatives_count> variation{};
  uint8_t mammal_depth = 0;

  /// 0 for a residue that no relative has here, and 1 for the human one.
  float tolerance(char other) const {
    const size_t index = residue_index(other);
    return other == residue ? 1 : index < residue_count ? fraction(seen[index]) : 0;
  }
  /// The weighted share of relatives that have the human residue.
  float conservation() const {
    float share = 1;
    for (const uint8_t root : seen) share -= fraction(root) * fraction(root) * fraction(root);
    return share > 0 ? share : 0;
  }
};

/// What changes only slowly along a protein. The depths are logarithms of counts of sequences.
struct Region {
  uint8_t close_depth = 0;
  uint8_t distant_depth = 0;
  uint8_t paralogue_depth = 0;
  uint8_t paralogue_identity = 0;
};
inline constexpr size_t region_length = 8;

/// Means over a whole protein.
struct Summary {
  std::array<uint8_t, relatives_count> variation{};
  uint8_t mammal_depth = 0;
  Region region;
};

/// How often, over the proteome, relatives have one residue where the human has another: the mean
/// of the cube root of its share, in 65,535ths. Mammals show mutation too, and homologues mostly
/// selection.
struct Exchange {
  uint16_t in_mammals = 0;
  uint16_t in_homologues = 0;
};

struct Profile {
  size_t size() const { return sequence.size(); }
  const Column& column(size_t index) const { return columns[codes[index]]; }
  const Region& region(size_t index) const { return regions[region_codes[index / region_length]]; }
  /// How much data the variation of a set rests on there; 0 for none.
  uint8_t depth(Relatives set, size_t index) const {
    if (set == mammals || set == primates) return column(index).mammal_depth;
    if (set == close_homologues) return region(index).close_depth;
    return set == distant_homologues ? region(index).distant_depth : region(index).paralogue_depth;
  }

  std::string sequence;
  Summary summary;
  size_t number = 0;  ///< in its file: a key for caches
  std::vector<uint16_t> codes;
  std::vector<uint8_t> region_codes;
  std::span<const Column> columns;
  std::span<const Region> regions;
  std::span<const Exchange> exchanges;  ///< by the human residue's index, and then the other's
};

/// One residue of a profile, or none.
struct Place {
  const Profile* profile = nullptr;
  size_t index = 0;

  explicit operator bool() const { return profile != nullptr; }
  const Column& column() const { return profile->column(index); }
};

}  // namespace varfed::protein
