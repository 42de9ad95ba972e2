#include "annotate/hgvs.hpp"

#include <algorithm>

#include "annotate/protein_change.hpp"

namespace varfed::annotate {
namespace {

/// Such as "123", "-14", "*5" or "123+1". The middle base of an intron counts from its donor.
/// False for a base that the published transcript lacks.
bool append_position(QuickText& out, const Spliced& spliced, int64_t position) {
  const size_t index = spliced.exon_after(position);
  const Spliced::Exon& exon = spliced.exons[index];
  int64_t offset = exon.offset + std::max<int64_t>(position - exon.start, 0);
  int64_t into_intron = std::min<int64_t>(position - exon.start, 0);
  if (into_intron < 0 && position - spliced.exons[index - 1].end < -into_intron) {
    into_intron = position - spliced.exons[index - 1].end + 1;
    --offset;
  }
  const std::optional<int64_t> published = spliced.published_offset(offset);
  if (!published) return false;
  const Range numbered = spliced.published_cds();
  if (spliced.transcript->is_coding() && *published >= numbered.end) {
    out += '*';
    out.append_integer(*published - numbered.end + 1);
  } else {
    out.append_integer(*published - numbered.start + (*published >= numbered.start));
  }
  if (into_intron > 0) out += '+';
  if (into_intron != 0) out.append_integer(into_intron);
  return true;
}

bool repeats_at(const Strand& strand, int64_t start, std::string_view bases, bool inverted) {
  for (int64_t index = 0; index < std::ssize(bases); ++index) {
    const char base = inverted ? complement(bases[bases.size() - 1 - index]) : bases[index];
    if (strand.base(start + index) != base) return false;
  }
  return true;
}

void append_nucleotide_name(QuickText& out, const Spliced& spliced, const Change& change) {
  const Strand& strand = spliced.strand;
  const int64_t count = std::ssize(change.alt);
  Range named = change;
  std::string_view edit = count == 0 ? "del" : "delins";
  if (change.length() == 0) {
    const bool duplicates = repeats_at(strand, change.start - count, change.alt, false);
    named = duplicates ? Range{change.start - count, change.end}
                       : Range{change.start - 1, change.end + 1};
    edit = duplicates ? "dup" : "ins";
  } else if (count > 1 && change.length() == count &&
             repeats_at(strand, change.start, change.alt, true)) {
    edit = "inv";
  }
  if (named.start < spliced.extent.start || named.end > spliced.extent.end) return;

  out += spliced.transcript->is_coding() ? "c." : "n.";
  if (!append_position(out, spliced, named.start)) return out.clear();
  if (named.length() > 1) {
    out += '_';
    if (!append_position(out, spliced, named.end - 1)) return out.clear();
  }
  if (change.snv_ref != 0) {
    ((out += change.snv_ref) += '>') += change.alt[0];
    return;
  }
  out += edit;
  if (edit.ends_with("ins")) out += change.alt;
}

void append_residue_change(QuickText& out, char ref, int64_t position, char alt) {
  out += "p.";
  out += residue_name(ref);
  out.append_integer(position);
  out += ref == alt ? "=" : residue_name(alt);
}

/// Such as "p.Arg9_Tyr10insPro". Places count residues from 0.
void append_residues(QuickText& out, const Spliced& spliced, Range places, std::string_view edit,
                     std::string_view added) {
  if (places.start < 0 || places.end > std::ssize(spliced.protein())) return;
  const auto append_place = [&](std::string_view before, int64_t place) {
    (out += before) += residue_name(spliced.protein()[place]);
    out.append_integer(spliced.residue_number(place));
  };
  append_place("p.", places.start);
  if (places.length() > 1) append_place("_", places.end - 1);
  out += edit;
  for (const char residue : added) out += residue_name(residue);
}

void append_protein_name(QuickText& out, const Spliced& spliced, const ProteinChange& change) {
  const auto& [terms, place, removed, added] = change;
  const std::string_view protein = spliced.protein();
  const int64_t count = std::ssize(added);
  const Range one = {place, place + 1};
  if (place < 0) return;
  if ((terms & (term::start_lost | term::start_retained)) != 0) {
    out += (terms & term::start_lost) != 0 ? "p.Met1?" : "p.Met1=";
  } else if (count == 0) {
    append_residues(out, spliced, {place, place + std::max<int64_t>(removed, 1)},
                    removed == 0 ? "=" : "del", "");
  } else if (removed == 0) {
    const bool repeats = place >= count && protein.substr(place - count, count) == added;
    if (repeats) return append_residues(out, spliced, {place - count, place}, "dup", "");
    append_residues(out, spliced, {place - 1, place + 1}, "ins", added);
  } else if (added != "*" && ((terms & term::frameshift) != 0 || protein[place] == '*')) {
    const bool extends = protein[place] == '*';
    append_residues(out, spliced, one, "", added.substr(0, 1));
    out += extends ? "extTer" : "fsTer";
    if (added.ends_with('*')) return out.append_integer(count - extends);
    out += '?';
  } else if ((terms & term::stop_lost) == 0 || added.ends_with('*')) {
    append_residues(out, spliced, {place, place + removed},
                    removed == 1 && count == 1 ? "" : "delins", added);
  }
}

}  // namespace

bool append_substitution(QuickText& out, const Effect& effect) {
  constexpr Terms plain = term::missense | term::synonymous | term::stop_gained;
  if ((effect.terms & plain) == 0 || effect.alt_residue == 0 || effect.protein_position == 0) {
    return false;
  }
  append_residue_change(out, effect.ref_residue, effect.protein_position, effect.alt_residue);
  return true;
}

void write_hgvs(const Spliced& spliced, const Change& change, const Effect& effect, Hgvs& names) {
  names.coding.clear();
  names.protein.clear();
  std::string inserted;
  const Change last = shifted(change, room_ahead(spliced.strand, change), inserted);
  append_nucleotide_name(names.coding, spliced, last);
  if (!is_coding(effect.terms) || effect.protein_position == 0) return;
  if (spliced.transcript->gaps.empty() && append_substitution(names.protein, effect)) return;
  append_protein_name(names.protein, spliced, change_protein(spliced, Placement(spliced, change)));
}

}  // namespace varfed::annotate
