#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/parallel.hpp"
#include "learn/settings.hpp"
#include "learn/training.hpp"

namespace varfed::learn {

/// A learner and its settings, as a user or a study file states them.
struct Recipe {
  std::string learner = "trees";
  std::string settings = "{}";  ///< a JSON object; a key that is left out takes its default
};

/// How the sums of a training are made. Defaults depend on it: a study has fewer, smaller sums.
enum class SumKind : uint8_t {
  local,   ///< one machine holds every row
  secure,  ///< over several sites, exactly
  noised,  ///< over several sites, with noise: the learner clips and states its sensitivity
};

struct TrainingContext {
  uint64_t seed = 1;  ///< public, and the same at every site
  SumKind sums = SumKind::local;
  const Classifier* start = nullptr;  ///< to go on from; over the same columns, and copied
  ParallelFor parallel = run_in_order;
};

/// One entry of the registry.
struct Learner {
  std::string_view name;
  std::string_view summary;  ///< a few plain words, such as "gradient-boosted trees"
  /// Reads every setting that the learner has, and does nothing else.
  void (*read_settings)(Settings& settings, SumKind sums) = nullptr;
  /// For a learner that is written over sums. `data` outlives the result, and may have no rows.
  std::unique_ptr<Training> (*begin)(Settings& settings, const dataset::Dataset& data,
                                     const TrainingContext& context) = nullptr;
  /// For one that needs all rows in one place.
  std::unique_ptr<Classifier> (*train)(Settings& settings, const dataset::Dataset& data,
                                       const TrainingContext& context) = nullptr;
  /// Reads a classifier whose kind() is `name`. Null if the learner makes another's kind.
  std::unique_ptr<Classifier> (*load)(ByteReader& in, size_t width) = nullptr;
};

std::span<const Learner> learners();
/// Throws a UsageError that lists the names.
const Learner& find_learner(std::string_view name);

/// Every setting as a JSON object, defaults filled in. A study file or a model card that holds
/// these is not changed by a later release's defaults. Throws a UsageError for an unknown learner
/// or key, a value out of range, or a learner that cannot run on such sums.
std::string complete_settings(const Recipe& recipe, SumKind sums = SumKind::local);

/// One site's side of training. `data` must outlive it; a member without rows passes a Dataset
/// that has only its schema.
std::unique_ptr<Training> begin_training(const Recipe& recipe, const dataset::Dataset& data,
                                         const TrainingContext& context = {});

/// Runs to the end as the only site, without noise.
void run_alone(Summing& training);

/// Trains any learner on rows that are all here.
std::unique_ptr<Classifier> train_classifier(const Recipe& recipe, const dataset::Dataset& data,
                                             const TrainingContext& context = {});

/// Reads what Classifier::save wrote, and checks it against rows of `width` columns.
std::unique_ptr<Classifier> load_classifier(std::string_view kind, ByteReader& in, size_t width);

}  // namespace varfed::learn
