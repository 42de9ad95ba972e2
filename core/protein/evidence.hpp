#pragma once

#include <array>
#include <vector>

#include "io/lines.hpp"
#include "protein/profile_file.hpp"

// Reads alignments into what they say of each human residue.
namespace varfed::protein {

/// models/README.md describes these files, and scripts/models/profiles.sh makes them.
struct FitSources {
  io::LineReader& proteome;    ///< FASTA, headed ">accession symbol"
  io::LineReader& species;     ///< UCSC's name for each mammal's genome
  io::LineReader& mammals;     ///< ">accession", the human line, and a line for each species
  io::LineReader& homologues;  ///< DIAMOND's qseqid, qstart and btop, a query's hits together
  io::LineReader& paralogues;  ///< the same with sseqid and sstart, within the proteome
};

using Shares = std::array<float, residue_count>;

/// What all sources say of one residue, before it is quantised.
struct Evidence {
  /// Each residue's weight among the mammals, and among the homologues.
  std::array<Shares, 2> masses{};
  std::array<float, relatives_count> variation{};
  float mammal_depth = 0;
  std::array<float, 2> homologue_depths{};
  /// Sums over the paralogues, each by its weight.
  Shares paralogue_shares{};
  float paralogue_weight = 0;
  float alike_paralogue_weight = 0;  ///< of those that have the same residue
};

struct ProteomeEvidence {
  std::vector<FittedProfiles::Isoform> proteins;
  std::vector<std::vector<Evidence>> evidence;  ///< for each residue of each of those
};

ProteomeEvidence gather_evidence(const FitSources& sources);

/// The shares of the residues other than the human one, drawn towards none where data is scant.
Shares changes_in(Shares masses, char human);
float cube_root(float value);

}  // namespace varfed::protein
