#pragma once

#include "pack/draft.hpp"

// What a pack cut to regions, or to the exome, keeps of the genome.
namespace varfed::pack {

/// Regions are widened by this much, to take in splice sites and calls just off a target.
inline constexpr int32_t region_padding = 100;

io::Span widened(io::Span span, int32_t by);

/// Keeps MANE's transcripts, one for each coding or small nuclear RNA gene that MANE lacks, and
/// the mitochondrial genes. A file without MANE's tags keeps all.
void keep_exome_transcripts(ByContig<io::GeneModel>& genes);

/// Adds every exon with its padding, and the whole mitochondrial genome, to the draft's regions.
void cut_to_exons(PackDraft& draft, const ByContig<io::GeneModel>& genes);

/// Adds padded regions to the draft's. It keeps their context, and the exons of every transcript
/// that they touch: a change in one exon can be read on through the others.
void cut_to_regions(PackDraft& draft, const ByContig<io::Span>& regions,
                    const ByContig<io::GeneModel>& genes);

/// Asks `add_sequence` to set aside the bases around ClinVar's pathogenic variants.
void ask_for_neighbourhoods(PackDraft& draft, const ClinvarRelease& clinvar);

/// Fills the draft's layer of regions.
void write_regions(PackDraft& draft);

/// Widens the pack's sequence and regions to those neighbourhoods.
void add_neighbourhoods(PackDraft& draft, const ClinvarRelease& clinvar);

}  // namespace varfed::pack
