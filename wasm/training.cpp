// Training and cross-validation as tasks, which the page shares out among its workers.
#include <nlohmann/json.hpp>

#include "classifications.hpp"
#include "evaluate/correction.hpp"
#include "evaluate/report.hpp"
#include "evaluate/selection.hpp"
#include "model/bundled.hpp"

namespace varfed::wasm {
namespace {

/// With no learner named, the rows for a correction of the bundled model, if they allow one.
evaluate::TrainingRows read_rows(const Classifications& given, const std::string& learner) {
  const auto read = [&](std::vector<dataset::ClassSchema> schemas) {
    dataset::Labelled labelled = read_classifications(given, std::move(schemas));
    labelled.notes.clear();  // The review has shown the reader's.
    return labelled;
  };
  if (!learner.empty()) return {read({})};
  return evaluate::read_for_correction(std::make_shared<const model::Model>(model::bundled_model()),
                                       !given["pack"].isNull(), read);
}

class Trainer {
 public:
  Trainer(const Classifications& given, const std::string& learner, size_t folds,
          const std::string& name)
      : rows_(read_rows(given, learner)), options_{.folds = folds, .name = name} {
    if (rows_.start) return;
    if (!learner.empty()) options_.recipe.learner = learner;
    dataset::Labelled& labelled = rows_.labelled;
    training_.emplace(labelled.datasets, options_);
    labelled.notes.insert(labelled.notes.end(), training_->warnings().begin(),
                          training_->warnings().end());
    trials_ = evaluate::group_trials(labelled.datasets);
  }

  /// A correction has no tasks: it is quick, and `finish` does all of it.
  size_t task_count() const { return training_ ? training_->task_count() : 0; }
  js::Uint8Array task(size_t index) const {
    return js::copy_out(training_.value().run_task(index));
  }

  /// Takes every task's result, and returns the model's file, its hash, and the report as JSON.
  emscripten::val finish(const emscripten::val& arrays) {
    std::vector<Bytes> results;
    for (const auto& array : emscripten::vecFromJSArray<js::Uint8Array>(arrays)) {
      results.push_back(js::copy_in(array));
    }
    const evaluate::Trained trained =
        training_ ? training_->finish(results)
                  : evaluate::train_correction(*rows_.start, rows_.labelled, options_.name);
    const Bytes file = model::save_model(trained.model);
    emscripten::val made = emscripten::val::object();
    made.set("model", js::copy_out(file));
    made.set("hash", model::model_hash(file));
    made.set("report",
             evaluate::report_json(evaluate::make_report(rows_.labelled, trained.held_out)));
    if (trained.gene_gain) made.set("correctedGenes", trained.gene_gain->genes);
    return made;
  }

  size_t trial_count() const { return trials_.size(); }
  std::string trial(size_t index) const {
    constexpr std::string_view uses[] = {"all", "alone", "without"};
    const evaluate::GroupTrial& trial = trials_.at(index);
    const dataset::Dataset& data = rows_.labelled.datasets[trial.dataset];
    const evaluate::Performance aucs = evaluate::run_trial(data, trial, options_);
    return js::to_text({{"class", name_of(data.variant_class)},
                        {"group", trial.group},
                        {"use", uses[static_cast<size_t>(trial.use)]},
                        {"all", aucs.auc},
                        {"hard", aucs.hard_auc}});
  }

 private:
  evaluate::TrainingRows rows_;
  evaluate::TrainingOptions options_;
  std::optional<evaluate::ModelTraining> training_;
  std::vector<evaluate::GroupTrial> trials_;
};

/// The report of the bundled model on the same rows, without intervals.
std::string test_bundled_model(const Classifications& given) {
  const model::Model& model = model::bundled_model();
  const dataset::Labelled labelled = read_classifications(given, evaluate::schemas_of(model));
  return evaluate::report_json(
      evaluate::make_report(labelled, evaluate::apply_model(model, labelled), run_in_order, 0));
}

std::string list_learners() {
  nlohmann::json list;
  for (const learn::Learner& learner : learn::learners())
    list.push_back({learner.name, learner.summary});
  return js::to_text(list);
}

EMSCRIPTEN_BINDINGS(training) {
  emscripten::function("testBundledModel", test_bundled_model);
  emscripten::function("learners", list_learners);
  emscripten::class_<Trainer>("Trainer")
      .constructor<const Classifications&, const std::string&, size_t, const std::string&>()
      .function("taskCount", &Trainer::task_count)
      .function("task", &Trainer::task)
      .function("finish", &Trainer::finish)
      .function("trialCount", &Trainer::trial_count)
      .function("trial", &Trainer::trial);
}

}  // namespace
}  // namespace varfed::wasm
