#include "federate/learning/study_learning.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "evaluate/correction.hpp"
#include "federate/learning/from_scratch.hpp"

namespace varfed::federate {
namespace {

/// At one site. With it, the public terms alone bound the length of any honest sum.
constexpr size_t most_noised_rows = 1'000'000;

bool is_within_any_roster(const learn::Sum& sum, const learn::SumShape& shape) {
  if (shape.sensitivity == 0) return true;
  double squares = 0;
  for (const int64_t value : sum.values)
    squares += static_cast<double>(value) * static_cast<double>(value);
  const double noise = sum.noise_deviation * (std::sqrt(static_cast<double>(shape.length)) + 10);
  return std::sqrt(squares) <= shape.sensitivity * most_noised_rows * sum.sites + noise;
}

}  // namespace

StudyLearning::StudyLearning(LearningPlan plan, std::vector<dataset::Dataset> data,
                             ParallelFor parallel)
    : plan_(std::move(plan)),
      written_terms_(write_learning(plan_.terms)),
      has_rows_(!data.empty()) {
  size_t rows = 0;
  for (const dataset::Dataset& each : data) rows += each.size();
  if (plan_.terms.noised && rows > most_noised_rows) {
    throw Error("a site can bring {} rows to a study with noise, and this has {}", most_noised_rows,
                rows);
  }
  if (!plan_.terms.is_correction()) {
    scratch_ = std::make_unique<FromScratch>(plan_, std::move(data), std::move(parallel));
    return;
  }
  // A log can be checked without the starting model.
  if (has_rows_) {
    plan_.start = starting_model(plan_);
    missense_ = evaluate::scored_missense(*plan_.start, data);
  }
  offsets_.emplace(plan_.terms.genes, missense_, plan_.terms.noised, model::largest_offset);
}

StudyLearning::~StudyLearning() = default;

bool StudyLearning::is_training() const { return scratch_ && !scratch_->done(); }

bool StudyLearning::done() const {
  return rejected_ || (!is_training() && (!offsets_ || offsets_->done()));
}

double StudyLearning::gene_budget() const {
  if (!scratch_) return 1;
  return plan_.terms.genes.empty() ? 0 : 0.25;
}

learn::SumShape StudyLearning::next_sum() const {
  const bool of_genes = !is_training() && offsets_;
  learn::SumShape shape = of_genes ? offsets_->next_sum() : scratch_->next_sum();
  shape.budget_share *= of_genes ? gene_budget() : 1 - gene_budget();
  return shape;
}

void StudyLearning::contribute(std::span<int64_t> vector) {
  is_training() ? scratch_->contribute(vector) : offsets_->contribute(vector);
}

void StudyLearning::absorb(const learn::Sum& sum) {
  const learn::SumShape shape = next_sum();
  if (done() || sum.values.size() != shape.length)
    throw Error("a sum is not of the length planned");
  ++sums_;
  rejected_ = !is_within_any_roster(sum, shape) || (offsets_ && !offsets_->is_possible(sum));
  if (rejected_) return;
  if (offsets_) {
    offsets_->absorb(sum);
    const double auc = scratch_ ? NAN : evaluate::auc_of(missense_, correction());
    if (!std::isnan(auc)) curve_.push_back({features::VariantClass::coding, sums_, auc});
    return;
  }
  scratch_->absorb(sum);
  if (is_training() || plan_.terms.genes.empty()) return;
  missense_ = evaluate::scored_missense(scratch_->model(true), scratch_->rows());
  offsets_.emplace(plan_.terms.genes, missense_, plan_.terms.noised, model::largest_offset);
}

size_t StudyLearning::planned_sums() const {
  return (scratch_ ? scratch_->planned_sums() : 0) +
         (gene_budget() > 0 ? learn::GeneOffsets::planned_sums(plan_.terms.noised) : 0);
}

uint64_t StudyLearning::planned_values() const {
  return (scratch_ ? scratch_->planned_values() : 0) +
         learn::GeneOffsets::planned_values(plan_.terms.genes.size(), plan_.terms.noised);
}

SampledSums StudyLearning::sampled_sums() const {
  const SampledSums& sampled = plan_.terms.sampled;
  const size_t before = scratch_ ? scratch_->survey_sums() : 0;
  return {sampled.rate, before + sampled.first, before + sampled.end};
}

double StudyLearning::count_deviation() const {
  if (!plan_.terms.noised) return 0;
  constexpr double fine = 1e4;  // a deviation is a whole number
  const privacy::NoisePlan noise =
      privacy::plan_noise(plan_.budget, planned_sums(), plan_.sites, plan_.colluders);
  return privacy::sum_deviation(privacy::site_deviation(noise, fine, 1), plan_.sites) / fine;
}

const std::vector<CurvePoint>& StudyLearning::curve() const {
  return scratch_ ? scratch_->curve() : curve_;
}

Bytes StudyLearning::state_hash() const {
  ByteWriter state;
  state.put_string(written_terms_);
  state.put(uint64_t{sums_});
  if (scratch_) scratch_->put_state(state);
  if (offsets_) state.put_array(offsets_->offsets());
  const privacy::Hash hash = privacy::hash_parts("study learning", {state.bytes()});
  return {hash.begin(), hash.end()};
}

model::Correction StudyLearning::correction() const {
  const std::string name = plan_.name.empty() ? "The study" : text("Study {}", plan_.name);
  // Whoever forged one sum may have bent the earlier ones too.
  if (rejected_ || !offsets_) return {name};
  return evaluate::correction_of(name, plan_.terms.genes, offsets_->offsets());
}

model::Model StudyLearning::model() const {
  const LearningTerms& terms = plan_.terms;
  const auto start = terms.start == Start::scratch ? nullptr : starting_model(plan_);
  model::Model model = scratch_ ? scratch_->model() : *start;
  if (offsets_)
    model = evaluate::with_correction(std::move(model), correction(), scratch_ ? "genes" : "study");
  const std::string study = plan_.fingerprint.empty() ? "a simulation that protects nobody"
                                                      : text("the study {} (fingerprint {})",
                                                             plan_.name, plan_.fingerprint);
  model.description =
      text("Made by {} sites in {}, {}: {} {}.", plan_.sites, study,
           terms.noised
               ? text("with noise for ε = {} and δ = {}", plan_.budget.epsilon, plan_.budget.delta)
               : "without noise",
           scratch_ ? learn::find_learner(terms.recipe.learner).summary : "a correction",
           start ? text("added to {}", evaluate::named_in_full(*start)) : "from scratch");
  return model;
}

bool StudyLearning::usable() const {
  return !scratch_ || (scratch_->done() && plan_.terms.held_out > 0);
}

}  // namespace varfed::federate
