#include "score/scorer.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "dataset/table_features.hpp"

namespace varfed::score {
namespace {

// Enough to fill the widest SIMD many times over, and few enough to stay in the cache.
constexpr size_t batch_rows = 512;

}  // namespace

Scorer::Scorer(const ScoreJob& job)
    : job_(job), stream_(job.input), scores_(batch_rows), kept_text_(size_t{256} << 10) {
  if (stream_.has_source()) plan_submodels();
}

void Scorer::plan_submodels() {
  const features::Featurizer featurizer(job_.input.pack);
  std::string lacking;
  for (const model::Submodel& submodel : job_.model->submodels) {
    if (std::ranges::count(submodel.schema.groups, dataset::table_source,
                           &features::FeatureGroup::source) > 0) {
      lacking = "it was trained on a table's own columns, so only `evaluate` can apply it";
      continue;
    }
    features::Plan plan = featurizer.plan(submodel.schema);
    lacking = plan.lacking;
    if (plan.usable()) usable_.push_back({.submodel = &submodel, .plan = std::move(plan)});
  }
  if (usable_.empty()) throw Error("the model cannot score {}: {}", job_.input.name, lacking);
}

const ScoredChunk& Scorer::score(const io::Chunk& chunk, std::span<const uint8_t> chosen) {
  stream_.read(chunk, scored_);
  scored_.results.clear();
  scored_.tally = {};
  for (Usable& usable : usable_) {
    usable.full.waiting.clear();
    usable.sparse.waiting.clear();
  }
  kept_text_.release();
  for (uint32_t record = 0; record < scored_.records.size(); ++record) {
    const size_t first = scored_.starts[record];
    const size_t end = scored_.starts[record + 1];
    if (first == end) ++scored_.tally.reference_blocks;
    const bool wanted = any_chosen(chosen, first, end);
    for (const io::Allele& allele : std::span(scored_.alleles).subspan(first, end - first)) {
      Result& result = scored_.results.emplace_back();
      result.record = record;
      if (!wanted) continue;
      add_genotype(scored_.records[record], allele, result);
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

void Scorer::add_genotype(const io::VcfRecord& record, const io::Allele& allele,
                          Result& result) const {
  if (!record.sample.empty()) {
    result.genotype = record.sample_value("GT");
    result.carried = io::is_carried(result.genotype, allele.alt_index);
    result.depth = record.sample_value("DP");
  }
  // With several samples, INFO's depth is their sum.
  if (result.depth.empty() && job_.input.header.samples.size() < 2 && record.info.size() > 1) {
    result.depth = io::info_value(record.info, "DP");
  }
}

void Scorer::add_annotation(const io::Allele& allele, Result& result) {
  const annotate::AnnotatedAllele& annotated = stream_.annotate(allele);
  result.problem = annotated.problem;
  result.frequency = stream_.frequency(allele);
  result.base_before = stream_.base_before(allele);
  if (!annotated.scorable()) {
    result.note = keep(annotated.note);
    return;
  }
  add_effect(annotated, result);
  enqueue(annotated, result);
}

void Scorer::add_effect(const annotate::AnnotatedAllele& annotated, Result& result) {
  const annotate::Effect& effect = annotated.effect;
  result.terms = effect.terms;
  // A pack's names last as long as the pack.
  const bool from_pack = effect.model != nullptr;
  result.gene = from_pack ? effect.gene : keep(effect.gene);
  if (annotated.genes.size() > 1) {
    result.gene = keep(join({annotated.genes.begin(), annotated.genes.end()}, "&"));
  }
  if (!effect.transcript.empty()) {
    const annotate::Hgvs& hgvs = stream_.annotator().hgvs(effect);
    result.transcript = from_pack ? effect.transcript : keep(effect.transcript);
    result.hgvs_coding = keep(hgvs.coding.view());
    result.hgvs_protein = keep(hgvs.protein.view());
  }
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
  const std::string_view contig = annotated.variant.contig;
  const learn::Classifier* classifier = &usable->submodel->classifier_for(contig);
  if (classifier != batch.classifier || batch.waiting.size() == batch_rows) predict(*usable, batch);
  batch.classifier = classifier;
  const features::Plan& plan = usable->plan;
  if (batch.rows.empty()) batch.rows.resize(batch_rows * plan.width);
  plan.fill(stream_.annotator(), batch.rows.data() + batch.waiting.size() * plan.width);
  batch.waiting.push_back({static_cast<uint32_t>(scored_.results.size() - 1), stratum, contig});
}

void Scorer::predict(const Usable& usable, Batch& batch) {
  const size_t count = batch.waiting.size();
  if (count == 0) return;
  batch.classifier->predict({batch.rows.data(), count, usable.plan.width},
                            std::span(scores_).first(count));
  for (size_t row = 0; row < count; ++row) {
    const Batch::Waiting& waiting = batch.waiting[row];
    Result& result = scored_.results[waiting.result];
    result.submodel = usable.submodel;
    result.score = scores_[row];
    result.verdict =
        usable.submodel->calibration.verdict(result.score, waiting.stratum, waiting.contig);
    result.note = model::note_for(result.verdict.caveat);
  }
  batch.waiting.clear();
}

void Scorer::count_results() {
  Tally& tally = scored_.tally;
  tally.refs = stream_.refs();
  for (const Result& result : scored_.results) {
    ++tally.by_problem[static_cast<size_t>(result.problem)];
    if (result.submodel != nullptr) ++tally.by_call[static_cast<size_t>(result.verdict.call)];
    if (result.carried == io::Carried::no) ++tally.not_carried;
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
  return submodel.classifier_for(pack::canonical_contig(allele.chrom))
      .explain(row, submodel.schema);
}

std::string_view Scorer::keep(std::string_view passing_text) {
  if (passing_text.empty()) return {};
  char* const copy = static_cast<char*>(kept_text_.allocate(passing_text.size(), 1));
  write_text(passing_text, copy);
  return {copy, passing_text.size()};
}

}  // namespace varfed::score
