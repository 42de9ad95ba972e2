#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protein/profile.hpp"

// From sequences aligned to a human protein to what they say of each of its residues.
namespace varfed::protein {

/// A sequence laid along part of a human protein: a letter for each human residue, '-' for a gap.
/// Any other character means no data.
struct Aligned {
  size_t start = 0;
  std::string letters;
};

/// What one set of relatives has at one residue.
struct Tally {
  std::array<float, residue_count> shares{};  ///< they add up to 1, or are all 0
  float depth = 0;                            ///< how many sequences that rests on
};

/// For each residue, a tally of the nearer relatives and one of the farther.
using Tallies = std::vector<std::array<Tally, 2>>;

/// The nearer are the primates.
Tallies tally_mammals(std::string_view human, std::span<const Aligned> species,
                      const std::vector<bool>& is_primate);
/// The nearer are those more than half identical.
Tallies tally_homologues(std::string_view human, std::span<const Aligned> hits);

/// An alignment that a search found, as the places of its pairs.
struct Hit {
  Aligned aligned;
  std::vector<size_t> subject_offsets;  ///< of each letter, from the subject's first aligned one
};

/// Reads BLAST's traceback operations, such as "7AG3-K": counts of identical residues, and pairs of
/// letters that differ. Throws if they do not fit `human` from `start`.
Hit read_traceback(std::string_view operations, std::string_view human, size_t start);

/// For each letter, the share of those around it that are as in the human protein.
std::vector<float> local_identity(std::string_view human, const Aligned& aligned);

}  // namespace varfed::protein
