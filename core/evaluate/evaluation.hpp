#pragma once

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

/// Whether consequence alone says little of a row: missense among coding variants, and all but
/// canonical splice sites among non-coding ones.
bool is_hard(const dataset::Dataset& data, size_t row);

/// For LabelledOptions::schemas, so that dataset i holds the rows for submodel i.
std::vector<dataset::ClassSchema> schemas_of(const model::Model& model);

std::vector<float> scores_of(const learn::Classifier& classifier, const dataset::Dataset& data);

/// Each row is scored as `varfed score` would: in a bundle, by the classifier that never saw it.
std::vector<float> score_rows(const model::Submodel& submodel, const dataset::Dataset& data);

/// `labelled` was read with `schemas_of(model)`.
Evaluation apply_model(const model::Model& model, const dataset::Labelled& labelled);

/// A TSV with a line for each input row, in order: label, score, call, class, kind and note.
std::string predictions_table(const dataset::Labelled& labelled, const Evaluation& evaluation);

}  // namespace varfed::evaluate
