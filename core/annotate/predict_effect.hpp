#pragma once

#include "annotate/codon_change.hpp"
#include "annotate/effect.hpp"

namespace varfed::annotate {

/// How far from a transcript a variant is still upstream or downstream of it.
inline constexpr int64_t gene_reach = 5000;

/// The terms that Ensembl's VEP gives a change within `gene_reach` of a transcript, and its place.
/// `codons` is working memory.
Effect predict_effect(const Spliced& spliced, const Change& change, CodonChange& codons);

}  // namespace varfed::annotate
