#include "evaluate/model_training.hpp"

#include <algorithm>
#include <atomic>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "evaluate/data_checks.hpp"
#include "evaluate/sampling.hpp"
#include "features/group.hpp"
#include "learn/calibration.hpp"

namespace varfed {

using Product = TrainingOptions::Product;

std::unique_ptr<Classifier> train_on_rows(const Dataset& data, std::vector<uint32_t> rows,
                                          const TrainingOptions& options, uint64_t seed,
                                          const ParallelFor& parallel) {
  if (options.balanced > 0)
    rows = balanced_rows(data, rows, options.balanced, mix(seed, rows.size()));
  const TrainingContext context{.seed = seed, .parallel = parallel};
  if (rows.size() == data.size()) return train_classifier(options.recipe, data, context);
  return train_classifier(options.recipe, take_rows(data, rows), context);
}

ModelTraining::ModelTraining(std::span<const Dataset> datasets, TrainingOptions options)
    : datasets_(datasets), options_(std::move(options)), folds_(datasets.size()) {
  options_.recipe.settings = complete_settings(options_.recipe);
  if (options_.product == Product::bundle) options_.folds = each_chromosome;
  if (std::ranges::any_of(options_.name, [](unsigned char c) { return c < ' '; })) {
    throw UsageError("a model's name cannot hold a tab or a line break");
  }
  std::vector<std::string> refusals;
  for (size_t index = 0; index < datasets.size(); ++index) {
    const Dataset& data = datasets[index];
    const std::string prefix =
        data.variant_class == VariantClass::any ? "" : text("{}: ", name_of(data.variant_class));
    if (const auto reason = reason_not_to_train(data)) {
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
  const Dataset& data = datasets_[task.dataset];
  const Folds& folds = folds_[task.dataset];
  const std::unique_ptr<Classifier> classifier = train_on_rows(
      data, folds.rows_outside(task.fold), options_, options_.seed + task.repeat, parallel);

  const Dataset held_out = take_rows(data, folds.rows_in(task.fold));
  std::vector<float> scores(held_out.size());
  classifier->predict(held_out.matrix(), scores);
  ByteWriter out;
  out.put_array(scores);
  if (keeps_classifier(task)) save_tagged(*classifier, out);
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
  return text("{}; learner {} {}; seed {}", words, options_.recipe.learner,
              options_.recipe.settings, options_.seed);
}

Trained ModelTraining::finish(std::span<const Bytes> results) const {
  if (results.size() != tasks_.size()) throw Error("some folds have no result");
  Trained trained{.model = {.description = text("Trained with {}.", method())},
                  .held_out = {.method = method()}};
  for (const Dataset& data : datasets_) {
    const std::vector<float> none(data.size(), missing);
    trained.held_out.datasets.push_back({.scores = none, .repeats = {options_.repeats - 1, none}});
  }
  std::vector<Member> members(datasets_.size());
  for (size_t index = 0; index < tasks_.size(); ++index) {
    const Task& task = tasks_[index];
    const Folds& folds = folds_[task.dataset];
    ByteReader in(results[index], "a fold's result");
    const std::vector<float> scores = in.get_array<float>();
    const std::vector<uint32_t> rows = folds.rows_in(task.fold);
    if (scores.size() != rows.size()) in.fail("it is of other data");
    DatasetScores& all = trained.held_out.datasets[task.dataset];
    std::vector<float>& of_run = task.repeat == 0 ? all.scores : all.repeats[task.repeat - 1];
    for (size_t row = 0; row < rows.size(); ++row) of_run[rows[row]] = scores[row];
    if (!keeps_classifier(task)) continue;
    auto classifier = load_tagged(in, datasets_[task.dataset].schema.width());
    if (task.fold == folds.size()) {
      members[task.dataset].classifier = std::move(classifier);
    } else {
      members[task.dataset].held_out.push_back({folds.names[task.fold], std::move(classifier)});
    }
  }
  for (size_t index = 0; index < datasets_.size(); ++index) {
    const Dataset& data = datasets_[index];
    DatasetScores& held_out = trained.held_out.datasets[index];
    held_out.calibration = fit_calibration(data, held_out.scores);
    Member& member = members[index];
    if (member.classifier == nullptr) continue;
    member.name = text("{}{}{}", name_of(data.variant_class), options_.name.empty() ? "" : "/",
                       options_.name);
    member.variant_class = data.variant_class;
    member.schema = data.schema;
    member.calibration = held_out.calibration;
    trained.model.members.push_back(std::move(member));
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

}  // namespace varfed
