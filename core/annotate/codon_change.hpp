#pragma once

#include <string>

#include "annotate/spliced.hpp"

namespace varfed::annotate {

/// The whole codons that a change in a coding sequence touches, before and after it.
struct CodonChange {
  Range offsets;            ///< of the change itself
  int64_t first_codon = 0;  ///< from 0
  bool shifts_frame = false;
  std::string ref_codons;
  std::string alt_codons;
  std::string ref_peptide;
  std::string alt_peptide;

  /// False unless both ends of the change lie in the coding sequence.
  bool assign(const Spliced& spliced, const Change& change);
};

}  // namespace varfed::annotate
