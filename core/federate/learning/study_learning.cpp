#include "federate/learning/study_learning.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "evaluate/evaluation.hpp"
#include "evaluate/metrics.hpp"
#include "federate/learning/assessment.hpp"
#include "model/bundled.hpp"
#include "privacy/crypto.hpp"

namespace varfed::federate {
namespace {

constexpr size_t curve_points = 25;

/// One class of variant at this site.
struct Part {
  dataset::Dataset all;  ///< has rows only for a refit
  dataset::Dataset training_rows;
  dataset::Dataset held_out;
  std::unique_ptr<learn::Training> measured;  ///< never sees held_out
  std::unique_ptr<learn::Training> refitted;
  Assessment assessment;

  const learn::Training& kept() const { return refitted ? *refitted : *measured; }
};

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

std::vector<dataset::Dataset> rows_by_class(const LearningPlan& plan,
                                            std::vector<dataset::Dataset> data) {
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
  return classes;
}

const model::Submodel* submodel_for(const model::Model& model, const dataset::Dataset& data) {
  const auto supplied = [&](const features::FeatureGroup& group) {
    return std::ranges::find(data.schema.groups, group) != data.schema.groups.end();
  };
  const auto found = std::ranges::find_if(model.submodels, [&](const model::Submodel& submodel) {
    return submodel.variant_class == data.variant_class &&
           std::ranges::all_of(submodel.schema.groups, supplied);
  });
  return found == model.submodels.end() ? nullptr : &*found;
}

dataset::Dataset columns_for(const model::Submodel& submodel, const dataset::Dataset& data) {
  std::vector<std::string> names;
  names.reserve(submodel.schema.groups.size());
  for (const features::FeatureGroup& group : submodel.schema.groups) names.push_back(group.name);
  return dataset::take_groups(data, names);
}

std::string percent(double share) { return text("{:.3g}%", 100 * share); }

size_t rows_of_rarer_label(const dataset::Dataset& data) {
  const size_t pathogenic = std::ranges::count(data.labels, 1);
  return std::min(pathogenic, data.size() - pathogenic);
}

double auc_of(const learn::Classifier& classifier, const dataset::Dataset& data) {
  return evaluate::roc_auc(evaluate::scores_of(classifier, data), data.labels);
}

}  // namespace

bool is_held_out(const dataset::RowInfo& row, double share, uint64_t seed) {
  const uint64_t unit = row.patient != 0 ? row.patient : row.identity;
  return Random(mix(mix(seed, hash_text("held out")), unit)).uniform() < share;
}

struct StudyLearning::State {
  LearningPlan plan;

  ParallelFor parallel;
  std::vector<Part> parts;
  std::vector<learn::Training*> running;  ///< their vectors lie one after another in a sum
  size_t planned_sums = 0;
  size_t sums = 0;
  bool assessed = false;
  std::vector<CurvePoint> curve;
  /// Making a classifier of many trees costs more than the rest of a sum, so this is kept.
  std::map<const learn::Training*, privacy::Hash> classifier_hashes;

  const privacy::Hash& hash_of(const learn::Training& training) {
    const auto [entry, is_new] = classifier_hashes.try_emplace(&training);
    if (is_new) {
      ByteWriter saved;
      training.classifier()->save(saved);
      entry->second = privacy::hash_parts("classifier", {saved.bytes()});
    }
    return entry->second;
  }

  model::Model bundled() const { return plan.bundled ? *plan.bundled : model::bundled_model(); }
  learn::SumShape one_assessment() const {
    return assessment_shape(plan.terms.noised, plan.terms.held_out > 0);
  }
  double assessment_budget() const { return plan.terms.held_out > 0 ? 0.08 : 0.01; }

  void begin(Part& part, dataset::Dataset data, const model::Model& starts) {
    learn::TrainingContext context{
        .seed = plan.seed, .sums = plan.terms.sums(), .parallel = parallel};
    if (plan.terms.from_bundled) {
      const model::Submodel* start = submodel_for(starts, data);
      if (start == nullptr) {
        throw UsageError(
            "no bundled model for {} variants runs on this study's features, so the "
            "study cannot start from one",
            name_of(data.variant_class));
      }
      data = columns_for(*start, data);
      context.start = start->classifier.get();
    }
    const auto held = [&](uint32_t row) {
      return is_held_out(data.info[row], plan.terms.held_out, plan.seed);
    };
    part.held_out = dataset::rows_where(data, held);
    part.training_rows = dataset::rows_where(data, std::not_fn(held));
    part.measured = learn::begin_training(plan.terms.recipe, part.training_rows, context);
    running.push_back(part.measured.get());
    if (plan.terms.refit && plan.terms.held_out > 0) {
      part.all = std::move(data);
      part.refitted = learn::begin_training(plan.terms.recipe, part.all, context);
      running.push_back(part.refitted.get());
    }
    planned_sums = std::max(planned_sums, part.measured->planned_sums() + 1);
  }

  void add_to_curve() {
    for (const Part& part : parts) {
      if (rows_of_rarer_label(part.held_out) == 0) continue;
      curve.push_back(
          {part.held_out.variant_class, sums, auc_of(*part.measured->classifier(), part.held_out)});
    }
  }

  SiteComparison compare(const Part& part, const model::Model& reference) const {
    const dataset::Dataset& rows = part.held_out;
    SiteComparison comparison{rows.variant_class, part.assessment.auc, rows.size()};
    if (rows_of_rarer_label(rows) > 0 && part.assessment.trained) {
      comparison.shared = auc_of(*part.measured->classifier(), rows);
      if (rows_of_rarer_label(part.training_rows) > 0) {
        // A site alone needs no noise, and the comparison is with the best that it could do.
        const learn::Recipe alone =
            plan.terms.noised ? learn::Recipe{plan.terms.recipe.learner} : plan.terms.recipe;
        const learn::TrainingContext context{
            plan.seed, plan.terms.noised ? learn::SumKind::local : learn::SumKind::secure, nullptr,
            parallel};
        comparison.own = auc_of(*learn::train_classifier(alone, part.training_rows, context), rows);
      }
      if (const model::Submodel* submodel = submodel_for(reference, rows)) {
        comparison.bundled = auc_of(*submodel->classifier, columns_for(*submodel, rows));
      }
    }
    advise(comparison, part.assessment.trained, rows_of_rarer_label(rows));
    return comparison;
  }
};

StudyLearning::StudyLearning(const LearningPlan& plan, std::vector<dataset::Dataset> data,
                             ParallelFor parallel)
    : state_(std::make_unique<State>(State{plan, std::move(parallel)})) {
  std::vector<dataset::Dataset> classes = rows_by_class(plan, std::move(data));
  const model::Model starts = state_->plan.terms.from_bundled ? state_->bundled() : model::Model{};
  state_->parts.resize(classes.size());
  for (size_t index = 0; index < classes.size(); ++index) {
    state_->begin(state_->parts[index], std::move(classes[index]), starts);
  }
  std::erase_if(state_->running, std::mem_fn(&learn::Training::done));
}

StudyLearning::~StudyLearning() = default;

bool StudyLearning::done() const { return state_->assessed; }

learn::SumShape StudyLearning::next_sum() const {
  if (state_->running.empty()) {
    learn::SumShape shape = state_->one_assessment();
    shape.length *= state_->parts.size();
    shape.budget_share = state_->assessment_budget();
    return shape;
  }
  // A patient is in one class, so can move the whole vector no further than one part of it. The
  // least share is never more than that of the training which runs longest, whose shares make 1.
  learn::SumShape whole{.budget_share = 1};
  for (const learn::Training* training : state_->running) {
    const learn::SumShape shape = training->next_sum();
    whole.length += shape.length;
    whole.largest = std::max(whole.largest, shape.largest);
    whole.sensitivity = std::max(whole.sensitivity, shape.sensitivity);
    whole.budget_share = std::min(whole.budget_share, shape.budget_share);
  }
  whole.budget_share *= 1 - state_->assessment_budget();
  return whole;
}

void StudyLearning::contribute(std::span<int64_t> vector) {
  for (learn::Training* training : state_->running) {
    const size_t length = training->next_sum().length;
    training->contribute(vector.first(length));
    vector = vector.subspan(length);
  }
  if (!state_->running.empty()) return;
  const size_t length = state_->one_assessment().length;
  for (const Part& part : state_->parts) {
    contribute_assessment(part.training_rows, part.held_out,
                          evaluate::scores_of(*part.measured->classifier(), part.held_out),
                          state_->plan.terms.noised, vector.first(length));
    vector = vector.subspan(length);
  }
}

void StudyLearning::absorb(const learn::Sum& sum) {
  State& state = *state_;
  if (sum.values.size() != next_sum().length) throw Error("a sum is not of the length planned");
  auto next_part = [&sum, start = size_t{0}](size_t length) mutable {
    learn::Sum part = sum;
    part.values = sum.values.subspan(start, length);
    start += length;
    return part;
  };
  if (state.running.empty()) {
    for (Part& part : state.parts) {
      part.assessment =
          read_assessment(next_part(state.one_assessment().length), state.plan.terms.noised);
    }
    state.assessed = true;
    ++state.sums;
    return;
  }
  for (learn::Training* training : state.running) {
    training->absorb(next_part(training->next_sum().length));
    if (training->changed_classifier()) state.classifier_hashes.erase(training);
  }
  std::erase_if(state.running, std::mem_fn(&learn::Training::done));
  ++state.sums;
  if (state.running.empty() || state.sums % (state.planned_sums / curve_points + 1) == 0) {
    state.add_to_curve();
  }
}

std::vector<std::string> StudyLearning::describe() const {
  const LearningTerms& terms = state_->plan.terms;
  const auto& classes = state_->plan.classes;
  std::vector<std::string> parts;
  parts.reserve(classes.size());
  for (const auto& [variant_class, schema] : classes) {
    parts.push_back(
        text("{} ({} features)",
             variant_class == features::VariantClass::any ? "all" : name_of(variant_class),
             schema.width()));
  }
  std::vector<std::string> lines = {text(
      "The study trains {}, {}, for these variants: {}.",
      learn::find_learner(terms.recipe.learner).summary,
      terms.from_bundled ? "starting from the bundled model" : "from scratch", join(parts, ", "))};
  parts.clear();
  const auto settings = nlohmann::json::parse(terms.recipe.settings);
  for (const auto& [key, value] : settings.items()) {
    parts.push_back(key + " " + (value.is_string() ? value.get<std::string>() : value.dump()));
  }
  lines.push_back(text("Its settings are {}.", join(parts, ", ")));
  if (terms.sampled.rate < 1) {
    lines.push_back(text("Each round asks about {} of the sites.", percent(terms.sampled.rate)));
  }
  lines.push_back(
      terms.held_out == 0
          ? "No rows are held out, so the model is neither measured nor calibrated."
          : text("About {} of your rows are held out, and counts of their scores go into one last "
                 "sum to measure and calibrate the model.",
                 percent(terms.held_out)));
  if (terms.refit && terms.held_out > 0)
    lines.emplace_back("The model that you keep is trained on those rows too.");
  return lines;
}

size_t StudyLearning::planned_sums() const { return state_->planned_sums; }

uint64_t StudyLearning::planned_values() const {
  uint64_t values = 0;
  for (const Part& part : state_->parts) {
    values +=
        part.measured->planned_values() * (part.refitted ? 2 : 1) + state_->one_assessment().length;
  }
  return values;
}

SampledSums StudyLearning::sampled_sums() const { return state_->plan.terms.sampled; }
size_t StudyLearning::sums_absorbed() const { return state_->sums; }
const std::vector<CurvePoint>& StudyLearning::curve() const { return state_->curve; }

Bytes StudyLearning::state_hash() const {
  ByteWriter state;
  state.put_string(write_learning(state_->plan.terms));
  state.put(uint64_t{state_->sums});
  for (const Part& part : state_->parts) {
    state.put(state_->hash_of(*part.measured));
    if (part.refitted) state.put(state_->hash_of(*part.refitted));
    model::save_calibration(part.assessment.calibration, state);
  }
  const privacy::Hash hash = privacy::hash_parts("study learning", {state.bytes()});
  return {hash.begin(), hash.end()};
}

model::Model StudyLearning::model() const {
  model::Model model{.description =
                         text("{}, trained by several sites {} noise",
                              learn::find_learner(state_->plan.terms.recipe.learner).summary,
                              state_->plan.terms.noised ? "with" : "without")};
  const auto trained = [](const Part& part) { return part.assessment.trained; };
  const bool any_trained = std::ranges::any_of(state_->parts, trained);
  for (const Part& part : state_->parts) {
    if (any_trained && !trained(part)) continue;
    const dataset::Dataset& rows = part.training_rows;
    model.submodels.push_back({.name = text("{}/study", name_of(rows.variant_class)),
                               .variant_class = rows.variant_class,
                               .schema = rows.schema,
                               .classifier = part.kept().classifier(),
                               .calibration = part.assessment.calibration});
  }
  return model;
}

std::vector<std::pair<features::VariantClass, double>> StudyLearning::held_out_aucs() const {
  std::vector<std::pair<features::VariantClass, double>> aucs;
  for (const Part& part : state_->parts) {
    if (part.assessment.auc) aucs.emplace_back(part.held_out.variant_class, *part.assessment.auc);
  }
  return aucs;
}

std::vector<SiteComparison> StudyLearning::compare() const {
  const model::Model reference = state_->bundled();
  std::vector<SiteComparison> comparisons;
  comparisons.reserve(state_->parts.size());
  for (const Part& part : state_->parts) comparisons.push_back(state_->compare(part, reference));
  return comparisons;
}

}  // namespace varfed::federate
