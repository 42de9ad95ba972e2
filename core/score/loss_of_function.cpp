#include "score/loss_of_function.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory_resource>

#include "annotate/protein_change.hpp"
#include "base/strings.hpp"
#include "features/splice_sites.hpp"

namespace varfed::score {
namespace {

using annotate::Range;
using annotate::Spliced;
using enum LossOfFunction::Outcome;
namespace term = annotate::term;

/// A stop nearer than this to the last junction, or after it, does not set off decay.
constexpr int64_t decay_margin = 50;
constexpr float much_of_a_protein = 0.1F;
/// Nearly all of ClinVar's benign variants that escape decay lose less than this.
constexpr float tail_of_a_protein = 0.05F;
constexpr int64_t rescue_reach = 20;
/// In tenths of a bit. Most real sites score over 60, and chance ones far less.
constexpr int least_rescue_score = 50;
constexpr int most_rescue_deficit = 30;

float share_of(const Spliced& spliced, int64_t coding_bases) {
  const auto share = static_cast<float>(coding_bases) / static_cast<float>(spliced.cds.length());
  return std::clamp(share, 0.0F, 1.0F);
}

/// The protein is right up to the mRNA's offset `intact`, and ends at the offset `stop`.
LossOfFunction truncated(const Spliced& spliced, int64_t intact, int64_t stop) {
  if (stop < spliced.exons.back().offset - decay_margin) return {decay};
  return {.outcome = escapes_decay, .share_lost = share_of(spliced, spliced.cds.end - intact)};
}

/// The offset of the first codon, from `offset` on, that is one of `residues`.
int64_t next_codon(const Spliced& spliced, int64_t offset, std::string_view residues) {
  const std::string& mrna = spliced.mrna();
  while (offset + 3 <= std::ssize(mrna) &&
         residues.find(annotate::translate(&mrna[offset], spliced.code)) == residues.npos) {
    offset += 3;
  }
  return offset;
}

/// Translation may start again at the next methionine from `offset`.
LossOfFunction without_start(const Spliced& spliced, int64_t offset) {
  const int64_t codon = spliced.cds.start + (offset - spliced.cds.start + 2) / 3 * 3;
  const int64_t next = next_codon(spliced, codon, "M*");
  return {.outcome = start_lost, .share_lost = share_of(spliced, next - spliced.cds.start)};
}

/// The mRNA lacks these offsets.
LossOfFunction without(const Spliced& spliced, Range lost) {
  const Range& cds = spliced.cds;
  if (!lost.overlaps(cds.start, cds.end)) return {outside_coding};
  if (lost.start < cds.start + 3 && lost.end > cds.end - 3) return {gene_deleted};
  if (lost.start < cds.start + 3) return without_start(spliced, lost.end);
  if (lost.end > cds.end - 3) return truncated(spliced, lost.start, spliced.length());
  if (lost.length() % 3 == 0) {
    return {.outcome = in_frame, .share_lost = share_of(spliced, lost.length())};
  }
  // Where the sequence is unknown, a shifted frame is taken to end.
  const int64_t to_codon = (3 - (lost.start - cds.start) % 3) % 3;
  return truncated(spliced, lost.start, next_codon(spliced, lost.end + to_codon, "*X"));
}

LossOfFunction judge_deletion(const Spliced& spliced, const Range& deleted) {
  const auto& exons = spliced.exons;
  if (deleted.end <= spliced.extent.start || deleted.start >= spliced.extent.end) return {};
  // An exon that loses a splice site is skipped whole.
  const size_t first = spliced.exon_after(deleted.start - 2);
  size_t end = first;
  while (end < exons.size() && exons[end].start - 2 < deleted.end) ++end;
  if (end == first) return {};
  Range lost{exons[first].offset, exons[end - 1].offset + exons[end - 1].length()};
  const std::optional<int64_t> from = spliced.offset_of(deleted.start);
  const std::optional<int64_t> to = spliced.offset_of(deleted.end - 1);
  if (from && (to || deleted.end > spliced.extent.end)) lost.start = *from;
  if (to && (from || deleted.start < spliced.extent.start)) lost.end = *to + 1;
  const LossOfFunction loss = without(spliced, lost);
  // With the start of transcription gone too, no later methionine helps.
  if (loss.outcome == start_lost && deleted.start <= spliced.extent.start) return {gene_deleted};
  return loss.outcome == outside_coding ? LossOfFunction{} : loss;
}

/// Whether bases that join the mRNA at `offset` put a stop in its frame.
bool adds_stop(const Spliced& spliced, int64_t offset, std::string_view added) {
  const int64_t phase = std::min((offset - spliced.cds.start) % 3, offset);
  const std::string bases = spliced.mrna().substr(offset - phase, phase) + std::string(added) +
                            spliced.mrna().substr(offset, 2);
  for (size_t at = 0; at + 3 <= bases.size(); at += 3) {
    if (annotate::translate(&bases[at], spliced.code) == '*') return true;
  }
  return false;
}

/// Whether the changed sequence has a site nearly as good as the lost one, at `junction`, that
/// keeps the frame. `offset` is the junction's place in the mRNA.
template <class Motif>
bool is_rescued(const Spliced& spliced, const annotate::Change& change, const Motif& motif,
                int64_t junction, int64_t offset) {
  constexpr int64_t flank = 64;
  const bool is_donor = motif.core == 0;
  const int64_t first = std::min(change.start, junction) - flank;
  std::array<char, 1024> room{};
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::pmr::string bases(std::max(change.end, junction) + flank - first, 'N', &memory);
  spliced.strand.read(first, bases);
  const int wanted =
      std::max(least_rescue_score, motif.score(&bases[junction - first]) - most_rescue_deficit);
  bases.replace(change.start - first, change.length(), change.alt);
  // Where the exon would keep its length, counted from its other end.
  const int64_t same = junction - first + (is_donor ? 0 : std::ssize(change.alt) - change.length());
  for (int64_t growth = -rescue_reach / 3 * 3; growth <= rescue_reach; growth += 3) {
    const int64_t site = is_donor ? same + growth : same - growth;
    if (site < Motif::before || site + Motif::after > std::ssize(bases)) continue;
    if (bases.compare(site + motif.core, 2, motif.core_bases) != 0) continue;
    if (motif.score(&bases[site]) < wanted) continue;
    if (growth <= 0 ||
        !adds_stop(spliced, offset, std::string_view(bases).substr(std::min(site, same), growth))) {
      return true;
    }
  }
  return false;
}

LossOfFunction judge_splice_site(const Spliced& spliced, const annotate::Change& change,
                                 bool is_donor) {
  const features::SpliceNeighbours neighbours(spliced, change);
  const auto& site = is_donor ? neighbours.donor : neighbours.acceptor;
  if (!site) return {unknown};
  const int64_t offset = spliced.exons[site->intron + 1].offset;
  const Spliced::Exon& exon = spliced.exons[site->intron + (is_donor ? 0 : 1)];
  const Range skipped{exon.offset, exon.offset + exon.length()};
  const bool is_inside = offset > spliced.cds.start && offset < spliced.cds.end;
  if (is_inside &&
      (is_donor ? is_rescued(spliced, change, features::donor_motif, site->position, offset)
                : is_rescued(spliced, change, features::acceptor_motif, site->position, offset))) {
    return {splice_site_rescued};
  }
  if (is_donor && !is_inside) return {outside_coding};
  // The exon with the start codon cannot do without its donor: the intron is read, and soon stops.
  if (is_donor && skipped.start <= spliced.cds.start) {
    return spliced.exons.size() > 2 ? LossOfFunction{decay} : truncated(spliced, offset, offset);
  }
  LossOfFunction loss = without(spliced, skipped);
  loss.by_splicing = true;
  return loss;
}

LossOfFunction judge_new_stop(const Spliced& spliced, const annotate::Change& change) {
  const annotate::ProteinChange protein =
      annotate::change_protein(spliced, annotate::Placement(spliced, change));
  if (protein.place < 0) return {unknown};
  const int64_t intact = spliced.cds.start + 3 * protein.place;
  const int64_t growth = std::ssize(change.alt) - change.length();
  return truncated(spliced, intact, intact + 3 * std::ssize(protein.added) - growth);
}

/// The share of the protein from the first changed residue on; 0 if nothing tells its length.
float share_from_change(annotate::Annotator& annotator) {
  const annotate::Effect& effect = annotator.annotated().effect;
  int64_t before = effect.protein_position - 1;
  int64_t length = effect.protein_length;
  if (const protein::Place place = length == 0 ? annotator.profile_place() : protein::Place{}) {
    before = static_cast<int64_t>(place.index);
    length = static_cast<int64_t>(place.profile->size());
  }
  if (before < 0 || length == 0) return 0;
  return static_cast<float>(std::max<int64_t>(length - before, 1)) / static_cast<float>(length);
}

/// Without sequence, only an exon's number tells of decay.
LossOfFunction judge_annotation(annotate::Annotator& annotator) {
  const annotate::Effect& effect = annotator.annotated().effect;
  if ((effect.terms & term::transcript_ablation) != 0) return {gene_deleted};
  if ((effect.terms & term::start_lost) != 0) return {start_lost};
  if (annotate::is_canonical_splice(effect.terms)) return {unknown};
  if (effect.exon > 0 && effect.exon + 1 < effect.exon_count) return {decay};
  const bool in_last_exon = effect.exon > 0 && effect.exon == effect.exon_count;
  return {.outcome = in_last_exon ? escapes_decay : unknown,
          .share_lost = share_from_change(annotator)};
}

}  // namespace

LossOfFunction judge_loss_of_function(annotate::Annotator& annotator) {
  const annotate::Effect& effect = annotator.annotated().effect;
  const annotate::Variant& variant = annotator.annotated().variant;
  const bool loses_start = (effect.terms & term::start_lost) != 0;
  const bool is_candidate = annotate::is_loss_of_function(effect.terms) || loses_start;
  if (!is_candidate && !variant.is_large_deletion()) return {};
  if (effect.model == nullptr) return is_candidate ? judge_annotation(annotator) : LossOfFunction{};
  if (!effect.model->is_coding()) return {variant.is_large_deletion() ? none : outside_coding};
  const Spliced& spliced = annotator.spliced(effect);
  if (variant.is_large_deletion()) {
    return judge_deletion(spliced,
                          annotate::oriented(variant.start, variant.end, effect.model->reverse));
  }
  if (loses_start) return without_start(spliced, std::max<int64_t>(spliced.cds.start + 3, 0));
  const annotate::Change& change = annotator.surroundings().change;
  if (!annotate::is_canonical_splice(effect.terms)) return judge_new_stop(spliced, change);
  return judge_splice_site(spliced, change, (effect.terms & term::splice_acceptor) == 0);
}

Pvs1 LossOfFunction::strength() const {
  if (outcome == decay || outcome == gene_deleted) return Pvs1::very_strong;
  if (outcome == start_lost) return Pvs1::supporting;
  if (outcome != escapes_decay && outcome != in_frame) return Pvs1::none;
  return share_lost > much_of_a_protein ? Pvs1::strong : Pvs1::moderate;
}

bool LossOfFunction::is_doubtful() const {
  if (outcome == splice_site_rescued || outcome == outside_coding) return true;
  return (outcome == escapes_decay || outcome == unknown) && share_lost > 0 &&
         share_lost <= tail_of_a_protein;
}

void LossOfFunction::append_words(std::string& out) const {
  constexpr std::string_view words[] = {
      "",
      "without its gene's sequence, escape from nonsense-mediated decay cannot be judged",
      "nonsense-mediated decay is expected",
      "no protein is made",
      "it escapes nonsense-mediated decay",
      "it keeps the reading frame",
      "a splice site within 20 bases may rescue it and keep the reading frame",
      "the splice site lies outside the coding sequence",
      "the start codon is lost"};
  if (by_splicing && outcome != outside_coding) out += "if the exon is skipped, ";
  out += words[static_cast<size_t>(outcome)];
  if (share_lost == 0) return;
  if (outcome == start_lost && share_lost > 0.99F) return;
  out += outcome == start_lost ? ", and the next methionine comes after " : ", and it loses ";
  if (share_lost < 0.01F) out += "under ";
  // Rounded up, so that a share shown as 10% is not over the guidance's limit.
  append_integer(out, static_cast<int64_t>(std::ceil(100 * share_lost)));
  out += "% of the protein";
}

}  // namespace varfed::score
