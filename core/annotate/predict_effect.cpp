#include "annotate/predict_effect.hpp"

#include <algorithm>

namespace varfed::annotate {
namespace {

/// Gene models bridge an error in the genome with a gap this short. It is never spliced.
constexpr int64_t longest_false_intron = 12;

constexpr Terms when(bool condition, Terms terms) { return condition ? terms : 0; }

bool has(std::string_view peptide, char residue) {
  return peptide.find(residue) != std::string_view::npos;
}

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

bool has_start(const Spliced& spliced) {
  return !spliced.transcript->has(pack::Transcript::cds_start_incomplete);
}

Terms substitution_terms(char ref, char alt) {
  if (ref == 'X' || alt == 'X') return term::coding_sequence;
  if (ref == '*') return alt == '*' ? term::stop_retained : term::stop_lost;
  if (alt == '*') return term::stop_gained;
  return ref == alt ? term::synonymous : term::missense;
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
  if (codon == 0 && has_start(spliced)) {
    return effect.alt_residue == 'M' ? term::start_retained : term::start_lost;
  }
  return substitution_terms(effect.ref_residue, effect.alt_residue);
}

/// Whether one text is the other with a single piece cut out.
bool is_cut_from(std::string_view longer, std::string_view shorter) {
  const size_t shared = std::ranges::mismatch(longer, shorter).in2 - shorter.begin();
  return longer.ends_with(shorter.substr(shared));
}

Terms length_terms(const CodonChange& codons) {
  if (codons.shifts_frame) return term::frameshift;
  const std::string_view ref = codons.ref_peptide;
  std::string_view alt = codons.alt_peptide;
  if (codons.alt_codons.size() < codons.ref_codons.size()) {
    if (is_cut_from(codons.ref_codons, codons.alt_codons)) return term::inframe_deletion;
  } else {
    if (has(alt, '*')) alt = alt.substr(0, alt.find('*') + 1);
    if (alt.starts_with(ref) || alt.ends_with(ref)) return term::inframe_insertion;
  }
  return when(!ref.starts_with('*') && !alt.starts_with('*'), term::protein_altering);
}

Terms peptide_terms(const CodonChange& codons) {
  const std::string_view ref = codons.ref_peptide;
  const std::string_view alt = codons.alt_peptide;
  if (ref.starts_with('*') && alt.starts_with('*')) return term::stop_retained;
  const Terms stops = when(has(alt, '*') && !has(ref, '*'), term::stop_gained) |
                      when(has(ref, '*') && !has(alt, '*'), term::stop_lost);
  if (codons.alt_codons.size() != codons.ref_codons.size()) return stops | length_terms(codons);
  if (stops != 0) return stops;
  if (ref.empty() || has(ref, 'X') || has(alt, 'X')) return term::coding_sequence;
  return ref == alt ? term::synonymous : term::missense;
}

/// The amino acid of the three bases from `offset` in the changed mRNA.
char residue_after(const Spliced& spliced, const Range& offsets, std::string_view alt,
                   int64_t offset) {
  char codon[3];
  for (char& base : codon) {
    const int64_t inside = offset - offsets.start;
    const int64_t source = inside < 0 ? offset : offset - std::ssize(alt) + offsets.length();
    if (inside >= 0 && inside < std::ssize(alt)) {
      base = alt[inside];
    } else {
      base = source >= 0 && source < spliced.length() ? spliced.mrna()[source] : 'N';
    }
    ++offset;
  }
  return translate(codon, spliced.code);
}

/// For a change of several bases: whether a start or a stop still stands where the protein's did.
Terms terminus_terms(const Spliced& spliced, const Change& change, bool inside_cds) {
  const Range& cds = spliced.cds;
  const std::optional<Range> offsets = spliced.offsets_of(change);
  const Range& extent = spliced.coding_extent;
  Terms terms = 0;
  if (has_start(spliced) && (offsets ? offsets->overlaps(cds.start, cds.start + 3)
                                     : change.overlaps(extent.start, extent.start + 3))) {
    // The start must stay in step with the rest of the protein, which the change has moved.
    const int64_t moved = offsets ? std::ssize(change.alt) - offsets->length() : 0;
    const bool kept =
        offsets &&
        (residue_after(spliced, *offsets, change.alt, cds.start + moved) == 'M' ||
         (moved % 3 == 0 && residue_after(spliced, *offsets, change.alt, cds.start) == 'M'));
    terms |= kept ? term::start_retained : term::start_lost;
  }
  if (!inside_cds && offsets && offsets->overlaps(cds.end - 3, cds.end) &&
      !spliced.transcript->has(pack::Transcript::cds_end_incomplete)) {
    const bool kept = residue_after(spliced, *offsets, change.alt, cds.end - 3) == '*' &&
                      offsets->start >= cds.end - 3;
    terms |= kept ? term::stop_retained : term::stop_lost;
  }
  return terms;
}

Terms indel_terms(const Spliced& spliced, const Change& change, CodonChange& codons,
                  Effect& effect) {
  const bool inside = codons.assign(spliced, change);
  const Terms termini = terminus_terms(spliced, change, inside);
  Terms terms = inside ? peptide_terms(codons) : 0;
  if (inside && codons.first_codon < std::ssize(spliced.protein())) {
    effect.ref_residue = spliced.protein()[codons.first_codon];
  }
  if ((termini & term::start_retained) != 0) terms &= ~Terms{term::frameshift};
  if ((termini & term::start_lost) != 0) terms &= term::frameshift | term::inframe_deletion;
  terms |= termini;
  return terms != 0 ? terms : term::coding_sequence;
}

/// The first exonic base of the change, or the place of an insertion, as an offset.
int64_t first_offset(const Spliced::Exon& exon, const Range& change) {
  return exon.offset + std::max<int64_t>(change.start - exon.start, 0);
}

Terms exon_terms(const Spliced& spliced, const Change& change, size_t exon, CodonChange& codons,
                 Effect& effect) {
  if (!spliced.transcript->is_coding()) return term::non_coding_exon;
  const auto& exons = spliced.exons;
  size_t last = exon;
  while (last + 1 < exons.size() && exons[last + 1].start < change.end) ++last;
  const Range offsets = {
      first_offset(exons[exon], change),
      exons[last].offset + std::min(change.end, exons[last].end) - exons[last].start};
  const Range& cds = spliced.cds;
  const bool inserts = change.length() == 0;
  Terms terms = when(offsets.start < cds.start + inserts, term::five_prime_utr) |
                when(offsets.end > cds.end - inserts, term::three_prime_utr);
  if (!offsets.overlaps(cds.start, cds.end)) return terms;
  effect.cds_position = static_cast<int32_t>(std::max<int64_t>(offsets.start - cds.start, 0) + 1);
  effect.protein_position = (effect.cds_position + 2) / 3;
  if (change.snv_ref != 0) {
    return snv_terms(spliced, offsets.start, change.alt[0], effect);
  }
  return terms | indel_terms(spliced, change, codons, effect);
}

}  // namespace

Effect predict_effect(const Spliced& spliced, const Change& change, CodonChange& codons) {
  const pack::Transcript& transcript = *spliced.transcript;
  Effect effect = {.gene = transcript.gene->symbol,
                   .transcript = transcript.id,
                   .strand = static_cast<int8_t>(transcript.reverse ? -1 : 1),
                   .exon_count = static_cast<int32_t>(spliced.exons.size()),
                   .protein_length = static_cast<int32_t>(spliced.protein_length()),
                   .model = &transcript};
  const Range& extent = spliced.extent;
  if (!change.overlaps(extent.start, extent.end)) {
    effect.terms = change.end <= extent.start ? term::upstream : term::downstream;
    return effect;
  }
  if (change.start <= extent.start && change.end >= extent.end &&
      std::ssize(change.alt) < change.length()) {
    effect.terms = term::transcript_ablation;
    return effect;
  }

  // An insertion between an exon and an intron leaves the splice site whole, so joins the exon.
  const size_t exon = spliced.exon_after(change.start - (change.length() == 0));
  const bool exonic = change.touches(spliced.exons[exon].start, spliced.exons[exon].end);
  (exonic ? effect.exon : effect.intron) = static_cast<int32_t>(exon + exonic);
  effect.terms = splice_terms(spliced, change, exon, exonic);
  if (exonic) effect.terms |= exon_terms(spliced, change, exon, codons, effect);
  effect.terms |= when(!exonic && !transcript.is_coding(), term::non_coding_transcript) |
                  when(transcript.biotype == "nonsense_mediated_decay", term::nmd_transcript);
  return effect;
}

}  // namespace varfed::annotate
