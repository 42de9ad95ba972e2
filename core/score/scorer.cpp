#include "score/scorer.hpp"

#include <algorithm>

#include "annotate/build_check.hpp"
#include "base/strings.hpp"
#include "dataset/table_features.hpp"
#include "score/chosen.hpp"

namespace varfed::score {
namespace {

// Enough to fill the widest SIMD many times over, and few enough to stay in the cache.
constexpr size_t batch_rows = 512;

size_t find_sample(const ScoreJob& job) {
  const std::vector<std::string>& samples = job.header.samples;
  if (job.sample.empty()) return 0;
  const auto found = std::ranges::find(samples, job.sample);
  if (found != samples.end()) return static_cast<size_t>(found - samples.begin());
  std::vector<std::string> first;
  for (size_t index = 0; index < std::min<size_t>(samples.size(), 10); ++index) {
    first.push_back(quote(samples[index]));
  }
  throw UsageError("{} has no sample {}; it has {}{}", job.input_name, quote(job.sample),
                   samples.empty() ? "none" : join(first, ", "),
                   samples.size() > first.size() ? " and more" : "");
}

Outcome outcome_of(annotate::Obstacle obstacle) {
  switch (obstacle) {
    case annotate::Obstacle::none:
      return Outcome::scored;
    case annotate::Obstacle::unsupported:
      return Outcome::unsupported;
    case annotate::Obstacle::invalid_allele:
      return Outcome::invalid_allele;
    case annotate::Obstacle::unknown_contig:
      return Outcome::unknown_contig;
    case annotate::Obstacle::no_sequence:
      return Outcome::no_sequence;
    case annotate::Obstacle::ref_mismatch:
      return Outcome::ref_mismatch;
    case annotate::Obstacle::no_annotation:
      return Outcome::no_annotation;
  }
  return Outcome::unsupported;
}

}  // namespace

Scorer::Scorer(const ScoreJob& job)
    : job_(job),
      parser_(job.input_name, job.header, find_sample(job)),
      featurizer_(job.pack, job.header, job.transcripts),
      info_frequency_(job.header),
      scores_(batch_rows),
      kept_text_(size_t{256} << 10) {
  plan_submodels();
  if (job.pack == nullptr) return;
  cursor_.emplace(*job.pack);
  const auto mitochondrion = job.pack->find_contig("MT");
  for (const io::VcfHeader::Contig& contig : job.header.contigs) {
    annotate::check_contig_build(job.input_name, contig.name, contig.length, *job.pack);
    other_mitochondrion_ |= mitochondrion && contig.length > 0 &&
                            pack::canonical_contig(contig.name) == "MT" &&
                            contig.length != job.pack->contigs()[*mitochondrion].length;
  }
}

void Scorer::plan_submodels() {
  if (featurizer_.source().empty()) return;
  std::string lacking;
  for (const model::Submodel& submodel : job_.model->submodels) {
    if (std::ranges::count(submodel.schema.groups, dataset::table_source,
                           &features::FeatureGroup::source) > 0) {
      lacking = "it was trained on a table's own columns, so only `evaluate` can apply it";
      continue;
    }
    features::Plan plan = featurizer_.plan(submodel.schema);
    lacking = plan.lacking;
    if (plan.usable()) usable_.push_back({.submodel = &submodel, .plan = std::move(plan)});
  }
  if (usable_.empty()) throw Error("the model cannot score {}: {}", job_.input_name, lacking);
}

const ScoredChunk& Scorer::score(const io::Chunk& chunk, std::span<const uint8_t> chosen) {
  scored_.records.clear();
  scored_.alleles.clear();
  scored_.results.clear();
  scored_.tally = {};
  for (Usable& usable : usable_) {
    usable.full.waiting.clear();
    usable.sparse.waiting.clear();
  }
  kept_text_.release();
  contig_as_written_ = {};

  uint64_t line_number = chunk.first_line;
  io::VcfRecord record;
  for (std::string_view rest = chunk.text; !rest.empty(); ++line_number) {
    const size_t first = scored_.alleles.size();
    if (!parser_.parse(take_until(rest, '\n'), line_number, record, scored_.alleles)) continue;
    scored_.records.push_back(record);
    if (first == scored_.alleles.size()) ++scored_.tally.reference_blocks;
    if (record.chrom != contig_as_written_) enter_contig(record.chrom);
    const bool wanted = any_chosen(chosen, first, scored_.alleles.size());
    for (const io::Allele& allele : std::span(scored_.alleles).subspan(first)) {
      Result& result = scored_.results.emplace_back();
      result.record = static_cast<uint32_t>(scored_.records.size() - 1);
      if (!wanted) continue;
      add_context(allele, result);
      describe(allele, result);
    }
  }
  for (Usable& usable : usable_) {
    predict(usable, usable.full);
    predict(usable, usable.sparse);
  }
  count_results();
  return scored_;
}

void Scorer::enter_contig(std::string_view name) {
  contig_as_written_ = name;
  contig_ = pack::canonical_contig(name);
  if (!cursor_) return;
  annotate::check_contig_build(job_.input_name, name, 0, *job_.pack);
  contig_id_ = cursor_->find_contig(name);
}

void Scorer::add_context(const io::Allele& allele, Result& result) {
  const io::VcfRecord& record = scored_.records.back();
  if (!record.sample.empty()) {
    result.genotype = record.sample_value("GT");
    result.carried = io::is_carried(result.genotype, allele.alt_index);
    result.depth = record.sample_value("DP");
  }
  // With several samples, INFO's depth is their sum.
  if (result.depth.empty() && job_.header.samples.size() < 2 && record.info.size() > 1) {
    result.depth = io::info_value(record.info, "DP");
  }
  result.frequency = info_frequency_.highest(allele);
  if (contig_id_ && (allele.ref == "-" || allele.alt == "-")) {
    result.base_before = cursor_->base(*contig_id_, allele.pos - (allele.ref == "-" ? 1 : 2));
  }
}

void Scorer::describe(const io::Allele& allele, Result& result) {
  if (other_mitochondrion_ && contig_ == "MT") {
    result.outcome = Outcome::unknown_contig;
    result.note = "the file's mitochondrial genome is not the pack's: their lengths differ";
    return;
  }
  const annotate::Description& description = featurizer_.describe(allele);
  result.outcome = outcome_of(description.obstacle);
  const bool ref_is_wrong = description.obstacle == annotate::Obstacle::ref_mismatch;
  if (cursor_ && allele.form == io::Allele::Form::bases && allele.ref != "-" && contig_ != "MT") {
    scored_.tally.refs_checked += ref_is_wrong || description.scorable() ? 1 : 0;
    scored_.tally.refs_wrong += ref_is_wrong ? 1 : 0;
  }
  if (!description.scorable()) {
    result.note = keep(description.note);
    return;
  }
  add_effect(description, result);
  enqueue(description, result);
}

void Scorer::add_effect(const annotate::Description& description, Result& result) {
  const annotate::Effect& effect = description.effect;
  result.terms = effect.terms;
  // A pack's names last as long as the pack.
  const bool from_pack = effect.model != nullptr;
  result.gene = from_pack ? effect.gene : keep(effect.gene);
  if (description.genes.size() > 1) {
    result.gene = keep(join({description.genes.begin(), description.genes.end()}, "&"));
  }
  if (!effect.transcript.empty()) {
    const annotate::Hgvs& hgvs = featurizer_.hgvs(effect);
    result.transcript = from_pack ? effect.transcript : keep(effect.transcript);
    result.hgvs_coding = keep(hgvs.coding.view());
    result.hgvs_protein = keep(hgvs.protein.view());
  }
  result.frequency = std::max(result.frequency, featurizer_.population_frequency());
  if (contig_id_ && job_.pack->has_frequencies()) {
    const annotate::Variant& variant = description.variant;
    const auto in_pack = cursor_->frequency(*contig_id_, variant.start, variant.ref, variant.alt);
    result.frequency = std::max(result.frequency, std::optional<double>(in_pack));
  }
}

void Scorer::enqueue(const annotate::Description& description, Result& result) {
  const features::VariantClass variant_class = features::class_of(description);
  const auto usable = std::ranges::find_if(usable_, [&](const Usable& candidate) {
    return candidate.submodel->variant_class == variant_class &&
           featurizer_.has_data(candidate.plan);
  });
  if (usable == usable_.end()) {
    result.outcome = Outcome::no_model;
    result.note = varfed::score::describe(Outcome::no_model);
    return;
  }
  const int64_t length = description.variant.end - description.variant.start;
  const dataset::Stratum stratum = dataset::stratum_of(variant_class, result.terms, length);
  const bool is_sparse =
      stratum == dataset::Stratum::synonymous || stratum == dataset::Stratum::intergenic;
  Batch& batch = is_sparse ? usable->sparse : usable->full;
  const learn::Classifier* classifier = &usable->submodel->classifier_for(contig_);
  if (classifier != batch.classifier || batch.waiting.size() == batch_rows) predict(*usable, batch);
  batch.classifier = classifier;
  const features::Plan& plan = usable->plan;
  if (batch.rows.empty()) batch.rows.resize(batch_rows * plan.width);
  featurizer_.fill(plan, batch.rows.data() + batch.waiting.size() * plan.width);
  batch.waiting.push_back({static_cast<uint32_t>(scored_.results.size() - 1), stratum, contig_});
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
  for (const Result& result : scored_.results) {
    ++tally.by_outcome[static_cast<size_t>(result.outcome)];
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
  featurizer_.describe(allele);
  featurizer_.fill(usable->plan, row.data());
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
