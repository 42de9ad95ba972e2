#pragma once

#include <functional>
#include <vector>

#include "annotate/name_locator.hpp"

// What a name such as "p.Arg175His" says, and which changes of the DNA it may stand for.
namespace varfed::annotate {

/// The terms, place and residues of a change that is known by its protein alone.
Effect effect_of(const io::ResidueChange& change);

/// Throws unless the protein has the stated residues. `residue_at` takes a position from 1, and
/// gives 'X' where it is not known and 0 past the end.
void check_residues(const io::ResidueChange& change, std::string_view protein_name,
                    const std::function<char(int64_t)>& residue_at);
/// The place of a numbered residue in Spliced::protein.
int64_t place_of(const Spliced& spliced, int64_t position);

/// The names that varfed gives a change on this transcript.
Hgvs names_of(const Spliced& spliced, const Located& located);
/// Whether `written` is the stated change. A frameshift may be stated without its details.
bool is_same_change(const io::ResidueChange& stated, std::string_view written);

/// The changes of one base that give it, and those in the pack's ClinVar that do.
std::vector<Located> substitutions_giving(const Spliced& spliced, const io::ResidueChange& change);
std::vector<Located> clinvar_changes_giving(const Spliced& spliced,
                                            const io::ResidueChange& change);

}  // namespace varfed::annotate
