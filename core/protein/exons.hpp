#pragma once

#include <span>
#include <vector>

#include "protein/alignment.hpp"

// Numbers a transcript whose sequence the fitter lacks. Isoforms share whole exons, so a row of
// exons of the same lengths is the same stretch of protein.
namespace varfed::protein {

/// Where an intron interrupts a protein.
struct Junction {
  size_t residue = 0;  ///< the first that is not wholly before it
  bool splits_codon = false;
};

/// The mammals' alignments have no data within two codons of an intron, which shows where it lies.
std::vector<Junction> junctions_from_gaps(const std::vector<bool>& lacks_mammals);

struct ExonStructure {
  size_t length = 0;
  std::vector<Junction> junctions;
};

struct ExonMatch {
  std::vector<Run> sure;
  /// Between those, residues may continue either neighbour's numbering, or be of another exon.
  std::vector<Run> guessed;
};

ExonMatch match_exons(const ExonStructure& query, const ExonStructure& subject);

}  // namespace varfed::protein
