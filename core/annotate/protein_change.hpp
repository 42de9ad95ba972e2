#pragma once

#include <string_view>

#include "annotate/consequence.hpp"
#include "annotate/placement.hpp"

namespace varfed::annotate {

/// How the protein of the changed mRNA differs from the annotated one. The coding terms and the
/// `p.` name are both read from this, so they cannot disagree.
struct ProteinChange {
  Terms terms = 0;
  int64_t place = -1;   ///< of the first residue that differs, from 0; below 0 if it is not known
  int64_t removed = 0;  ///< residues from there on; none, with none added, if nothing differs
  std::string_view added;  ///< up to the first stop, or to where the sequence is no longer known
};

/// For a change that touches the coding sequence. Its residues last until the transcript's next.
ProteinChange change_protein(const Spliced& spliced, const Placement& placement);

/// The term for one residue that becomes another, or stays.
Terms substitution_term(char ref, char alt);

}  // namespace varfed::annotate
