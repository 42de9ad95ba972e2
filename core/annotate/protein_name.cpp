#include "annotate/protein_name.hpp"

#include <algorithm>

#include "annotate/hgvs.hpp"
#include "annotate/predict_effect.hpp"
#include "annotate/protein_change.hpp"

namespace varfed::annotate {
namespace {

using Edit = io::ResidueChange::Edit;

Terms terms_of(const io::ResidueChange& change) {
  const std::string& added = change.added;
  const bool keeps_start = change.edit == Edit::insertion || change.edit == Edit::duplication;
  if (change.first == 1 && !keeps_start && !added.starts_with('M')) return term::start_lost;
  if (change.is_substitution()) return substitution_term(change.first_residue, added[0]);
  if (change.edit == Edit::unknown) return term::coding_sequence;
  if (change.edit == Edit::frameshift) return term::frameshift;
  if (change.last_residue == '*' && change.edit != Edit::insertion) return term::stop_lost;
  if (added.ends_with('*')) return term::stop_gained;
  if (change.edit == Edit::extension) return term::protein_altering;
  if (change.edit != Edit::replacement) return term::inframe_insertion;
  if (added.empty()) return term::inframe_deletion;
  return std::ssize(added) == change.last - change.first + 1 ? term::missense
                                                             : term::protein_altering;
}

}  // namespace

Effect effect_of(const io::ResidueChange& change) {
  return {.terms = terms_of(change),
          .preferred = true,
          .ref_residue = change.first_residue,
          .alt_residue = change.is_substitution() ? change.added[0] : '\0',
          .protein_position = static_cast<int32_t>(change.first)};
}

void check_residues(const io::ResidueChange& change, std::string_view protein_name,
                    const std::function<char(int64_t)>& residue_at) {
  for (const auto& [position, stated] : {std::pair(change.first, change.first_residue),
                                         std::pair(change.last, change.last_residue)}) {
    const char found = residue_at(position);
    if (found == stated || (position == 1 && stated == 'M')) continue;
    if (found == 'X') {
      throw Refusal(Problem::no_sequence, "residue {} of {} is not known", position, protein_name);
    }
    if (found == 0) {
      throw Refusal(Problem::ref_mismatch, "{} has fewer than {} residues", protein_name, position);
    }
    // As in E6V, the old name of the sickle cell variant.
    const bool fits_next = residue_at(position + 1) == stated;
    throw Refusal(Problem::ref_mismatch, "the name says {} but {} has {} at {}{}",
                  residue_name(stated), protein_name, residue_name(found), position,
                  fits_next ? " (an older name may not count the first Met)" : "");
  }
}

int64_t place_of(const Spliced& spliced, int64_t position) {
  const int64_t place = 2 * position - 1 - spliced.residue_number(position - 1);
  return spliced.residue_number(place) == position ? place : -1;
}

Hgvs names_of(const Spliced& spliced, const Located& located) {
  Hgvs names;
  if (!located.symbol.empty()) return names;
  Change change = trimmed(spliced.strand, {located, located.alt});
  if (change.length() == 0 && change.alt.empty()) return names;
  if (change.length() == 1 && change.alt.size() == 1) {
    change.snv_ref = spliced.strand.base(change.start);
  }
  write_hgvs(spliced, change, predict_effect(spliced, change), names);
  return names;
}

bool is_same_change(const io::ResidueChange& stated, std::string_view written) {
  if (!written.starts_with("p.")) return false;
  written.remove_prefix(2);
  const std::optional<io::ResidueChange> found = io::take_residue_change(written);
  if (!found || found->first != stated.first || found->first_residue != stated.first_residue) {
    return false;
  }
  if (found->edit == Edit::unknown) return terms_of(stated) == term::start_lost;
  // "p.Ter110Gln" is short for an extension.
  const bool same_edit =
      found->edit == stated.edit || (found->edit == Edit::extension && stated.is_substitution());
  return same_edit && found->last == stated.last &&
         (found->added == stated.added ||
          (stated.edit == Edit::frameshift && stated.added.empty())) &&
         (found->new_stop == stated.new_stop || stated.new_stop == 0);
}

std::vector<Located> substitutions_giving(const Spliced& spliced, const io::ResidueChange& change) {
  std::vector<Located> found;
  const int64_t codon = spliced.cds.start + place_of(spliced, change.first) * 3;
  for (int64_t offset = codon; offset < codon + 3; ++offset) {
    const int64_t position = spliced.position_at(offset);
    for (const char base : base_letters) {
      const Located snv = {{position, position + 1}, {base}, {}, spliced.strand.base(position)};
      if (is_same_change(change, names_of(spliced, snv).protein.view())) found.push_back(snv);
    }
  }
  return found;
}

std::vector<Located> clinvar_changes_giving(const Spliced& spliced,
                                            const io::ResidueChange& change) {
  // A repeat can put an indel this far from the first residue that it changes.
  constexpr int64_t reach = 100;
  const Strand& strand = spliced.strand;
  const auto position_of = [&](int64_t residue) {
    return spliced.position_at(spliced.cds.start + place_of(spliced, residue) * 3);
  };
  const Range near =
      oriented(position_of(change.first) - reach, position_of(change.last) + reach, strand.reverse);
  std::vector<Located> found;
  strand.genome->visit_clinvar(
      strand.contig, near.start, near.end, [&](const pack::KnownVariant& known) {
        if (known.is_reference) return;
        found.push_back({oriented(known.start, known.end, strand.reverse), std::string(known.alt)});
        if (strand.reverse) reverse_complement(found.back().alt);
      });
  std::erase_if(found, [&](const Located& known) {
    return !is_same_change(change, names_of(spliced, known).protein.view());
  });
  return found;
}

}  // namespace varfed::annotate
