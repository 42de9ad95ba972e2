#include "evaluate/correction.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/random.hpp"
#include "dataset/table_features.hpp"
#include "evaluate/data_checks.hpp"
#include "evaluate/metrics.hpp"
#include "learn/learners.hpp"

namespace varfed::evaluate {
namespace {

constexpr float least_offset = 0.05F;
constexpr uint64_t folds = 5;

bool is_correctable(const dataset::Dataset& data, size_t row) {
  return data.variant_class == features::VariantClass::coding && !data.info[row].gene.empty() &&
         dataset::stratum_of(data, row) == dataset::Stratum::missense;
}

size_t correctable_rows(std::span<const dataset::Dataset> datasets) {
  size_t rows = 0;
  for (const dataset::Dataset& data : datasets) {
    for (size_t row = 0; row < data.size(); ++row) rows += is_correctable(data, row) ? 1 : 0;
  }
  return rows;
}

bool has_table_features(const dataset::Dataset& data) {
  return std::ranges::count(data.schema.groups, dataset::table_source,
                            &features::FeatureGroup::source) > 0;
}

float corrected(const learn::ScoredRow& row, const model::Correction& correction) {
  return model::shifted(row.score, correction.shift(dataset::Stratum::missense, row.gene));
}

GeneGain::Figures figures_of(std::span<const learn::ScoredRow> rows) {
  std::vector<float> benign;
  for (const learn::ScoredRow& row : rows) {
    if (row.label == 0) benign.push_back(row.score);
  }
  std::ranges::sort(benign, std::greater());
  const float threshold = benign.empty() ? 0 : benign[benign.size() / 40];
  const auto is_found = [&](const learn::ScoredRow& row) {
    return row.label == 1 && row.score > threshold;
  };
  return {auc_of(rows), static_cast<double>(std::ranges::count_if(rows, is_found)) /
                            static_cast<double>(rows.size() - benign.size())};
}

}  // namespace

void add_missense(const dataset::Dataset& data, std::span<const float> scores,
                  std::vector<learn::ScoredRow>& rows) {
  for (size_t row = 0; row < data.size(); ++row) {
    if (!is_correctable(data, row) || std::isnan(scores[row])) continue;
    const dataset::RowInfo& info = data.info[row];
    rows.push_back({info.gene, scores[row], data.labels[row], info.identity, info.patient});
  }
}

std::vector<learn::ScoredRow> scored_missense(const model::Model& model,
                                              std::span<const dataset::Dataset> datasets) {
  std::vector<learn::ScoredRow> rows;
  for (const dataset::Dataset& data : datasets) {
    add_missense(data, score_rows(submodel_of(model, data), data), rows);
  }
  return rows;
}

model::Correction correction_of(std::string name, std::span<const std::string> genes,
                                std::span<const float> offsets) {
  model::Correction correction{std::move(name)};
  for (size_t at = 0; at < genes.size(); ++at) {
    if (std::abs(offsets[at]) >= least_offset)
      correction.offsets.push_back({genes[at], offsets[at]});
  }
  return correction;
}

model::Correction fit_gene_offsets(std::string name, std::span<const learn::ScoredRow> rows) {
  std::vector<std::string> genes;
  for (const learn::ScoredRow& row : rows) genes.push_back(row.gene);
  std::ranges::sort(genes);
  genes.erase(std::ranges::unique(genes).begin(), genes.end());
  learn::GeneOffsets learning(genes, rows, false, model::largest_offset);
  learn::run_alone(learning);
  return correction_of(std::move(name), genes, learning.offsets());
}

model::Model with_correction(model::Model start, const model::Correction& correction,
                             std::string_view suffix) {
  for (model::Submodel& submodel : start.submodels) {
    if (submodel.variant_class != features::VariantClass::coding) continue;
    submodel.name += text("+{}", suffix);
    submodel.corrections.push_back(correction);
  }
  start.hash.clear();
  return start;
}

std::string named_in_full(const model::Model& model) {
  return text("model {} ({})", model.hash.substr(0, 16), model.description);
}

double auc_of(std::span<const learn::ScoredRow> rows, const model::Correction& correction) {
  std::vector<float> scores;
  std::vector<uint8_t> labels;
  for (const learn::ScoredRow& row : rows) {
    scores.push_back(corrected(row, correction));
    labels.push_back(row.label);
  }
  return roc_auc(scores, labels);
}

std::vector<learn::ScoredRow> cross_fitted(std::span<const learn::ScoredRow> rows) {
  std::vector<learn::ScoredRow> result(rows.begin(), rows.end());
  for (uint64_t fold = 0; fold < folds; ++fold) {
    const auto is_inside = [&](const learn::ScoredRow& row) {
      return mix(row.identity) % folds == fold;
    };
    std::vector<learn::ScoredRow> others(rows.begin(), rows.end());
    std::erase_if(others, is_inside);
    const model::Correction correction = fit_gene_offsets("", others);
    for (learn::ScoredRow& row : result) {
      if (is_inside(row)) row.score = corrected(row, correction);
    }
  }
  return result;
}

GeneGain gain_of(const model::Correction& correction, std::span<const learn::ScoredRow> rows,
                 std::span<const learn::ScoredRow> cross_fitted_rows) {
  return {correction.offsets.size(), figures_of(rows), figures_of(cross_fitted_rows)};
}

std::optional<Agreement> agreement_of(std::span<const learn::ScoredRow> rows) {
  const auto pathogenic =
      static_cast<size_t>(std::ranges::count(rows, 1, &learn::ScoredRow::label));
  const size_t rarer = std::min(pathogenic, rows.size() - pathogenic);
  const bool has_both = rarer >= least_rows_of_each_label;
  if (!has_both && rows.size() < least_training_rows) return std::nullopt;
  // With one label there is no AUC, but each score still falls on its side of a half or not.
  const auto is_right = [](const learn::ScoredRow& row) {
    return (row.score > 0.5F) == (row.label == 1);
  };
  const double figure = has_both ? auc_of(rows)
                                 : static_cast<double>(std::ranges::count_if(rows, is_right)) /
                                       static_cast<double>(rows.size());
  Agreement agreement{
      .text = has_both
                  ? text("The model ranks your {} missense rows with an AUC of {:.2f}, where 1 is "
                         "perfect and 0.5 is chance.",
                         rows.size(), figure)
                  : text("The model leans towards your label in {:.0f}% of your {} missense rows.",
                         100 * figure, rows.size())};
  // Three standard errors. A model misses many of the pathogenic variants that some labs report.
  const double doubt = 3 * std::sqrt((has_both ? 1.0 / 12 / rarer : 0.25 / rows.size()));
  if (figure + doubt < (has_both ? 0.5 : 0.15)) {
    agreement.level = Agreement::Level::reversed;
    agreement.text += " The labels seem to be the wrong way round: check what each one means.";
  } else if (figure < (has_both ? 0.7 : 0.5)) {
    agreement.level = Agreement::Level::doubtful;
    agreement.text += " That is low: check the labels, and that each is on its variant's row.";
  }
  return agreement;
}

bool asks_for_own_features(const dataset::LabelledOptions& options) {
  return !options.groups.empty() || !options.columns.empty() || !options.column_groups.empty() ||
         !options.ignore.empty() || !options.add_on.empty() ||
         (!options.classes.empty() &&
          std::ranges::count(options.classes, features::VariantClass::coding) == 0);
}

TrainingRows read_for_correction(
    std::shared_ptr<const model::Model> start, bool has_pack,
    const std::function<dataset::Labelled(std::vector<dataset::ClassSchema>)>& read) {
  const auto is_enough = [](const dataset::Labelled& labelled) {
    return correctable_rows(labelled.datasets) >= least_training_rows;
  };
  std::optional<dataset::Labelled> usual;
  if (!has_pack) {
    usual = read({});
    if (std::ranges::any_of(usual->datasets, has_table_features)) return {std::move(*usual)};
  }
  if (!usual || is_enough(*usual)) {
    dataset::Labelled labelled = read(schemas_of(*start));
    if (is_enough(labelled)) return {std::move(labelled), std::move(start)};
  }
  if (!usual) usual = read({});
  usual->notes.push_back(
      text("a correction needs {} missense rows, so this model is trained from scratch",
           least_training_rows));
  return {std::move(*usual)};
}

Trained train_correction(const model::Model& start, dataset::Labelled& labelled,
                         const std::string& name) {
  check_model_name(name);
  Trained trained{.held_out = apply_model(start, labelled)};
  std::vector<learn::ScoredRow> rows;
  for (size_t index = 0; index < labelled.datasets.size(); ++index) {
    add_missense(labelled.datasets[index], trained.held_out.datasets[index].scores, rows);
  }
  if (rows.size() < least_training_rows) {
    throw Error(
        "a correction needs {} missense rows that the starting model scores, and there are {}",
        least_training_rows, rows.size());
  }
  const Agreement agreement = agreement_of(rows).value();
  if (agreement.level == Agreement::Level::reversed) throw Error("{}", agreement.text);
  if (agreement.level == Agreement::Level::doubtful) labelled.notes.push_back(agreement.text);
  const std::string suffix = name.empty() ? "lab" : name;
  const model::Correction correction = fit_gene_offsets(text("Labels of {}", suffix), rows);
  trained.model = with_correction(start, correction, suffix);
  trained.model.description =
      text("A lab's correction, without noise, of {}.", named_in_full(start));

  const std::vector<learn::ScoredRow> held_out = cross_fitted(rows);
  trained.gene_gain = gain_of(correction, rows, held_out);
  trained.held_out.method =
      text("{} folds of variants, with genes shared; a correction of model {}", folds,
           start.hash.substr(0, 16));
  for (size_t index = 0, next = 0; index < labelled.datasets.size(); ++index) {
    std::vector<float>& scores = trained.held_out.datasets[index].scores;
    for (size_t row = 0; row < scores.size(); ++row) {
      if (is_correctable(labelled.datasets[index], row)) scores[row] = held_out[next++].score;
    }
  }
  labelled.notes.emplace_back(
      "the starting model may have been trained on some of these rows, as the bundled one was on "
      "ClinVar's; that flatters the held-out figures, with the correction and without");
  return trained;
}

}  // namespace varfed::evaluate
