#pragma once

#include "annotate/annotated_allele.hpp"
#include "annotate/spliced.hpp"

namespace varfed::annotate {

/// How far from a transcript a variant is still upstream or downstream of it.
inline constexpr int64_t gene_reach = 5000;

inline constexpr std::string_view broken_frame_note =
    "the pack's model of this transcript has a broken reading frame, so its codons are not known";

/// The place of a change within `gene_reach` of a transcript, and its terms in the words of
/// Ensembl's VEP. They follow from the sequence that results, however the change is spelt.
Effect predict_effect(const Spliced& spliced, const Change& change);

}  // namespace varfed::annotate
