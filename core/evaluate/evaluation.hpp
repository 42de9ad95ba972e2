#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dataset/labelled.hpp"
#include "model/model.hpp"

namespace varfed::evaluate {

/// What one dataset's rows scored. NaN where a row has no score.
struct DatasetScores {
  std::vector<float> scores;
  model::Calibration calibration;
  /// The scores of further runs, each trained on another balanced subsample.
  std::vector<std::vector<float>> repeats;
  /// Of the rows that an add-on corrected, their scores without it. Empty if there is none.
  std::vector<float> uncorrected;
};

struct Evaluation {
  std::string method;                   ///< in plain words
  std::vector<DatasetScores> datasets;  ///< in the order of Labelled::datasets
  std::string add_on;                   ///< its track, if there is one
};

/// What offsets add for missense rows, each shifted by those fitted to other variants.
struct GeneGain {
  struct Figures {
    double auc = 0;
    double found = 0;  ///< the share of pathogenic rows that score above all but 2.5% of the benign
  };
  size_t genes = 0;
  Figures without;
  Figures with;
};

struct Trained {
  model::Model model;  ///< without submodels, where only scores were asked for
  Evaluation held_out;
  std::optional<GeneGain> gene_gain;
};

/// Throws a UsageError for a name that could not stand in a table's cell.
void check_model_name(std::string_view name);

/// Whether consequence alone says little of a row: missense among coding variants, and all but
/// canonical splice sites among non-coding ones.
bool is_hard(const dataset::Dataset& data, size_t row);

/// For LabelledOptions::schemas, so that dataset i holds the rows for submodel i.
std::vector<dataset::ClassSchema> schemas_of(const model::Model& model);

/// The submodel whose schema `data` was read with. Throws if there is none.
const model::Submodel& submodel_of(const model::Model& model, const dataset::Dataset& data);

std::vector<float> scores_of(const learn::Classifier& classifier, const dataset::Dataset& data);

/// Each row is scored as `varfed score` would: with any corrections and, in a bundle, by the
/// classifier that never saw it.
std::vector<float> score_rows(const model::Submodel& submodel, const dataset::Dataset& data);

/// `labelled` was read with `schemas_of(model)`.
Evaluation apply_model(const model::Model& model, const dataset::Labelled& labelled);

/// A TSV with a line for each input row, in order: label, score, call, class, kind and note.
std::string predictions_table(const dataset::Labelled& labelled, const Evaluation& evaluation);

}  // namespace varfed::evaluate
