#include "annotate/name_locator.hpp"

#include <algorithm>

#include "annotate/placement.hpp"
#include "annotate/predict_effect.hpp"

namespace varfed::annotate {
namespace {

using Edit = io::DnaChange::Edit;

/// Of a deletion. A replacement has no symbol of its own, so it is spelt up to a far greater size.
constexpr int64_t longest_spelt = 1000;
constexpr int64_t longest_spelt_replacement = 1'000'000;

std::string bases_of(const Strand& strand, const Range& range) {
  std::string bases(range.length(), 'N');
  strand.read(range.start, bases);
  return bases;
}

bool is_known(std::string_view bases) { return bases.find('N') == std::string_view::npos; }

/// The reverse of Spliced::published_offset.
int64_t offset_in_exons(const Spliced& spliced, int64_t published) {
  int64_t offset = published;
  for (const io::AlignmentGap gap : spliced.transcript->gaps) {
    if (spliced.published_offset(offset) == published) break;
    offset -= gap.bases;
  }
  if (spliced.published_offset(offset) == published) return offset;
  throw Refusal(Problem::no_sequence, "the genome lacks this base of {}", spliced.transcript->id);
}

int64_t position_of(const Spliced& spliced, char prefix, const io::NamedPosition& named) {
  const std::string_view id = spliced.transcript->id;
  const Range numbered =
      prefix == 'c' ? spliced.published_cds() : Range{spliced.exons[0].offset, spliced.length()};
  if (prefix == 'c' && !named.after_stop && named.base > numbered.length()) {
    throw Refusal(Problem::unreadable, "the coding sequence of {} ends at c.{}", id,
                  numbered.length());
  }
  const int64_t published =
      (named.after_stop ? numbered.end : numbered.start) + named.base - (named.base > 0);
  // Names of promoter variants count on from the transcript's end, though HGVS does not.
  const int64_t offset = offset_in_exons(spliced, published);
  if (offset < -gene_reach || offset >= spliced.length() + gene_reach) {
    throw Refusal(Problem::unreadable, "the position lies far outside {}", id);
  }
  const int64_t position = spliced.position_at(offset);
  if (named.into_intron == 0) return position;
  const int64_t inside = position + named.into_intron;
  const bool follows = named.into_intron > 0;
  if (spliced.offset_of(position + (follows ? 1 : -1)) || !spliced.offset_of(position)) {
    throw Refusal(Problem::unreadable, "no exon of {} {} at {}.{}{}", id,
                  follows ? "ends" : "starts", prefix, named.after_stop ? "*" : "", named.base);
  }
  if (spliced.offset_of(inside) ||
      spliced.exon_after(inside) != spliced.exon_after(position + (follows ? 1 : -1))) {
    throw Refusal(Problem::unreadable, "this intron of {} is shorter than {} bases", id,
                  std::abs(named.into_intron));
  }
  return inside;
}

/// The bases that a change is about. Older names give only the first, as in "c.68delAG".
Range range_of(int64_t first, int64_t last, const io::DnaChange& change) {
  if (last < first) throw Refusal(Problem::unreadable, "its positions are in the wrong order");
  if (change.edit == Edit::insertion) {
    if (last == first + 1) return {last, last};
    throw Refusal(Problem::unreadable, "an insertion must name the two bases that it lies between");
  }
  const int64_t stated = std::max<int64_t>(std::ssize(change.stated), change.stated_count);
  if (stated == 0 || stated == last - first + 1) return {first, last + 1};
  if (first == last) return {first, first + stated};
  throw Refusal(Problem::unreadable, "it states {} bases, but its positions span {}", stated,
                last - first + 1);
}

void check_stated(const Strand& strand, const Range& range, std::string_view stated,
                  std::string_view reference) {
  const std::string found = bases_of(strand, {range.start, range.start + std::ssize(stated)});
  const auto agrees = [](char said, char base) { return said == base || base == 'N'; };
  if (std::ranges::equal(stated, found, agrees)) return;
  constexpr size_t most = 20;
  throw Refusal(Problem::ref_mismatch, "the name says {} but {} has {} there",
                stated.substr(0, most), reference, found.substr(0, most));
}

Located apply(const Strand& strand, const Range& range, const io::DnaChange& change,
              std::string_view reference) {
  const Range forward = oriented(range.start, range.end, strand.reverse);
  if (forward.start < 0 || forward.end > strand.genome->pack().contigs()[strand.contig].length) {
    throw Refusal(Problem::unreadable, "it reaches past the end of the chromosome");
  }
  check_stated(strand, range, change.stated, reference);
  const bool duplicates = change.edit == Edit::duplication;
  if (change.edit == Edit::replacement || change.edit == Edit::insertion) {
    const bool substitutes = change.stated.size() == 1 && change.inserted.size() == 1;
    return {range, change.inserted, {}, substitutes ? change.stated[0] : '\0'};
  }
  std::string bases = range.length() > longest_insertion ? "N" : bases_of(strand, range);
  if (change.has_open_ends || (!is_known(bases) && range.length() >= large_deletion)) {
    return {range, {}, duplicates ? "<DUP>" : "<INV>"};
  }
  if (!is_known(bases)) throw Refusal(Problem::no_sequence, "{}", no_sequence_note);
  if (duplicates) return {{range.end, range.end}, bases};
  reverse_complement(bases);
  return {range, bases};
}

}  // namespace

Located locate_on_transcript(const Spliced& spliced, char prefix, const io::DnaChange& change) {
  const std::string_view id = spliced.transcript->id;
  if (prefix == 'c' && !spliced.transcript->is_coding()) {
    throw Refusal(Problem::unreadable, "{} is not coding, so its names start with n.", id);
  }
  const int64_t first = position_of(spliced, prefix, change.first);
  int64_t last = position_of(spliced, prefix, change.last);
  // Between the last base of one exon and the first of the next, it joins the first exon.
  const std::optional<int64_t> offset = spliced.offset_of(first);
  if (change.edit == Edit::insertion && offset && spliced.offset_of(last) == *offset + 1) {
    last = first + 1;
  }
  return apply(spliced.strand, range_of(first, last, change), change, id);
}

Located locate_on_genome(const Strand& forward, const io::DnaChange& change) {
  const Range range = range_of(change.first.base - 1, change.last.base - 1, change);
  return apply(forward, range, change, "the genome");
}

SpeltAllele spell(const Strand& strand, const Located& located) {
  const Strand forward = {strand.genome, strand.contig};
  const std::string& chrom = strand.genome->pack().contigs()[strand.contig].name;
  Range range = oriented(located.start, located.end, strand.reverse);
  std::string alt = located.alt;
  if (strand.reverse) reverse_complement(alt);
  if (located.ref != 0) {
    return {chrom, range.end, {strand.reverse ? complement(located.ref) : located.ref}, alt};
  }
  const auto symbolic = [&](const Range& span, std::string_view symbol) {
    return SpeltAllele{
        chrom, span.start, {forward.base(span.start - 1)}, std::string(symbol), span.end};
  };
  if (!located.symbol.empty()) return symbolic(range, located.symbol);
  // A name lies at the 3' end of its repeat, which may be outside the pack's regions.
  const Change given = {range, alt};
  range = shifted(given, -room_behind(forward, given), alt);
  const bool is_long = range.length() > (alt.empty() ? longest_spelt : longest_spelt_replacement);
  const std::string ref = is_long ? "N" : bases_of(forward, range);
  io::Allele allele = {.chrom = chrom, .pos = range.start + !ref.empty(), .ref = ref, .alt = alt};
  const bool as_span = !is_known(ref) && range.length() - std::ssize(alt) >= large_deletion;
  if (as_span) {
    allele.form = io::Allele::Form::span;
    allele.span_start = range.start;
    allele.span_end = range.end;
  }
  Normaliser normaliser(strand.genome);
  AnnotatedAllele normal;
  normaliser.normalise(allele, normal);
  if (!normal.scorable()) throw Refusal(normal.problem, "{}", normal.note);

  const Range left = {normal.variant.start, normal.variant.end};
  if (as_span) return symbolic(left, "<DEL>");
  SpeltAllele spelt = {chrom, left.start + 1, bases_of(forward, left),
                       std::string(normal.variant.alt)};
  if (!spelt.ref.empty() && !spelt.alt.empty()) return spelt;
  const char before = forward.base(left.start - 1);
  if (before != 'N') return {chrom, left.start, before + spelt.ref, before + spelt.alt};
  spelt.pos -= spelt.ref.empty();
  (spelt.ref.empty() ? spelt.ref : spelt.alt) = "-";
  return spelt;
}

}  // namespace varfed::annotate
