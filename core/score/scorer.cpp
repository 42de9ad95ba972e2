#include "score/scorer.hpp"

#include <algorithm>

#include "base/short_text.hpp"
#include "base/strings.hpp"
#include "dataset/table_features.hpp"
#include "features/deletion.hpp"
#include "model/bundled.hpp"
#include "score/call_rule.hpp"
#include "score/lab_classes.hpp"

namespace varfed::score {
namespace {

// Enough to fill the widest SIMD many times over, and few enough to stay in the cache.
constexpr size_t batch_rows = 512;

constexpr std::string_view bundled_prefix = "bundled:";

bool deletes_coding_sequence(annotate::Annotator& annotator) {
  const annotate::AnnotatedAllele& annotated = annotator.annotated();
  if (annotator.genome() != nullptr) {
    const features::Deletion deletion({annotated.variant, annotated.effect, annotator.genome()});
    const auto is_coding = [](const features::GeneLoss& loss) {
      return loss.transcript == nullptr || loss.coding_bases > 0;
    };
    if (std::ranges::any_of(deletion.losses(), is_coding)) return true;
  }
  return std::ranges::any_of(annotator.all_effects(), [](const annotate::Effect& effect) {
    const bool lost = (effect.terms & annotate::term::transcript_ablation) != 0;
    return effect.preferred && (annotate::is_coding(effect.terms) || (lost && !effect.model));
  });
}

}  // namespace

model::Model with_bundled(model::Model own) {
  for (model::Submodel& submodel : model::bundled_model().submodels) {
    submodel.name.insert(0, bundled_prefix);
    own.submodels.push_back(std::move(submodel));
  }
  return own;
}

Scorer::Scorer(const ScoreJob& job)
    : job_(job), stream_(job.input), scores_(batch_rows), kept_text_(size_t{256} << 10) {
  plan_submodels();
}

void Scorer::plan_submodels() {
  const features::Featurizer featurizer(job_.input.pack);
  std::string lacking;
  for (const model::Submodel& submodel : job_.model->submodels) {
    // The bundled model fills gaps, and never stands in for all of the one that was asked for.
    if (usable_.empty() && submodel.name.starts_with(bundled_prefix)) break;
    if (std::ranges::count(submodel.schema.groups, dataset::table_source,
                           &features::FeatureGroup::source) > 0) {
      lacking = "it was trained on a table's own columns, so only `evaluate` can apply it";
      continue;
    }
    features::Plan plan = featurizer.plan(submodel.schema);
    lacking = plan.lacking;
    if (plan.usable()) usable_.push_back({.submodel = &submodel, .plan = std::move(plan)});
  }
  if (usable_.empty() && stream_.has_source())
    throw Error("the model cannot score {}: {}", job_.input.name, lacking);
}

const ScoredChunk& Scorer::score(const io::Chunk& chunk, std::span<const uint8_t> chosen) {
  stream_.read(chunk, scored_);
  return score_parsed(chosen);
}

const ScoredChunk& Scorer::score(const io::Allele& allele) {
  scored_.records.assign(1, {});
  scored_.alleles.assign(1, allele);
  scored_.starts = {0, 1};
  return score_parsed({});
}

const ScoredChunk& Scorer::score_parsed(std::span<const uint8_t> chosen) {
  scored_.results.clear();
  scored_.tally = {};
  for (Usable& usable : usable_) {
    usable.full.waiting.clear();
    usable.sparse.waiting.clear();
  }
  kept_text_.release();
  contig_ = {};
  for (uint32_t record = 0; record < scored_.records.size(); ++record) {
    const size_t first = scored_.starts[record];
    const size_t end = scored_.starts[record + 1];
    if (first == end) ++scored_.tally.reference_blocks;
    const bool wanted = any_chosen(chosen, first, end);
    for (const io::Allele& allele : std::span(scored_.alleles).subspan(first, end - first)) {
      Result& result = scored_.results.emplace_back();
      result.record = record;
      if (!wanted) continue;
      result.genotype = scored_.records[record].sample_value("GT");
      result.carried = io::is_carried(result.genotype, allele.alt_index);
      add_annotation(allele, result);
    }
  }
  for (Usable& usable : usable_) {
    predict(usable, usable.full);
    predict(usable, usable.sparse);
  }
  count_results();
  return scored_;
}

void Scorer::add_annotation(const io::Allele& allele, Result& result) {
  const annotate::AnnotatedAllele& annotated = stream_.annotate(allele);
  result.problem = annotated.problem;
  result.known = stream_.known(allele, scored_.records[result.record].id);
  result.known.clinvar.disease = keep(result.known.clinvar.disease);
  result.known.same_residue = keep(result.known.same_residue);
  result.base_before = stream_.base_before(allele);
  result.note = keep(annotated.scorable() ? allele.note : annotated.note);
  const annotate::Variant& variant = annotated.variant;
  if (!same_text(variant.contig, contig_)) contig_ = keep(variant.contig);
  result.variant = {contig_, variant.start, variant.end, keep(variant.ref), keep(variant.alt)};
  if (job_.lab) {
    result.lab = job_.lab->find(allele, annotated, joined_);
    result.lab.same_codon = keep(result.lab.same_codon);
  }
  add_genes(annotated, result);
  if (!annotated.scorable()) return;
  add_effect(annotated, result);
  enqueue(annotated, result);
}

void Scorer::add_effect(const annotate::AnnotatedAllele& annotated, Result& result) {
  const annotate::Effect& effect = annotated.effect;
  result.terms = effect.terms;
  if (!effect.transcript.empty() || !annotated.variant.is_placed()) {
    const annotate::Hgvs& hgvs = stream_.annotator().hgvs(effect);
    result.transcript = effect.model != nullptr ? effect.transcript : keep(effect.transcript);
    result.hgvs_coding = keep(hgvs.coding.view());
    result.hgvs_protein = keep(hgvs.protein.view());
  }
  result.loss_of_function = judge_loss_of_function(stream_.annotator());
  result.has_fallback_transcript = effect.model != nullptr &&
                                   effect.impact() > annotate::Impact::modifier &&
                                   stream_.annotator().has_fallback_transcript(effect);
  result.deletes_coding_sequence =
      annotated.variant.is_large_deletion() && deletes_coding_sequence(stream_.annotator());
}

void Scorer::add_genes(const annotate::AnnotatedAllele& annotated, Result& result) {
  const std::span<const std::string_view> overlapped = stream_.genes();
  std::span<const std::string_view> reported(&annotated.effect.gene, 1);
  if (annotated.genes.size() > 1) reported = annotated.genes;
  if (!annotated.scorable()) reported = overlapped;
  const auto keep_joined = [this](auto genes, std::span<const std::string_view> except) {
    if (std::ranges::equal(genes, except, same_text)) return std::string_view();
    joined_.clear();
    for (const std::string_view gene : genes) {
      if (std::ranges::find(except, gene) != except.end()) continue;
      (joined_ += joined_.empty() ? "" : "&") += gene;
    }
    return keep(joined_);
  };
  // A pack's names last as long as the pack.
  const bool lasts =
      reported.size() == 1 && (annotated.effect.model != nullptr || reported.front().empty());
  result.gene = lasts ? reported.front() : keep_joined(reported, {});
  if (annotated.scorable()) result.other_genes = keep_joined(overlapped, reported);
}

void Scorer::enqueue(const annotate::AnnotatedAllele& annotated, Result& result) {
  const features::VariantClass variant_class = features::class_of(annotated);
  const auto usable = std::ranges::find_if(usable_, [&](const Usable& candidate) {
    return candidate.submodel->variant_class == variant_class &&
           candidate.plan.has_data(stream_.annotator());
  });
  if (usable == usable_.end()) {
    result.problem = annotate::Problem::no_model;
    result.note = describe(annotate::Problem::no_model);
    return;
  }
  const int64_t length = annotated.variant.end - annotated.variant.start;
  const dataset::Stratum stratum = dataset::stratum_of(variant_class, result.terms, length);
  const bool is_sparse =
      stratum == dataset::Stratum::synonymous || stratum == dataset::Stratum::intergenic;
  Batch& batch = is_sparse ? usable->sparse : usable->full;
  const std::string_view contig = result.variant.contig;
  const learn::Classifier* classifier = &usable->submodel->classifier_for(contig);
  if (classifier != batch.classifier || batch.waiting.size() == batch_rows) predict(*usable, batch);
  batch.classifier = classifier;
  const features::Plan& plan = usable->plan;
  if (!batch.rows) batch.rows = std::make_unique_for_overwrite<float[]>(batch_rows * plan.width);
  plan.fill(stream_.annotator(), batch.rows.get() + batch.waiting.size() * plan.width);
  batch.waiting.push_back({static_cast<uint32_t>(scored_.results.size() - 1), stratum});
}

void Scorer::predict(const Usable& usable, Batch& batch) {
  const size_t count = batch.waiting.size();
  if (count == 0) return;
  batch.classifier->predict({batch.rows.get(), count, usable.plan.width},
                            std::span(scores_).first(count));
  for (size_t row = 0; row < count; ++row) {
    const Batch::Waiting& waiting = batch.waiting[row];
    Result& result = scored_.results[waiting.result];
    result.submodel = usable.submodel;
    result.score = usable.submodel->corrected(scores_[row], waiting.stratum, result.gene);
    const auto verdict_of = [&](float score) {
      return usable.submodel->calibration.verdict(score, waiting.stratum, result.variant.contig);
    };
    result.verdict = verdict_of(result.score);
    if (result.score != scores_[row]) {
      // A gene's offset comes from other classified variants, which ACMG counts under other
      // criteria, and PP3 and BP4 were calibrated without it. So it may only weaken them.
      const auto [low, high] =
          std::minmax({model::Evidence::none, verdict_of(scores_[row]).evidence});
      result.verdict.evidence = std::clamp(result.verdict.evidence, low, high);
    }
    const std::string_view of_input = result.note;
    result.note = model::note_for(result.verdict.caveat);
    overrule(result);
    write_note(of_input, result);
  }
  batch.waiting.clear();
}

/// Adds what else a reader should know to the reason for the call, if there is one.
void Scorer::write_note(std::string_view of_input, Result& result) {
  const bool is_loss = result.loss_of_function.outcome != LossOfFunction::Outcome::none;
  const std::string_view of_reference = note_on_reference(result.known);
  const std::string_view of_transcript =
      result.has_fallback_transcript
          ? "the gene models mark no MANE transcript, so the numbering may not be the usual one"
          : "";
  if (!is_loss && of_reference.empty() && of_input.empty() && of_transcript.empty()) return;
  joined_.clear();
  result.loss_of_function.append_words(joined_);
  for (const std::string_view more : {result.note, of_reference, of_input, of_transcript}) {
    if (!more.empty()) (joined_ += joined_.empty() ? "" : "; ") += more;
  }
  result.note = keep(joined_);
}

void Scorer::count_results() {
  Tally& tally = scored_.tally;
  tally.refs = stream_.refs();
  for (const Result& result : scored_.results) {
    if (result.carried == io::Carried::no) {
      ++tally.not_carried;
      continue;
    }
    ++tally.by_problem[static_cast<size_t>(result.problem)];
    if (result.submodel != nullptr) ++tally.by_call[static_cast<size_t>(result.verdict.call)];
  }
}

learn::Explanation Scorer::explain(size_t index) {
  const io::Allele& allele = scored_.alleles.at(index);
  const auto usable =
      std::ranges::find(usable_, scored_.results[index].submodel, &Usable::submodel);
  if (usable == usable_.end()) throw Error("a variant without a score has no explanation");
  std::vector<float> row(usable->plan.width);
  stream_.annotate(allele);
  usable->plan.fill(stream_.annotator(), row.data());
  const model::Submodel& submodel = *usable->submodel;
  return submodel.classifier_for(scored_.results[index].variant.contig)
      .explain(row, submodel.schema);
}

std::string_view Scorer::keep(std::string_view passing_text) {
  if (passing_text.empty()) return {};
  // Most are one base.
  if (passing_text.size() == 1 && annotate::base_index(passing_text[0]) != annotate::unknown_base) {
    return annotate::base_letters.substr(annotate::base_index(passing_text[0]), 1);
  }
  char* const copy = static_cast<char*>(kept_text_.allocate(passing_text.size(), 1));
  write_text(passing_text, copy);
  return {copy, passing_text.size()};
}

}  // namespace varfed::score
