// `varfed train` and `varfed evaluate`.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "data_options.hpp"
#include "evaluate/correction.hpp"
#include "evaluate/model_training.hpp"
#include "evaluate/report.hpp"
#include "learn/settings.hpp"
#include "output_file.hpp"
#include "research/runner.hpp"
#include "threads.hpp"

namespace varfed::native {
namespace {

using Product = evaluate::TrainingOptions::Product;

/// An item such as "indel:depth=4" is for one class, and overrides those for all.
void read_settings(const std::vector<std::string>& items, evaluate::TrainingOptions& options) {
  std::vector<std::string> shared;
  std::map<features::VariantClass, std::vector<std::string>> own;
  for (const std::string& item : split_lists(items)) {
    const size_t colon = item.find(':');
    if (colon < item.find('=')) {
      own[class_named(item.substr(0, colon))].push_back(item.substr(colon + 1));
    } else {
      shared.push_back(item);
    }
  }
  options.recipe.settings = learn::settings_json(shared);
  learn::complete_settings(options.recipe);
  for (auto& [variant_class, settings] : own) {
    settings.insert(settings.begin(), shared.begin(), shared.end());
    options.class_settings[variant_class] = learn::settings_json(settings);
    learn::complete_settings(options.recipe_for(variant_class));
  }
}

std::string gain_text(const evaluate::GeneGain& gain) {
  return text(
      "{} genes have an offset. With genes shared, the missense AUC is {:.3f} without them and "
      "{:.3f} with. At 2.5% of benign variants, {:.1f}% of pathogenic ones are found without them "
      "and {:.1f}% with.",
      gain.genes, gain.without.auc, gain.with.auc, 100 * gain.without.found, 100 * gain.with.found);
}

/// What the two commands share: data, a learner and folds.
class LearningCommand : public Command {
 protected:
  std::vector<Option> with_shared(std::vector<Option> own) {
    const std::vector<Option> learning = {
        {"--learner", &learner_, "From scratch: " + learner_names() + "; trees unless given",
         "NAME"},
        {"--set", &settings_, "A setting of the learner, such as depth=6 or indel:depth=4",
         "KEY=VALUE"},
        {"--add-on", &data_.labelled.add_on,
         "A track that few rows have: it corrects trees that are trained on all", "TRACK"},
        {"--balanced",
         &balanced_,
         "Train on equally many rows of each label, at most this many",
         "ROWS",
         false,
         {{1, 1e9}}},
        {"--seed", &seed_, "For subsamples and starting weights", "N", false, {{0, 1e15}}}};
    for (const auto& more :
         {data_.row_options(), data_.filter_options(), data_.feature_options(), learning}) {
      own.insert(own.end(), more.begin(), more.end());
    }
    return own;
  }

  /// Checks the settings, so that a mistake in them shows before the data is read.
  evaluate::TrainingOptions training_options(Product product) {
    data_.filters.seed = static_cast<uint64_t>(seed_);
    evaluate::TrainingOptions options{.add_on = data_.labelled.add_on,
                                      .product = product,
                                      .balanced = static_cast<size_t>(balanced_),
                                      .seed = data_.filters.seed};
    if (!learner_.empty()) options.recipe.learner = learner_;
    if (folds_) options.folds = static_cast<size_t>(*folds_);
    read_settings(settings_, options);
    return options;
  }

  evaluate::Trained train(dataset::Labelled& labelled,
                          const evaluate::TrainingOptions& options) const {
    const evaluate::ModelTraining training(labelled.datasets, options);
    for (const std::string& warning : training.warnings()) {
      say("warning: " + warning);
      labelled.notes.push_back(warning);
    }
    return training.run(thread_pool(threads_), [&](size_t done) {
      show_progress(text("trained {} of {} classifiers", done, training.task_count()));
    });
  }

  DataOptions data_;
  std::string learner_;
  std::vector<std::string> settings_;
  std::optional<int64_t> folds_;
  int64_t balanced_ = 0;
  int64_t seed_ = 1;
  int64_t threads_ = available_cores();

 private:
  static std::string learner_names() {
    std::vector<std::string> names;
    for (const learn::Learner& learner : learn::learners()) names.emplace_back(learner.name);
    return join(names, ", ");
  }
};

class Train : public LearningCommand {
 public:
  std::vector<Option> options() override {
    return with_shared(
        {{"DATA", &data_.paths, "Labelled tables or VCFs", "", true},
         {"-o,--output", &output_, "The model to write", "MODEL", true},
         {"--start", &start_, "The model to correct: bundled (unless given) or a file; or scratch",
          "MODEL"},
         {"--gene-offsets", &gene_offsets_,
          "From scratch, add an offset for each gene's missense variants"},
         {"--name", &name_, "What results call this model", "NAME"},
         {"--folds",
          &folds_,
          "Calibrate on this many folds of whole chromosomes; 5 unless given",
          "N",
          false,
          {{2, 100}}},
         {"--loco", &bundle_,
          "Save a bundle, which scores each variant with a classifier that never "
          "saw its chromosome"},
         {"--report", &report_path_, "Write the held-out figures and curves here, as JSON", "FILE"},
         threads_option(threads_)});
  }

  void run() override {
    if (output_ == report_path_) throw UsageError("--output and --report name the same file");
    evaluate::TrainingOptions options =
        training_options(bundle_ ? Product::bundle : Product::model);
    options.name = name_;
    options.gene_offsets = gene_offsets_;
    if (bundle_ && !folds_) options.folds = evaluate::each_chromosome;
    std::vector<std::string> inputs = data_.inputs();
    inputs.push_back(start_);
    refuse_to_overwrite(output_, inputs);
    refuse_to_overwrite(report_path_, inputs);
    OutputFile output(output_);
    std::optional<OutputFile> report_file;
    if (!report_path_.empty()) report_file.emplace(report_path_);

    auto [labelled, start] = read_rows();
    const auto said = static_cast<ptrdiff_t>(labelled.notes.size());
    const evaluate::Trained trained =
        start ? evaluate::train_correction(*start, labelled, name_) : train(labelled, options);
    if (start) std::for_each(labelled.notes.begin() + said, labelled.notes.end(), say);
    if (trained.gene_gain) labelled.notes.push_back(gain_text(*trained.gene_gain));
    const evaluate::Report report = evaluate::make_report(
        labelled, trained.held_out, thread_pool(threads_), report_file ? 200 : 0);
    const Bytes file = model::save_model(trained.model);
    output.write(file);
    if (report_file) {
      report_file->write(as_bytes(evaluate::report_json(report)));
      report_file->commit();
    }
    output.commit();
    for (const evaluate::SubsetReport& subset : report.subsets) {
      if (subset.is_headline() && !std::isnan(subset.figures.metrics.auc))
        say(text("held-out AUC, {}: {:.3f}", subset.name(), subset.figures.metrics.auc));
    }
    if (trained.gene_gain) say(labelled.notes.back());
    say(text("wrote model {}", model::model_hash(file).substr(0, 16)));
  }

 private:
  evaluate::TrainingRows read_rows() {
    const bool needs_scratch = !learner_.empty() || !settings_.empty() || folds_ || balanced_ > 0 ||
                               bundle_ || gene_offsets_ ||
                               evaluate::asks_for_own_features(data_.parsed());
    if (start_ == "scratch" || (start_.empty() && needs_scratch)) return {data_.read()};
    if (needs_scratch) {
      throw UsageError(
          "a correction of --start keeps that model's learner and features; to choose others, give "
          "--start scratch");
    }
    const auto start = std::make_shared<const model::Model>(open_model(start_));
    const auto read = [this](std::vector<dataset::ClassSchema> schemas) {
      data_.labelled.schemas = std::move(schemas);
      return data_.read_quietly();
    };
    // A pipe can be read only once.
    const bool can_reread = std::ranges::all_of(data_.paths, [](const std::string& path) {
      return std::filesystem::is_regular_file(path);
    });
    evaluate::TrainingRows rows;
    if (start_.empty() && can_reread) {
      rows = evaluate::read_for_correction(start, !data_.pack_path.empty(), read);
    } else if (start_.empty() && data_.pack_path.empty()) {
      rows = {read({})};
    } else {
      rows = {read(evaluate::schemas_of(*start)), start};
    }
    for (const std::string& line : dataset::summary_lines(rows.labelled)) say(line);
    return rows;
  }

  std::string start_;
  bool gene_offsets_ = false;
  std::string output_;
  std::string name_;
  std::string report_path_;
  bool bundle_ = false;
};

class Evaluate : public LearningCommand {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = evaluation_options();
    all.push_back(threads_option(threads_));
    std::ranges::move(experiment_.options(), std::back_inserter(all));
    all.push_back({"-o,--output", &output_, "Write the report here", "OUT"});
    return all;
  }

  std::vector<Option> evaluation_options() {
    return with_shared(
        {{"DATA", &data_.paths, "Labelled tables or VCFs"},
         {"--model", &model_path_, "Test this model: a file, bundled, or bundled:NAME", "MODEL"},
         {"--loco", &loco_, "Train and test, leaving one chromosome out at a time"},
         {"--folds",
          &folds_,
          "The same, quicker, with this many folds of whole chromosomes",
          "N",
          false,
          {{2, 100}}},
         {"--repeats",
          &repeats_,
          "Cross-validate this many times, each with another seed",
          "N",
          false,
          {{1, 1000}}},
         {"--compare", &data_.labelled.compared_columns,
          "Evaluate these columns of other tools' scores too", "LIST"},
         {"--predictions", &predictions_path_, "Write each input row's label and score here",
          "TSV"},
         {"--json", &json_, "Write the report as JSON, with its curves"}});
  }

  void run() override {
    if (experiment_.chosen(evaluation_options(), Evaluate().evaluation_options())) {
      experiment_.run(output_, threads_);
      return;
    }
    check_usage();
    evaluate::TrainingOptions options = training_options(Product::scores);
    if (loco_) options.folds = evaluate::each_chromosome;
    options.repeats = static_cast<size_t>(repeats_);
    std::vector<std::string> inputs = data_.inputs();
    inputs.push_back(model_path_);
    refuse_to_overwrite(predictions_path_, inputs);
    refuse_to_overwrite(output_, inputs);
    OutputFile output(output_);
    std::optional<OutputFile> predictions;
    if (!predictions_path_.empty()) predictions.emplace(predictions_path_);

    std::optional<model::Model> model;
    if (!model_path_.empty())
      data_.labelled.schemas = evaluate::schemas_of(model.emplace(open_model(model_path_)));
    if (model && model->submodels.empty()) throw Error("this build has no bundled models");
    dataset::Labelled labelled = data_.read();
    const evaluate::Evaluation evaluation =
        model ? evaluate::apply_model(*model, labelled) : train(labelled, options).held_out;
    const evaluate::Report report =
        evaluate::make_report(labelled, evaluation, thread_pool(threads_));
    if (predictions)
      predictions->write(as_bytes(evaluate::predictions_table(labelled, evaluation)));
    const std::string written =
        json_ ? evaluate::report_json(report) : evaluate::report_text(report);
    if (predictions_path_ == output_) {
      say(written);  // Standard output holds one result.
    } else {
      output.write(as_bytes(written));
    }
    output.commit();
    if (predictions) predictions->commit();
  }

 private:
  void check_usage() const {
    if (data_.paths.empty()) throw UsageError("give DATA, or --experiment");
    const bool has_model = !model_path_.empty();
    if (has_model + loco_ + folds_.has_value() != 1) {
      throw UsageError("give one of --model, --loco and --folds");
    }
    if (has_model && (!learner_.empty() || !settings_.empty() || balanced_ > 0 || repeats_ > 1 ||
                      !data_.labelled.groups.empty() || !data_.labelled.add_on.empty())) {
      throw UsageError(
          "--learner, --set, --groups, --add-on, --balanced and --repeats are for training, "
          "and --model is trained already");
    }
    if (predictions_path_ == output_ && (json_ || output_ != "-")) {
      throw UsageError("the report and --predictions cannot both go to {}", quote(output_));
    }
  }

  ExperimentRunner experiment_;
  std::string output_ = "-";
  std::string model_path_;
  std::string predictions_path_;
  int64_t repeats_ = 1;
  bool loco_ = false;
  bool json_ = false;
};

const Listed<Train> train_command(30, "train", "Train a model on labelled variants");
const Listed<Evaluate> evaluate_command(31, "evaluate",
                                        "Test a model, or cross-validate a learner");

}  // namespace
}  // namespace varfed::native
