#include "annotate/protein_change.hpp"

#include <algorithm>
#include <optional>

namespace varfed::annotate {
namespace {

constexpr size_t npos = std::string_view::npos;

/// All that a change does to the mRNA from the start codon on, as one replacement.
struct MrnaEdit : Range {
  std::string alt;
  bool touches_start = false;
  bool touches_stop = false;

  int64_t growth() const { return std::ssize(alt) - length(); }
};

/// Nothing where a splice site or an end of the transcript is lost, so that the mRNA is not known.
/// A deletion from one exon into another joins them.
std::optional<MrnaEdit> edit_of(const Spliced& spliced, const Placement& placement) {
  std::optional<MrnaEdit> edit;
  const Range& cds = spliced.cds;
  for (const Change& piece : placement.pieces) {
    const std::optional<Range> offsets = spliced.offsets_of(piece);
    const bool same_length = piece.length() == std::ssize(piece.alt);
    if ((!offsets || same_length) && breaks_splice_site(spliced, piece)) return std::nullopt;
    if (!offsets) {
      const size_t exon = spliced.exon_after(piece.start);
      if (exon < spliced.exons.size() && spliced.exons[exon].start < piece.end) return std::nullopt;
      continue;
    }
    if (offsets->end <= cds.start) continue;
    if (!edit) edit = MrnaEdit{{offsets->start, offsets->start}};
    edit->alt.append(spliced.mrna(), edit->end, offsets->start - edit->end).append(piece.alt);
    edit->end = offsets->end;
    edit->touches_start |= offsets->overlaps(cds.start, cds.start + 3) && spliced.has_start_codon();
    edit->touches_stop |= offsets->overlaps(cds.end - 3, cds.end) && spliced.has_stop_codon();
  }
  return edit;
}

/// Translates the changed mRNA, and compares. Places count residues from 0.
class Retranslation {
 public:
  Retranslation(const Spliced& spliced, const MrnaEdit& edit)
      : spliced_(spliced),
        edit_(edit),
        old_(spliced.protein()),
        new_(spliced.changed_protein),
        start_(spliced.cds.start) {}

  ProteinChange compare() {
    if (edit_.touches_start && !find_start()) {
      const bool inside = edit_.start >= spliced_.cds.start;
      const Terms length = length_term() & (term::frameshift | term::inframe_deletion);
      return {.terms = term::start_lost | (inside ? length : 0), .place = 0};
    }
    growth_ = edit_.growth() - (start_ - spliced_.cds.start);
    const int64_t size = std::ssize(old_);
    const int64_t first = std::max<int64_t>(edit_.start - spliced_.cds.start, 0) / 3;
    const int64_t past = std::min((edit_.end - spliced_.cds.start + 2) / 3, size);
    if (first >= size) return {.terms = term::incomplete_terminal_codon | term::coding_sequence};
    if (old_.substr(first, std::max<int64_t>(past - first, 1)).find('X') != npos) {
      return {.terms = length_term()};
    }
    const bool in_frame = translate_from(first, past);
    const int64_t place = std::ranges::mismatch(old_, new_).in1 - old_.begin();
    if (in_frame ? old_ == new_ : place == size && spliced_.has_stop_codon()) {
      return unchanged(first);
    }
    if (in_frame) return compare_in_frame(place);
    if (place == size || place == std::ssize(new_) || old_[place] == 'X') {
      return {.terms = edit_.touches_stop ? Terms{term::stop_lost} : length_term()};
    }
    return compare_tails(place, past);
  }

 private:
  char base_at(int64_t offset) const {
    if (offset >= edit_.start + std::ssize(edit_.alt)) {
      offset -= edit_.growth();
    } else if (offset >= edit_.start) {
      return edit_.alt[offset - edit_.start];
    }
    return offset >= 0 && offset < spliced_.length() ? spliced_.mrna()[offset] : 'N';
  }

  std::string codon_at(int64_t offset) const {
    return {base_at(offset), base_at(offset + 1), base_at(offset + 2)};
  }

  char residue_at(int64_t place) const {
    if (place == 0 && edit_.touches_start) return old_[0];
    const std::string codon = codon_at(start_ + place * 3);
    const auto was_selenocysteine = [this](int64_t at) {
      return at >= 0 && at < std::ssize(old_) && old_[at] == 'U';
    };
    const bool recoded =
        codon == "TGA" && (was_selenocysteine(place) ||
                           (growth_ % 3 == 0 && was_selenocysteine(place - growth_ / 3)));
    return recoded ? 'U' : translate(codon.data(), spliced_.code);
  }

  /// A start codon that the change rewrites may stand in step with what follows, or what precedes.
  bool find_start() {
    const auto starts_at = [this](int64_t offset) {
      const std::string codon = codon_at(offset);
      return translate(codon.data(), spliced_.code) == 'M' ||
             codon == spliced_.mrna().substr(start_, 3);
    };
    const int64_t in_step = start_ + edit_.growth();
    if (in_step + 3 > edit_.start && starts_at(in_step)) {
      start_ = in_step;
      return true;
    }
    return edit_.start >= start_ && starts_at(start_);
  }

  /// Makes the new protein. True if it ends as the old one does, rather than reading on.
  bool translate_from(int64_t first, int64_t past) {
    new_ = old_.substr(0, first);
    if (growth_ % 3 == 0) {
      for (int64_t place = first; place < past + growth_ / 3; ++place) new_ += residue_at(place);
      new_ += old_.substr(past);
      const bool keeps_end = past < std::ssize(old_) || !spliced_.has_stop_codon() ||
                             (std::ssize(new_) > first && new_.ends_with('*'));
      // A stop that the change adds after the last residue shortens nothing.
      const size_t stop = new_.find('*');
      if (stop != npos && stop + 1 >= old_.size()) new_.resize(stop + 1);
      if (keeps_end) return true;
      new_.resize(first);
    }
    while (!new_.ends_with('*')) {
      const char residue = residue_at(std::ssize(new_));
      if (residue == 'X') break;
      new_ += residue;
    }
    return false;
  }

  /// What the lengths alone say.
  Terms length_term() const {
    if (edit_.growth() % 3 != 0) return term::frameshift;
    if (edit_.growth() == 0) return term::coding_sequence;
    if (edit_.length() == 0) return term::inframe_insertion;
    return edit_.alt.empty() ? term::inframe_deletion : term::protein_altering;
  }

  ProteinChange unchanged(int64_t first) const {
    if (edit_.touches_start) return {.terms = term::start_retained, .place = 0};
    if (!edit_.touches_stop && growth_ == 0) return {.terms = term::synonymous, .place = first};
    return {.terms = term::stop_retained, .place = std::ssize(old_) - 1};
  }

  ProteinChange compare_in_frame(int64_t place) const {
    std::string_view removed = old_.substr(place);
    std::string_view added = std::string_view(new_).substr(place);
    while (!removed.empty() && added.ends_with(removed.back())) {
      removed.remove_suffix(1);
      added.remove_suffix(1);
    }
    if (added.find('X') != npos) return {.terms = length_term()};
    if (added.starts_with('*')) return {term::stop_gained, place, 1, "*"};
    Terms terms = term::protein_altering;
    if (const size_t stop = added.find('*'); stop != npos) {
      added = added.substr(0, stop + 1);
      terms = term::stop_gained;
    } else if (removed.size() == added.size()) {
      terms = term::missense;
    } else if (removed.empty()) {
      terms = term::inframe_insertion;
    } else if (added.empty() || edit_.alt.empty()) {
      terms = term::inframe_deletion;
    }
    return {terms, place, std::ssize(removed), added};
  }

  /// For a frameshift or a lost stop. The change ends in the codon before `past`.
  ProteinChange compare_tails(int64_t place, int64_t past) const {
    const bool shifts = growth_ % 3 != 0 && edit_.end <= spliced_.cds.end && old_[place] != '*';
    // As in VEP, a frameshift also gains a stop if that lies among the codons that it rewrites.
    const bool stops_within = new_.ends_with('*') && std::ssize(new_) < std::ssize(old_) &&
                              (!shifts || std::ssize(new_) * 3 <= past * 3 + growth_);
    Terms terms = shifts ? Terms{term::frameshift} : 0;
    if (stops_within) {
      terms |= term::stop_gained;
    } else if (!shifts || (edit_.touches_stop && new_[place] != '*')) {
      terms |= term::stop_lost;
    }
    return {terms, place, new_[place] == '*' ? 1 : std::ssize(old_) - place,
            std::string_view(new_).substr(place)};
  }

  const Spliced& spliced_;
  const MrnaEdit& edit_;
  std::string_view old_;
  std::string& new_;
  int64_t start_;       ///< of translation, in the changed mRNA
  int64_t growth_ = 0;  ///< of what follows that
};

}  // namespace

ProteinChange change_protein(const Spliced& spliced, const Placement& placement) {
  if (placement.spares_start) return {.terms = term::start_retained, .place = 0};
  if (const std::optional<MrnaEdit> edit = edit_of(spliced, placement)) {
    return Retranslation(spliced, *edit).compare();
  }
  Terms terms = 0;
  const Range& coding = spliced.coding_extent;
  for (const Change& piece : placement.pieces) {
    if (piece.overlaps(coding.start, coding.start + 3) && spliced.has_start_codon()) {
      terms |= term::start_lost;
    }
    if (piece.overlaps(coding.end - 3, coding.end) && spliced.has_stop_codon()) {
      terms |= term::stop_lost;
    }
  }
  return {.terms = terms != 0 ? terms : term::coding_sequence};
}

Terms substitution_term(char ref, char alt) {
  if (ref == 'X' || alt == 'X') return term::coding_sequence;
  if (ref == '*') return alt == '*' ? term::stop_retained : term::stop_lost;
  if (alt == '*') return term::stop_gained;
  return ref == alt ? term::synonymous : term::missense;
}

}  // namespace varfed::annotate
