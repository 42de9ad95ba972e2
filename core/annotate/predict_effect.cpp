#include "annotate/predict_effect.hpp"

#include <algorithm>

#include "annotate/protein_change.hpp"

namespace varfed::annotate {
namespace {

constexpr Terms when(bool condition, Terms terms) { return condition ? terms : 0; }

Terms intron_terms(const Range& change, int64_t from, int64_t to) {
  if (to - from <= longest_false_intron) return when(change.overlaps(from, to), term::intron);
  const bool in_region = change.touches(from + 2, from + 8) && change.start < from + 8;
  const bool at_edge = change.length() == 0 &&
                       (change.start == from || change.start == to || change.start == to - 2);
  return when(change.overlaps(from, from + 2), term::splice_donor) |
         when(change.overlaps(to - 2, to), term::splice_acceptor) |
         when(change.overlaps(from + 4, from + 5), term::splice_donor_5th_base) |
         when(change.overlaps(from + 2, from + 6), term::splice_donor_region) |
         when(change.touches(to - 17, to - 2), term::splice_polypyrimidine_tract) |
         when(change.touches(from + 2, to - 2), term::intron) |
         when(in_region || at_edge || change.overlaps(to - 8, to - 2) ||
                  change.overlaps(from - 3, from) || change.overlaps(to, to + 3),
              term::splice_region);
}

/// Of the introns from the one before `exon` on. A narrower term replaces the wider.
Terms splice_terms(const Spliced& spliced, const Range& change, size_t exon, bool exonic) {
  Terms terms = 0;
  const auto& exons = spliced.exons;
  for (size_t next = std::max<size_t>(exon, 1);
       next < exons.size() && exons[next - 1].end - 3 <= change.end; ++next) {
    terms |= intron_terms(change, exons[next - 1].end, exons[next].start);
  }
  const Terms in_donor = term::splice_donor_5th_base | term::splice_donor_region;
  return terms & ~(when((terms & (term::canonical_splice | in_donor)) != 0, term::splice_region) |
                   when((terms & term::splice_donor_5th_base) != 0, term::splice_donor_region) |
                   when(exonic, term::splice_polypyrimidine_tract));
}

Terms snv_terms(const Spliced& spliced, int64_t offset, char base, Effect& effect) {
  const int64_t place = offset - spliced.cds.start;
  const size_t codon = place / 3;
  if (codon >= spliced.protein().size()) {
    return term::incomplete_terminal_codon | term::coding_sequence;
  }
  char bases[3];
  spliced.mrna().copy(bases, 3, offset - place % 3);
  bases[place % 3] = base;
  effect.ref_residue = spliced.protein()[codon];
  effect.alt_residue = translate(bases, spliced.code);
  if (codon == 0 && spliced.has_start_codon()) {
    return effect.alt_residue == 'M' ? term::start_retained : term::start_lost;
  }
  return substitution_term(effect.ref_residue, effect.alt_residue);
}

/// The exon that a change starts in or before. An insertion between an exon and an intron leaves
/// the splice site whole, so joins the exon.
size_t first_exon(const Spliced& spliced, const Range& change) {
  return spliced.exon_after(change.start - (change.length() == 0));
}

size_t last_exon(const Spliced& spliced, const Range& change, size_t exon) {
  while (exon + 1 < spliced.exons.size() && spliced.exons[exon + 1].start < change.end) ++exon;
  return exon;
}

Terms exon_terms(const Spliced& spliced, const Range& change, size_t exon, Effect& effect) {
  if (!spliced.transcript->is_coding()) return term::non_coding_exon;
  const Spliced::Exon& first = spliced.exons[exon];
  const Spliced::Exon& last = spliced.exons[last_exon(spliced, change, exon)];
  const Range offsets = {first.offset + std::max<int64_t>(change.start - first.start, 0),
                         last.offset + std::min(change.end, last.end) - last.start};
  const Range& cds = spliced.cds;
  if (offsets.overlaps(cds.start, cds.end) && effect.cds_position == 0) {
    effect.cds_position = static_cast<int32_t>(std::max<int64_t>(offsets.start - cds.start, 0) + 1);
    effect.protein_position = (effect.cds_position + 2) / 3;
  }
  const bool inserts = change.length() == 0;
  return when(offsets.start < cds.start + inserts, term::five_prime_utr) |
         when(offsets.end > cds.end - inserts, term::three_prime_utr);
}

/// Sets the place of a change, and the terms that follow from the places of its pieces alone.
void locate(const Spliced& spliced, const Change& change, std::span<const Change> pieces,
            Effect& effect) {
  const Range& extent = spliced.extent;
  if (!change.overlaps(extent.start, extent.end)) {
    effect.terms = change.end <= extent.start ? term::upstream : term::downstream;
    return;
  }
  if (change.start <= extent.start && change.end >= extent.end &&
      std::ssize(change.alt) < change.length()) {
    effect.terms = term::transcript_ablation;
    return;
  }
  const auto touches = [&](const Range& range, size_t exon) {
    return range.touches(spliced.exons[exon].start, spliced.exons[exon].end);
  };
  if (const size_t exon = first_exon(spliced, change); touches(change, exon)) {
    effect.exon = static_cast<int32_t>(exon + 1);
    effect.last_exon = static_cast<int32_t>(last_exon(spliced, change, exon) + 1);
  } else {
    effect.intron = static_cast<int32_t>(exon);
  }
  const pack::Transcript& transcript = *spliced.transcript;
  for (const Change& piece : pieces) {
    if (!piece.overlaps(extent.start, extent.end)) continue;
    const size_t exon = first_exon(spliced, piece);
    const bool exonic = touches(piece, exon);
    effect.terms |= splice_terms(spliced, piece, exon, exonic) |
                    (exonic ? exon_terms(spliced, piece, exon, effect)
                            : when(!transcript.is_coding(), term::non_coding_transcript));
  }
  if (effect.terms == 0 && effect.cds_position == 0) effect.terms = term::upstream;
  effect.terms |= when(transcript.biotype == "nonsense_mediated_decay", term::nmd_transcript);
}

/// Whether the change lies in codons that can be trusted. Where they cannot, it says so.
bool has_codons(const Spliced& spliced, Effect& effect) {
  if (effect.cds_position == 0) return false;
  if (!spliced.frame_is_broken()) return true;
  effect.terms |= term::coding_sequence;
  effect.broken_frame = !is_canonical_splice(effect.terms);
  effect.protein_position = 0;
  return false;
}

void predict_beyond_snv(const Spliced& spliced, const Change& change, Effect& effect) {
  const Placement placement(spliced, change);
  if (placement.duplicates_exon) {
    effect.terms = term::feature_elongation;
    return;
  }
  Effect as_given = effect;
  locate(spliced, placement.change, placement.pieces, effect);
  if (placement.change.start != change.start) {
    // Models have learnt indels in their one spelling, which stands unless it misplaces this one.
    locate(spliced, change, {&change, 1}, as_given);
    if (as_given.terms == effect.terms && as_given.exon == effect.exon &&
        (as_given.cds_position == 0) == (effect.cds_position == 0)) {
      effect = as_given;
    } else {
      effect.shift = static_cast<int32_t>(placement.change.start - change.start);
    }
  }
  if (!placement.spares_start && !has_codons(spliced, effect)) return;
  const ProteinChange protein = change_protein(spliced, placement);
  effect.terms |= protein.terms;
  if (protein.place < 0 || protein.place >= std::ssize(spliced.protein())) return;
  effect.protein_position = static_cast<int32_t>(protein.place + 1);
  effect.ref_residue = spliced.protein()[protein.place];
  if (protein.terms == term::missense && protein.removed == 1)
    effect.alt_residue = protein.added[0];
}

}  // namespace

Effect predict_effect(const Spliced& spliced, const Change& change) {
  const pack::Transcript& transcript = *spliced.transcript;
  Effect effect = {.gene = transcript.gene->symbol,
                   .transcript = transcript.id,
                   .strand = static_cast<int8_t>(transcript.reverse ? -1 : 1),
                   .exon_count = static_cast<int32_t>(spliced.exons.size()),
                   .protein_length = static_cast<int32_t>(spliced.protein_length()),
                   .model = &transcript};
  if (change.snv_ref == 0) {
    predict_beyond_snv(spliced, change, effect);
    return effect;
  }
  locate(spliced, change, {&change, 1}, effect);
  if (has_codons(spliced, effect)) {
    const int64_t offset = spliced.cds.start + effect.cds_position - 1;
    effect.terms |= snv_terms(spliced, offset, change.alt[0], effect);
  }
  return effect;
}

}  // namespace varfed::annotate
