#include "annotate/annotator.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "annotate/hgvs.hpp"
#include "annotate/placement.hpp"
#include "annotate/predict_effect.hpp"

namespace varfed::annotate {
namespace {

/// How far ahead of a variant its neighbours are looked up.
constexpr int64_t look_ahead = 20'000;

int64_t distance_to(const pack::Transcript& transcript, const Variant& variant) {
  return std::max<int64_t>({transcript.start - variant.end, variant.start - transcript.end, -1}) +
         1;
}

/// Between effects that are as bad: a protein's, the nearer, MANE Select, the longer protein's.
bool is_reported_before(const Effect& a, const Effect& b, const Variant& variant) {
  const int order = compare_for_report(a, b);
  if (order != 0 || a.model == nullptr) return order < 0;
  const auto rank = [&variant](const Effect& effect) {
    return std::tuple(!effect.model->is_coding(), distance_to(*effect.model, variant),
                      !effect.model->has(pack::Transcript::mane_select), -effect.protein_length,
                      effect.transcript);
  };
  return rank(a) < rank(b);
}

}  // namespace

Annotator::Annotator(const pack::Pack* pack, const io::VcfHeader& header,
                     const std::vector<std::string>& transcripts)
    : genome_(pack != nullptr ? std::optional<pack::PackCursor>(*pack) : std::nullopt),
      list_(transcripts),
      choice_(list_),
      normaliser_(genome()),
      annotations_(header, list_) {}

const AnnotatedAllele& Annotator::annotate(const io::Allele& allele,
                                           const pack::Transcript* named) {
  allele_ = allele;
  effects_.clear();
  has_surroundings_ = false;
  has_all_effects_ = true;
  annotated_.effect = {};
  annotated_.genes = {};
  normaliser_.normalise(allele, annotated_);
  if (!annotated_.scorable()) return annotated_;

  if (genome_) {
    find_neighbours();
    predict_effects(true);
    has_all_effects_ = effects_.empty();
    if (effects_.empty()) predict_effects(false);
    if (effects_.empty()) effects_.push_back({.terms = term::intergenic});
  } else {
    annotated_.note = annotations_.read(allele, annotated_.variant, effects_);
    if (effects_.empty()) {
      annotated_.problem = Problem::no_annotation;
      return annotated_;
    }
  }
  if (annotated_.variant.is_large_deletion()) list_deleted_genes();
  report_worst();
  if (named != nullptr) report_on(*named);
  if (annotated_.effect.broken_frame && !annotated_.variant.is_large_deletion()) {
    annotated_.problem = Problem::broken_frame;
    annotated_.note = broken_frame_note;
  } else if (genome_ && annotated_.effect.terms == term::feature_elongation) {
    annotated_.problem = Problem::unsupported;
    annotated_.note = "it duplicates a whole exon, and such duplications are not scored";
  }
  return annotated_;
}

const AnnotatedAllele& Annotator::adopt(const Effect& effect, std::string_view contig,
                                        std::string_view protein_name) {
  effects_.assign(1, effect);
  has_all_effects_ = true;
  hgvs_.coding.clear();
  hgvs_.protein.clear();
  hgvs_.protein += protein_name;
  return annotated_ = {.variant = {contig}, .effect = effect};
}

void Annotator::find_neighbours() {
  const Variant& variant = annotated_.variant;
  if (contig() == stretch_contig_ && variant.start >= stretch_.start &&
      variant.end <= stretch_.end && variant.start + 2 * look_ahead >= stretch_.end) {
    return;
  }
  stretch_contig_ = contig();
  // Aligning an indel can move it to the left of the variant before it.
  stretch_ = {variant.start - 100, variant.end + look_ahead};
  genome_->find_transcripts(contig(), stretch_.start - gene_reach, stretch_.end + gene_reach,
                            found_);
  for (auto& transcripts : neighbours_) transcripts.clear();
  for (const pack::Transcript* transcript : found_) {
    neighbours_[choice_.is_preferred(*transcript, *genome_, contig())].push_back(transcript);
  }
}

void Annotator::predict_effects(bool preferred) {
  const Variant& variant = annotated_.variant;
  for (const pack::Transcript* transcript : neighbours_[preferred]) {
    if (distance_to(*transcript, variant) > gene_reach) continue;
    effects_.push_back(predict_effect(spliced_.get(*transcript, *genome_, contig()),
                                      oriented(variant, transcript->reverse, oriented_alt_)));
    effects_.back().preferred = preferred;
  }
}

void Annotator::report_worst() {
  const auto worst = std::ranges::min_element(effects_, [this](const Effect& a, const Effect& b) {
    return is_reported_before(a, b, annotated_.variant);
  });
  if (worst != effects_.begin()) std::rotate(effects_.begin(), worst, worst + 1);
  annotated_.effect = effects_.front();
}

void Annotator::report_on(const pack::Transcript& named) {
  if (std::ranges::count(effects_, &named, &Effect::model) == 0) all_effects();
  const auto found = std::ranges::find(effects_, &named, &Effect::model);
  if (found == effects_.end()) return;
  found->preferred = true;
  std::rotate(effects_.begin(), found, found + 1);
  annotated_.effect = effects_.front();
}

void Annotator::list_deleted_genes() {
  genes_.clear();
  const Terms outside = term::upstream | term::downstream;
  for (const Effect& effect : effects_) {
    if (effect.gene.empty() || (effect.terms & outside) != 0) continue;
    if (std::ranges::find(genes_, effect.gene) == genes_.end()) genes_.push_back(effect.gene);
  }
  annotated_.genes = genes_;
}

std::span<const Effect> Annotator::all_effects() {
  if (has_all_effects_) return effects_;
  predict_effects(false);
  has_all_effects_ = true;
  has_surroundings_ = false;  // another transcript may have taken its place in the cache
  return effects_;
}

const Hgvs& Annotator::hgvs(const Effect& effect) {
  if (!annotated_.variant.is_placed()) return hgvs_;
  if (effect.model == nullptr) {
    annotations_.write_hgvs(effect, hgvs_);
  } else {
    has_surroundings_ &= effect.model == annotated_.effect.model;
    write_hgvs(spliced_.get(*effect.model, *genome_, contig()),
               oriented(annotated_.variant, effect.model->reverse, oriented_alt_), effect, hgvs_);
  }
  return hgvs_;
}

protein::Place Annotator::profile_place() {
  const Effect& reported = annotated_.effect;
  if (reported.protein_position == 0) return {};
  if (reported.model != nullptr) {
    const std::string_view protein = spliced(reported).protein();
    return profiles_.by_sequence(reported.gene, protein.substr(0, reported.protein_length),
                                 reported.protein_position);
  }
  const auto name_of = [](const Effect& effect) {
    return protein::ResidueName{effect.gene, effect.transcript, effect.protein_position,
                                effect.ref_residue, effect.protein_length};
  };
  // Another transcript's entry may number the same codon along an isoform that is known.
  for (const Effect& effect : effects_) {
    if (effect.gene == reported.gene && effect.ref_residue == reported.ref_residue &&
        effect.alt_residue == reported.alt_residue && profiles_.knows_isoform(name_of(effect))) {
      return profiles_.by_name(name_of(effect));
    }
  }
  return profiles_.by_name(name_of(reported));
}

void Annotator::find_surroundings() {
  constexpr size_t flank = Surroundings::flank;
  const pack::Transcript* model = annotated_.effect.model;
  Strand& strand = surroundings_.strand;
  strand = {&*genome_, contig(), model != nullptr && model->reverse};
  Change& change = surroundings_.change;
  change = oriented(annotated_.variant, strand.reverse, oriented_alt_);
  if (annotated_.effect.shift != 0)
    change = shifted(change, annotated_.effect.shift, oriented_alt_);
  const size_t size_before = change.length() + 2 * flank;
  const size_t size_after = change.alt.size() + 2 * flank;
  surrounding_bases_.resize(std::max(surrounding_bases_.size(), size_before + size_after));
  char* const before = surrounding_bases_.data();
  char* const after = before + size_before;
  strand.read(change.start - Surroundings::flank, {before, size_before});
  std::memcpy(after, before, flank);
  write_text(change.alt, after + flank);
  std::memcpy(after + size_after - flank, before + size_before - flank, flank);
  change.alt = {after + flank, change.alt.size()};
  surroundings_.spliced = model != nullptr ? &spliced_.get(*model, *genome_, contig()) : nullptr;
  surroundings_.before = {before, size_before};
  surroundings_.after = {after, size_after};
  has_surroundings_ = true;
}

}  // namespace varfed::annotate
