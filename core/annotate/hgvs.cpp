#include "annotate/hgvs.hpp"

#include <algorithm>

#include "annotate/codon_change.hpp"

namespace varfed::annotate {
namespace {

/// Moves an insertion or a deletion as far as it can go. `inserted` holds an insertion's bases.
void shift_to_three_prime(const Strand& strand, Change& change, std::string& inserted) {
  const int64_t count = std::ssize(change.alt);
  if (change.length() > 0 && count > 0) return;
  int64_t shift = 0;
  for (;; ++shift) {
    const char first = count > 0 ? change.alt[shift % count] : strand.base(change.start + shift);
    if (first == 'N' || first != strand.base(change.end + shift)) break;
  }
  change.start += shift;
  change.end += shift;
  if (count == 0) return;
  inserted = change.alt;
  std::ranges::rotate(inserted, inserted.begin() + shift % count);
  change.alt = inserted;
}

/// Such as "123", "-14", "*5" or "123+1". The middle base of an intron counts from its donor.
void append_position(QuickText& out, const Spliced& spliced, int64_t position) {
  const size_t index = spliced.exon_after(position);
  const Spliced::Exon& exon = spliced.exons[index];
  int64_t offset = exon.offset + std::max<int64_t>(position - exon.start, 0);
  int64_t into_intron = std::min<int64_t>(position - exon.start, 0);
  if (into_intron < 0 && position - spliced.exons[index - 1].end < -into_intron) {
    into_intron = position - spliced.exons[index - 1].end + 1;
    --offset;
  }
  const Range& cds = spliced.cds;
  if (spliced.transcript->is_coding() && offset >= cds.end) {
    out += '*';
    out.append_integer(offset - cds.end + 1);
  } else {
    out.append_integer(offset - cds.start + (offset >= cds.start));
  }
  if (into_intron > 0) out += '+';
  if (into_intron != 0) out.append_integer(into_intron);
}

bool repeats_at(const Strand& strand, int64_t start, std::string_view bases, bool inverted) {
  for (int64_t index = 0; index < std::ssize(bases); ++index) {
    const char base = inverted ? complement(bases[bases.size() - 1 - index]) : bases[index];
    if (strand.base(start + index) != base) return false;
  }
  return true;
}

bool append_nucleotide_name(QuickText& out, const Spliced& spliced, const Change& change) {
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
  if (named.start < spliced.extent.start || named.end > spliced.extent.end) return false;

  out += spliced.transcript->is_coding() ? "c." : "n.";
  append_position(out, spliced, named.start);
  if (named.length() > 1) {
    out += '_';
    append_position(out, spliced, named.end - 1);
  }
  if (change.snv_ref != 0) {
    ((out += change.snv_ref) += '>') += change.alt[0];
    return true;
  }
  out += edit;
  if (edit.ends_with("ins")) out += change.alt;
  return true;
}

void append_residue_change(QuickText& out, char ref, int64_t position, char alt) {
  out += "p.";
  out += residue_name(ref);
  out.append_integer(position);
  out += ref == alt ? "=" : residue_name(alt);
}

/// Writes the name of a change to a protein. Places count residues from 0.
class ProteinNamer {
 public:
  ProteinNamer(const Spliced& spliced, const Change& change, const CodonChange& codons,
               QuickText& out)
      : spliced_(spliced),
        change_(change),
        codons_(codons),
        protein_(spliced.protein()),
        out_(out) {}

  void write() {
    std::string_view ref = codons_.ref_peptide;
    std::string_view alt = codons_.alt_peptide;
    int64_t place = codons_.first_codon;
    if (place >= std::ssize(protein_) || ref.find('X') != std::string_view::npos) return;
    if (place == 0 && !spliced_.transcript->has(pack::Transcript::cds_start_incomplete) &&
        (codons_.shifts_frame || (!alt.starts_with('M') && !alt.ends_with('M')))) {
      out_ += "p.Met1?";
      return;
    }
    if (codons_.shifts_frame || (ref.ends_with('*') && alt.find('*') == std::string_view::npos)) {
      write_new_tail();
      return;
    }
    if (ref == alt) {
      append_residue_change(out_, protein_[place], place + 1, protein_[place]);
      return;
    }
    for (; !ref.empty() && alt.starts_with(ref.front()); ++place) {
      ref.remove_prefix(1);
      alt.remove_prefix(1);
    }
    while (!ref.empty() && alt.ends_with(ref.back())) {
      ref.remove_suffix(1);
      alt.remove_suffix(1);
    }
    write_in_frame(place, std::ssize(ref), std::string(alt));
  }

 private:
  void append_place(int64_t place) {
    out_ += residue_name(protein_[place]);
    out_.append_integer(place + 1);
  }

  void append_range(int64_t first, int64_t count, std::string_view edit, std::string_view added) {
    if (first < 0 || first + count > std::ssize(protein_)) return;
    out_ += "p.";
    append_place(first);
    if (count > 1) {
      out_ += '_';
      append_place(first + count - 1);
    }
    out_ += edit;
    for (const char residue : added) {
      out_ += residue_name(residue);
      if (residue == '*') break;
    }
  }

  void write_in_frame(int64_t place, int64_t removed, std::string added) {
    const int64_t length = std::ssize(protein_);
    const int64_t count = std::ssize(added);
    if (count == 0) {
      while (place + removed < length && protein_[place] == protein_[place + removed]) ++place;
      append_range(place, removed, "del", "");
    } else if (removed > 0) {
      append_range(place, removed, removed == 1 && count == 1 ? "" : "delins", added);
    } else {
      for (; place < length && protein_[place] == added.front(); ++place) {
        std::ranges::rotate(added, added.begin() + 1);
      }
      if (place >= count && protein_.substr(place - count, count) == added) {
        append_range(place - count, count, "dup", "");
      } else {
        append_range(place - 1, 2, "ins", added);
      }
    }
  }

  /// For a frameshift or a lost stop: reads on in the changed mRNA to its first stop.
  void write_new_tail() {
    const int64_t first = codons_.first_codon;
    const std::string_view mrna = spliced_.mrna();
    const int64_t from = spliced_.cds.start + first * 3;
    const std::string_view pieces[] = {mrna.substr(from, codons_.offsets.start - from), change_.alt,
                                       mrna.substr(codons_.offsets.end)};
    char codon[3];
    int64_t bases = 0;
    int64_t differs = -1;
    for (const std::string_view piece : pieces) {
      for (const char base : piece) {
        codon[bases++ % 3] = base;
        if (bases % 3 != 0) continue;
        const int64_t place = first + bases / 3 - 1;
        const char residue = translate(codon, spliced_.code);
        if (differs < 0) {
          if (place >= std::ssize(protein_)) return;
          if (residue == protein_[place] && residue != '*') continue;
          differs = place;
          append_residue_change(out_, protein_[place], place + 1, residue);
          if (residue == '*') return;
          out_ += protein_[place] == '*' ? "extTer" : "fsTer";
        } else if (residue == '*') {
          out_.append_integer(place - differs + (protein_[differs] != '*'));
          return;
        }
      }
    }
    if (differs >= 0) out_ += '?';
  }

  const Spliced& spliced_;
  const Change& change_;
  const CodonChange& codons_;
  std::string_view protein_;
  QuickText& out_;
};

}  // namespace

bool append_substitution(QuickText& out, const Effect& effect) {
  constexpr Terms plain = term::missense | term::synonymous | term::stop_gained;
  if ((effect.terms & plain) == 0 || effect.alt_residue == 0 || effect.protein_position == 0) {
    return false;
  }
  append_residue_change(out, effect.ref_residue, effect.protein_position, effect.alt_residue);
  return true;
}

void write_hgvs(const Spliced& spliced, Change change, const Effect& effect, Hgvs& names) {
  names.coding.clear();
  names.protein.clear();
  std::string inserted;
  shift_to_three_prime(spliced.strand, change, inserted);
  if (!append_nucleotide_name(names.coding, spliced, change)) return;
  if (append_substitution(names.protein, effect)) return;
  if (change.snv_ref != 0 && !is_coding(effect.terms)) return;
  if (!change.overlaps(spliced.coding_extent.start, spliced.coding_extent.end)) return;
  CodonChange codons;
  if (codons.assign(spliced, change)) ProteinNamer(spliced, change, codons, names.protein).write();
}

}  // namespace varfed::annotate
