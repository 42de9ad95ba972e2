#pragma once

#include <functional>
#include <map>
#include <span>

#include "evaluate/add_on.hpp"
#include "evaluate/evaluation.hpp"
#include "evaluate/folds.hpp"
#include "learn/learners.hpp"

namespace varfed::evaluate {

struct TrainingOptions {
  enum class Product : uint8_t {
    model,   ///< trained on all rows, and calibrated by cross-validation
    bundle,  ///< the same, and the classifier of each fold, for its chromosomes
    scores,  ///< held-out scores alone, which must be of whole chromosomes
  };

  learn::Recipe recipe;
  /// The learner's whole settings for any class that does not take the recipe's.
  std::map<features::VariantClass, std::string> class_settings;
  std::string add_on;  ///< the track that is an AddOn to boosted trees; empty for none
  /// Adds an offset for each gene, fitted to the held-out scores. The calibration and the held-out
  /// figures stay those without them, which hold for genes that have no labels.
  bool gene_offsets = false;
  Product product = Product::model;
  size_t folds = 5;  ///< or each_chromosome
  /// Train on equally many rows of each label, and at most this many; 0 to train on all.
  size_t balanced = 0;
  size_t repeats = 1;  ///< runs of cross-validation, each with another seed
  uint64_t seed = 1;
  std::string name;  ///< submodels are called "CLASS/NAME", or without one "CLASS"

  learn::Recipe recipe_for(features::VariantClass variant_class) const;
};

/// One classifier from `rows`, or from a balanced subsample of them if the options say so.
std::unique_ptr<learn::Classifier> train_on_rows(const dataset::Dataset& data,
                                                 std::vector<uint32_t> rows,
                                                 const TrainingOptions& options, uint64_t seed,
                                                 const ParallelFor& parallel = run_in_order);

/// Cross-validation and training as independent tasks, each of which trains one classifier. Workers
/// that make this from the same data and options may share the tasks out, and any may finish.
class ModelTraining {
 public:
  /// Throws, with the reason, if no dataset can be trained on. They must outlive it.
  ModelTraining(std::span<const dataset::Dataset> datasets, TrainingOptions options);

  /// Classes passed over, columns that give the label away, and folds that are not by chromosome.
  const std::vector<std::string>& warnings() const { return warnings_; }

  size_t task_count() const { return tasks_.size(); }
  Bytes run_task(size_t index, const ParallelFor& parallel = run_in_order) const;
  /// `results` holds every task's, in their order.
  Trained finish(std::span<const Bytes> results) const;

  /// `progress` is told how many tasks are done, from whichever thread did the last.
  Trained run(const ParallelFor& parallel = run_in_order,
              const std::function<void(size_t done)>& progress = {}) const;

 private:
  struct Task {
    size_t dataset;
    size_t fold;  ///< one past the last for the classifier that sees every row
    size_t repeat;
  };

  void plan(size_t dataset);
  bool keeps_classifier(const Task& task) const;
  std::string method() const;

  std::span<const dataset::Dataset> datasets_;
  TrainingOptions options_;
  std::vector<Folds> folds_;
  std::vector<Task> tasks_;
  std::vector<std::string> warnings_;
};

}  // namespace varfed::evaluate
