#include "federate/learning/from_scratch.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "base/random.hpp"
#include "evaluate/evaluation.hpp"
#include "evaluate/metrics.hpp"
#include "model/bundled.hpp"

namespace varfed::federate {
namespace {

constexpr size_t curve_points = 25;

/// Each patient stays in the class of one of their rows, drawn at random.
void keep_patients_in_one_class(std::vector<dataset::Dataset>& classes, uint64_t seed) {
  std::unordered_map<uint64_t, std::pair<uint64_t, features::VariantClass>> draws;
  for (const dataset::Dataset& data : classes) {
    for (const dataset::RowInfo& row : data.info) {
      if (row.patient == 0) continue;
      const std::pair draw(mix(mix(seed, row.patient), row.identity), data.variant_class);
      auto& least = draws.try_emplace(row.patient, draw).first->second;
      least = std::min(least, draw);
    }
  }
  if (draws.empty()) return;
  for (dataset::Dataset& data : classes) {
    data = dataset::rows_where(data, [&](uint32_t row) {
      const uint64_t patient = data.info[row].patient;
      return patient == 0 || draws.at(patient).second == data.variant_class;
    });
  }
}

/// A Dataset for each class of the plan, in its order. Under noise each patient is left in one
/// class, so that classes which share a sum do not add up their sensitivities.
std::vector<dataset::Dataset> rows_by_class(const LearningPlan& plan,
                                            std::vector<dataset::Dataset> data,
                                            const model::Model* start) {
  if (plan.classes.empty()) throw UsageError("a study needs at least one class of variant");
  std::vector<dataset::Dataset> classes;
  const auto find = [&](features::VariantClass wanted) {
    return std::ranges::find(classes, wanted, &dataset::Dataset::variant_class);
  };
  for (const auto& [variant_class, schema] : plan.classes) {
    if (find(variant_class) != classes.end() || schema.width() == 0) {
      throw UsageError("a study needs one set of features for {} variants", name_of(variant_class));
    }
    classes.push_back({variant_class, schema});
  }
  for (dataset::Dataset& given : data) {
    const auto place = find(given.variant_class);
    const std::string_view name = name_of(given.variant_class);
    if (place == classes.end()) throw Error("the study does not train on {} variants", name);
    if (place->schema != given.schema) throw Error("the {} features are not the study's", name);
    if (place->size() > 0) throw Error("there are two sets of {} variants", name);
    *place = std::move(given);
  }
  if (plan.terms.noised) keep_patients_in_one_class(classes, plan.seed);
  if (start == nullptr) return classes;
  for (dataset::Dataset& rows : classes) {
    auto [submodel, columns] = fitted_to(*start, rows);
    if (submodel == nullptr) {
      throw UsageError(
          "the starting model has no part for {} variants that runs on this study's features",
          name_of(rows.variant_class));
    }
    rows = std::move(columns);
  }
  return classes;
}

size_t rows_of_rarer_label(const dataset::Dataset& data) {
  const size_t pathogenic = std::ranges::count(data.labels, 1);
  return std::min(pathogenic, data.size() - pathogenic);
}

double auc_of(const learn::Classifier& classifier, const dataset::Dataset& data) {
  return evaluate::roc_auc(evaluate::scores_of(classifier, data), data.labels);
}

}  // namespace

std::pair<const model::Submodel*, dataset::Dataset> fitted_to(const model::Model& model,
                                                              const dataset::Dataset& data) {
  const auto supplied = [&](const features::FeatureGroup& group) {
    return std::ranges::find(data.schema.groups, group) != data.schema.groups.end();
  };
  for (const model::Submodel& submodel : model.submodels) {
    if (submodel.variant_class != data.variant_class ||
        !std::ranges::all_of(submodel.schema.groups, supplied))
      continue;
    std::vector<std::string> names;
    for (const features::FeatureGroup& group : submodel.schema.groups) names.push_back(group.name);
    return {&submodel, dataset::take_groups(data, names)};
  }
  return {};
}

FromScratch::FromScratch(const LearningPlan& plan, std::vector<dataset::Dataset> data,
                         ParallelFor parallel)
    : plan_(plan),
      parallel_(std::move(parallel)),
      start_(plan.terms.start == Start::scratch ? nullptr : starting_model(plan)),
      rows_(rows_by_class(plan, std::move(data), start_.get())),
      survey_(plan, rows_) {
  begin_training();
  for (const Part& part : parts_) {
    planned_sums_ = std::max(planned_sums_, survey_sums() + part.measured->planned_sums() + 1);
  }
}

/// Until the survey is done, the trainings have no rows, and only say what is planned.
void FromScratch::begin_training() {
  const LearningTerms& terms = plan_.terms;
  running_.clear();
  classifier_hashes_.clear();
  parts_ = std::vector<Part>(rows_.size());
  for (size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    const dataset::Dataset& all = rows_[index];
    const auto side = [&](bool held_out) {
      return dataset::rows_where(all, [&](uint32_t row) {
        return survey_.done() && survey_.is_held_out(index, all.info[row]) == held_out;
      });
    };
    part.held_out = side(true);
    part.training_rows = side(false);
    part.training_rows.schema = survey_.schema(index);
    learn::TrainingContext context{.seed = plan_.seed, .sums = terms.sums(), .parallel = parallel_};
    if (start_) context.start = fitted_to(*start_, part.held_out).first->classifier.get();
    part.measured = learn::begin_training(terms.recipe, part.training_rows, context);
    running_.push_back(part.measured.get());
    if (!terms.refit || terms.held_out == 0) continue;
    part.refitted = learn::begin_training(terms.recipe, all, context);
    running_.push_back(part.refitted.get());
  }
  std::erase_if(running_, std::mem_fn(&learn::Training::done));
}

learn::SumShape FromScratch::next_sum() const {
  if (!survey_.done()) return survey_.next_sum();
  if (!running_.empty()) return training_shape();
  learn::SumShape shape = assessment_shape(plan_.terms);
  shape.length *= parts_.size();
  return shape;
}

/// A patient is in one class, so can move the whole vector no further than one part of it. The
/// least share is never more than that of the training which runs longest, whose shares make 1.
learn::SumShape FromScratch::training_shape() const {
  learn::SumShape whole{.budget_share = 1};
  for (const learn::Training* training : running_) {
    const learn::SumShape shape = training->next_sum();
    whole.length += shape.length;
    whole.largest = std::max(whole.largest, shape.largest);
    whole.sensitivity = std::max(whole.sensitivity, shape.sensitivity);
    whole.budget_share = std::min(whole.budget_share, shape.budget_share);
  }
  whole.budget_share *= 1 - assessment_shape(plan_.terms).budget_share - survey_.budget_share();
  return whole;
}

void FromScratch::contribute(std::span<int64_t> vector) {
  if (!survey_.done()) return survey_.contribute(vector);
  for (learn::Training* training : running_) {
    const size_t length = training->next_sum().length;
    training->contribute(vector.first(length));
    vector = vector.subspan(length);
  }
  if (!running_.empty()) return;
  const size_t length = assessment_shape(plan_.terms).length;
  for (const Part& part : parts_) {
    contribute_assessment(plan_.terms, part.training_rows, part.held_out,
                          evaluate::scores_of(*part.measured->classifier(), part.held_out),
                          vector.first(length));
    vector = vector.subspan(length);
  }
}

void FromScratch::absorb(const learn::Sum& sum) {
  ++sums_;
  if (!survey_.done()) {
    survey_.absorb(sum);
    if (survey_.done()) begin_training();
    return;
  }
  if (running_.empty()) {
    assessments_ = read_assessments(plan_.terms, sum);
    return;
  }
  learn::Sum own = sum;
  for (size_t start = 0; learn::Training* training : running_) {
    own.values = sum.values.subspan(start, training->next_sum().length);
    start += own.values.size();
    training->absorb(own);
    if (training->changed_classifier()) classifier_hashes_.erase(training);
  }
  std::erase_if(running_, std::mem_fn(&learn::Training::done));
  if (!running_.empty() && sums_ % (planned_sums_ / curve_points + 1) != 0) return;
  for (const Part& part : parts_) {
    if (rows_of_rarer_label(part.held_out) == 0) continue;
    curve_.push_back(
        {part.held_out.variant_class, sums_, auc_of(*part.measured->classifier(), part.held_out)});
  }
}

uint64_t FromScratch::planned_values() const {
  uint64_t values = 0;
  for (const Part& part : parts_) {
    values += part.measured->planned_values() * (part.refitted ? 2 : 1) +
              assessment_shape(plan_.terms).length;
  }
  return values;
}

Assessment FromScratch::assessment_of(size_t index) const {
  return done() ? assessments_[index] : Assessment{};
}

void FromScratch::put_state(ByteWriter& state) const {
  for (const Part& part : parts_) {
    for (const learn::Training* training : {part.measured.get(), part.refitted.get()}) {
      if (training == nullptr) continue;
      const auto [entry, is_new] = classifier_hashes_.try_emplace(training);
      if (is_new) {
        ByteWriter saved;
        training->classifier()->save(saved);
        entry->second = privacy::hash_parts("classifier", {saved.bytes()});
      }
      state.put(entry->second);
    }
    // Logs hold this hash, and 0.1.0 put an empty calibration here. No sum depends on one.
    state.put(uint16_t{0});
  }
}

model::Model FromScratch::model(bool every_class) const {
  model::Model model;
  const bool any_trained = std::ranges::any_of(assessments_, &Assessment::trained);
  for (size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = parts_[index];
    Assessment assessment = assessment_of(index);
    if (any_trained && !assessment.trained && !every_class) continue;
    model.submodels.push_back(
        {.name = text("{}/study", name_of(rows_[index].variant_class)),
         .variant_class = rows_[index].variant_class,
         .schema = rows_[index].schema,
         .classifier = (part.refitted ? part.refitted : part.measured)->classifier(),
         .calibration = std::move(assessment.calibration)});
  }
  return model;
}

std::vector<SiteComparison> FromScratch::compare(bool own_model) const {
  const model::Model reference = plan_.start ? *plan_.start : model::bundled_model();
  std::vector<SiteComparison> comparisons;
  for (size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = parts_[index];
    const dataset::Dataset& rows = part.held_out;
    const Assessment assessment = assessment_of(index);
    SiteComparison& comparison =
        comparisons.emplace_back(SiteComparison{rows.variant_class, assessment.auc, rows.size()});
    if (rows_of_rarer_label(rows) > 0 && assessment.trained) {
      comparison.shared = auc_of(*part.measured->classifier(), rows);
      if (own_model && rows_of_rarer_label(part.training_rows) > 0) {
        // A site alone needs no noise, and the comparison is with the best that it could do.
        const bool noised = plan_.terms.noised;
        const learn::TrainingContext context{
            plan_.seed, noised ? learn::SumKind::local : learn::SumKind::secure, nullptr,
            parallel_};
        comparison.own =
            auc_of(*learn::train_classifier(noised ? learn::Recipe{} : plan_.terms.recipe,
                                            part.training_rows, context),
                   rows);
      }
      if (const auto [submodel, columns] = fitted_to(reference, rows); submodel != nullptr) {
        comparison.bundled =
            evaluate::roc_auc(evaluate::score_rows(*submodel, columns), rows.labels);
      }
    }
    advise(comparison, assessment, rows_of_rarer_label(rows));
  }
  return comparisons;
}

}  // namespace varfed::federate
