#include "evaluate/model_training.hpp"

#include <algorithm>
#include <atomic>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "evaluate/correction.hpp"
#include "evaluate/data_checks.hpp"
#include "evaluate/sampling.hpp"
#include "features/group.hpp"
#include "model/calibration.hpp"

namespace varfed::evaluate {
namespace {

using Product = TrainingOptions::Product;

void check_add_on(std::span<const dataset::Dataset> datasets, const TrainingOptions& options) {
  if (options.add_on.empty()) return;
  if (options.recipe.learner != "trees") throw UsageError("an add-on needs the learner trees");
  const auto has_it = [&](const dataset::Dataset& data) {
    return AddOn::find(data, options.add_on).has_value();
  };
  if (!datasets.empty() && std::ranges::none_of(datasets, has_it)) {
    throw UsageError("the add-on {} is no track of the pack", quote(options.add_on));
  }
}

/// NaN for the rows that the add-on leaves as they are.
std::vector<float> uncorrected_scores(const learn::Classifier& classifier,
                                      const dataset::Dataset& data, const AddOn& add_on) {
  std::vector<float> scores = scores_of(classifier, add_on.blanked(data));
  const dataset::MatrixView matrix = data.matrix();
  for (size_t row = 0; row < data.size(); ++row) {
    if (!add_on.corrects(matrix.row(row))) scores[row] = features::missing;
  }
  return scores;
}

/// Reads one score for each of `rows`, and puts it in that row's place.
void read_scores(ByteReader& in, std::span<const uint32_t> rows, std::span<float> all) {
  const std::vector<float> scores = in.get_array<float>();
  if (scores.size() != rows.size()) in.fail("it is of other data");
  for (size_t row = 0; row < rows.size(); ++row) all[rows[row]] = scores[row];
}

}  // namespace

learn::Recipe TrainingOptions::recipe_for(features::VariantClass variant_class) const {
  const auto own = class_settings.find(variant_class);
  return own == class_settings.end() ? recipe : learn::Recipe{recipe.learner, own->second};
}

std::unique_ptr<learn::Classifier> train_on_rows(const dataset::Dataset& data,
                                                 std::vector<uint32_t> rows,
                                                 const TrainingOptions& options, uint64_t seed,
                                                 const ParallelFor& parallel) {
  if (options.balanced > 0)
    rows = balanced_rows(data, rows, options.balanced, mix(seed, rows.size()));
  const learn::TrainingContext context{.seed = seed, .parallel = parallel};
  const auto train = [&](const dataset::Dataset& chosen) {
    return learn::train_classifier(options.recipe_for(data.variant_class), chosen, context);
  };
  if (const auto add_on = AddOn::find(data, options.add_on)) {
    return add_on->train(dataset::take_rows(data, rows), train);
  }
  return rows.size() == data.size() ? train(data) : train(dataset::take_rows(data, rows));
}

ModelTraining::ModelTraining(std::span<const dataset::Dataset> datasets, TrainingOptions options)
    : datasets_(datasets), options_(std::move(options)), folds_(datasets.size()) {
  options_.recipe.settings = learn::complete_settings(options_.recipe);
  for (auto& [variant_class, settings] : options_.class_settings) {
    settings = learn::complete_settings(options_.recipe_for(variant_class));
  }
  check_add_on(datasets, options_);
  check_model_name(options_.name);
  if (options_.gene_offsets && options_.product != Product::model) {
    throw UsageError("gene offsets are fitted to every chromosome, so a bundle cannot have them");
  }
  std::vector<std::string> refusals;
  for (size_t index = 0; index < datasets.size(); ++index) {
    const dataset::Dataset& data = datasets[index];
    const std::string prefix = data.variant_class == features::VariantClass::any
                                   ? ""
                                   : text("{}: ", name_of(data.variant_class));
    std::optional<std::string> reason = reason_not_to_train(data);
    if (const auto add_on = AddOn::find(data, options_.add_on); add_on && !reason) {
      reason = add_on->reason_not_to_fit(data);
    }
    if (reason) {
      refusals.push_back(prefix + *reason);
      warnings_.push_back(text("{}; this class is left out", refusals.back()));
      continue;
    }
    for (const std::string& leak : label_leaks(data)) warnings_.push_back(prefix + leak);
    plan(index);
    if (folds_[index].by_chromosome) continue;
    warnings_.push_back(prefix +
                        "whole chromosomes cannot be held out, so folds are random, and the "
                        "calibration may flatter the model on other genes");
  }
  if (datasets.empty()) throw Error("there are no labelled rows with features to train on");
  if (tasks_.empty()) throw Error("cannot train: {}", join(refusals, "; "));
}

void ModelTraining::plan(size_t dataset) {
  const bool may_be_random =
      options_.product == Product::model && options_.folds != each_chromosome;
  folds_[dataset] =
      (may_be_random ? best_folds : chromosome_folds)(datasets_[dataset], options_.folds);
  const size_t folds = folds_[dataset].size();
  if (options_.product != Product::scores) tasks_.push_back({dataset, folds, 0});
  for (size_t repeat = 0; repeat < options_.repeats; ++repeat) {
    for (size_t fold = 0; fold < folds; ++fold) tasks_.push_back({dataset, fold, repeat});
  }
}

bool ModelTraining::keeps_classifier(const Task& task) const {
  return task.fold == folds_[task.dataset].size() ||
         (options_.product == Product::bundle && task.repeat == 0);
}

Bytes ModelTraining::run_task(size_t index, const ParallelFor& parallel) const {
  const Task& task = tasks_.at(index);
  const dataset::Dataset& data = datasets_[task.dataset];
  const Folds& folds = folds_[task.dataset];
  const std::unique_ptr<learn::Classifier> classifier = train_on_rows(
      data, folds.rows_outside(task.fold), options_, options_.seed + task.repeat, parallel);

  const dataset::Dataset held_out = dataset::take_rows(data, folds.rows_in(task.fold));
  ByteWriter out;
  out.put_array(scores_of(*classifier, held_out));
  if (const auto add_on = AddOn::find(data, options_.add_on); add_on && task.repeat == 0) {
    out.put_array(uncorrected_scores(*classifier, held_out, *add_on));
  }
  if (keeps_classifier(task)) model::save_tagged(*classifier, out);
  return out.take();
}

std::string ModelTraining::method() const {
  const bool random = !std::ranges::all_of(folds_, &Folds::by_chromosome);
  std::string words =
      options_.folds == each_chromosome
          ? "leave one chromosome out"
          : text("{} folds{}", options_.folds,
                 random ? ", not all of whole chromosomes" : " of whole chromosomes");
  if (options_.balanced > 0) words += text(", up to {} rows of each label", options_.balanced);
  words += text("; learner {} ({})", options_.recipe.learner,
                learn::settings_text(options_.recipe.settings));
  for (const auto& [variant_class, settings] : options_.class_settings) {
    words += text(", for {} ({})", name_of(variant_class), learn::settings_text(settings));
  }
  if (!options_.add_on.empty()) words += text("; add-on {}", options_.add_on);
  return text("{}; seed {}", words, options_.seed);
}

Trained ModelTraining::finish(std::span<const Bytes> results) const {
  if (results.size() != tasks_.size()) throw Error("some folds have no result");
  Trained trained{
      .model = {.description = text(
                    "Trained from scratch, without noise, and calibrated by cross-validation: {}.",
                    method())},
      .held_out = {.method = method(), .add_on = options_.add_on}};
  for (const dataset::Dataset& data : datasets_) {
    const std::vector<float> none(data.size(), features::missing);
    trained.held_out.datasets.push_back({.scores = none, .repeats = {options_.repeats - 1, none}});
    if (AddOn::find(data, options_.add_on)) trained.held_out.datasets.back().uncorrected = none;
  }
  std::vector<model::Submodel> submodels(datasets_.size());
  for (size_t index = 0; index < tasks_.size(); ++index) {
    const Task& task = tasks_[index];
    const Folds& folds = folds_[task.dataset];
    ByteReader in(results[index], "a fold's result");
    const std::vector<uint32_t> rows = folds.rows_in(task.fold);
    DatasetScores& all = trained.held_out.datasets[task.dataset];
    read_scores(in, rows, task.repeat == 0 ? all.scores : all.repeats[task.repeat - 1]);
    if (!all.uncorrected.empty() && task.repeat == 0) read_scores(in, rows, all.uncorrected);
    if (!keeps_classifier(task)) continue;
    auto classifier = model::load_tagged(in, datasets_[task.dataset].schema.width());
    if (task.fold == folds.size()) {
      submodels[task.dataset].classifier = std::move(classifier);
    } else {
      for (const std::string_view contig : split(folds.names[task.fold], '+')) {
        submodels[task.dataset].held_out.push_back({std::string(contig), classifier});
      }
    }
  }
  for (size_t index = 0; index < datasets_.size(); ++index) {
    const dataset::Dataset& data = datasets_[index];
    DatasetScores& held_out = trained.held_out.datasets[index];
    // A model with an add-on scores only variants that have its track.
    held_out.calibration = model::fit_calibration(data, held_out.scores, held_out.uncorrected);
    model::Submodel& submodel = submodels[index];
    if (submodel.classifier == nullptr) continue;
    submodel.name = text("{}{}{}", name_of(data.variant_class), options_.name.empty() ? "" : "/",
                         options_.name);
    submodel.variant_class = data.variant_class;
    submodel.schema = data.schema;
    submodel.calibration = held_out.calibration;
    std::vector<learn::ScoredRow> missense;
    if (options_.gene_offsets) add_missense(data, held_out.scores, missense);
    if (!missense.empty()) {
      submodel.corrections = {fit_gene_offsets("Known variants in the gene", missense)};
      trained.gene_gain = gain_of(submodel.corrections[0], missense, cross_fitted(missense));
    }
    trained.model.submodels.push_back(std::move(submodel));
  }
  return trained;
}

Trained ModelTraining::run(const ParallelFor& parallel,
                           const std::function<void(size_t)>& progress) const {
  std::vector<Bytes> results(tasks_.size());
  std::atomic<size_t> done = 0;
  parallel(tasks_.size(), [&](size_t index) {
    results[index] = run_task(index);
    if (progress) progress(++done);
  });
  return finish(results);
}

}  // namespace varfed::evaluate
