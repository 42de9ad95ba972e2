#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "evaluate/evaluation.hpp"
#include "learn/gene_offsets.hpp"

// Correcting a model with labelled rows, as a lab does alone and a study does in sums.
namespace varfed::evaluate {

/// The missense rows that name a gene and have a score. `scores` has one for each row of `data`.
void add_missense(const dataset::Dataset& data, std::span<const float> scores,
                  std::vector<learn::ScoredRow>& rows);
/// The same, scored by the submodel of `model` that has each dataset's class and features.
std::vector<learn::ScoredRow> scored_missense(const model::Model& model,
                                              std::span<const dataset::Dataset> datasets);

/// Leaves out the genes whose offset is too small to matter.
model::Correction correction_of(std::string name, std::span<const std::string> genes,
                                std::span<const float> offsets);
/// From rows that are all here, without noise.
model::Correction fit_gene_offsets(std::string name, std::span<const learn::ScoredRow> rows);

/// `start` with the correction added to each submodel that scores missense variants. The names of
/// those then end in "+" and `suffix`.
model::Model with_correction(model::Model start, const model::Correction& correction,
                             std::string_view suffix);
/// Such as "model 0123456789abcdef (The models that come with varfed 0.2.0)".
std::string named_in_full(const model::Model& model);

/// The AUC of rows once `correction` is added; NaN if they lack a label.
double auc_of(std::span<const learn::ScoredRow> rows, const model::Correction& correction = {});

/// Each row's score, shifted by offsets that were fitted to other variants, in five folds.
std::vector<learn::ScoredRow> cross_fitted(std::span<const learn::ScoredRow> rows);

GeneGain gain_of(const model::Correction& correction, std::span<const learn::ScoredRow> rows,
                 std::span<const learn::ScoredRow> cross_fitted_rows);

/// Whether labels are plainly the wrong way round, doubtful or fine, with the figure in words.
struct Agreement {
  enum class Level : uint8_t { agrees, doubtful, reversed };
  Level level = Level::agrees;
  std::string text;
};
/// Empty if there are too few rows to tell.
std::optional<Agreement> agreement_of(std::span<const learn::ScoredRow> rows);

/// Whether the options choose features or classes that a correction cannot follow.
bool asks_for_own_features(const dataset::LabelledOptions& options);

/// A lab's rows as its training needs them. `start` is null where it has to be from scratch.
struct TrainingRows {
  dataset::Labelled labelled;
  std::shared_ptr<const model::Model> start;
};
/// `read` is given the schemas to read with, or none for the usual ones, and may be called twice.
/// Feature tables, and data with too few missense rows to correct anything, train from scratch.
TrainingRows read_for_correction(
    std::shared_ptr<const model::Model> start, bool has_pack,
    const std::function<dataset::Labelled(std::vector<dataset::ClassSchema>)>& read);

/// A lab's correction of `start`. `labelled` was read with `schemas_of(start)`, and gains notes.
Trained train_correction(const model::Model& start, dataset::Labelled& labelled,
                         const std::string& name);

}  // namespace varfed::evaluate
