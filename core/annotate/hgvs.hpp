#pragma once

#include "annotate/annotated_allele.hpp"
#include "annotate/spliced.hpp"

namespace varfed::annotate {

/// Names a change as VEP does: shifted to the 3' end of any repeat, with three-letter residues.
/// A change that reaches outside the transcript has no name.
void write_hgvs(const Spliced& spliced, const Change& change, const Effect& effect, Hgvs& names);

/// Appends such as "p.Arg175His", "p.Arg196Ter" or "p.Pro72=" if the effect changes no more
/// than one residue.
bool append_substitution(QuickText& out, const Effect& effect);

}  // namespace varfed::annotate
