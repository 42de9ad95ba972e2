#include "evaluate/evaluation.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "model/calibration.hpp"

namespace varfed::evaluate {

void check_model_name(std::string_view name) {
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    throw UsageError("a model's name cannot hold a tab or a line break");
  }
}

bool is_hard(const dataset::Dataset& data, size_t row) {
  const dataset::Stratum stratum = dataset::stratum_of(data, row);
  if (data.variant_class != features::VariantClass::noncoding)
    return stratum == dataset::Stratum::missense;
  return data.info[row].consequences != 0 && stratum != dataset::Stratum::canonical_splice;
}

std::vector<dataset::ClassSchema> schemas_of(const model::Model& model) {
  std::vector<dataset::ClassSchema> schemas;
  for (const model::Submodel& submodel : model.submodels)
    schemas.push_back({submodel.variant_class, submodel.schema});
  return schemas;
}

const model::Submodel& submodel_of(const model::Model& model, const dataset::Dataset& data) {
  for (const model::Submodel& submodel : model.submodels) {
    if (submodel.variant_class == data.variant_class && submodel.schema == data.schema)
      return submodel;
  }
  throw Error("the {} features are not the model's", name_of(data.variant_class));
}

std::vector<float> scores_of(const learn::Classifier& classifier, const dataset::Dataset& data) {
  std::vector<float> scores(data.size());
  classifier.predict(data.matrix(), scores);
  return scores;
}

std::vector<float> score_rows(const model::Submodel& submodel, const dataset::Dataset& data) {
  const dataset::MatrixView matrix = data.matrix();
  std::vector<float> scores(data.size());
  for (size_t first = 0, end = 0; first < data.size(); first = end) {
    const learn::Classifier& classifier = submodel.classifier_for(data.info[first].contig);
    while (end < data.size() && &submodel.classifier_for(data.info[end].contig) == &classifier)
      ++end;
    classifier.predict({matrix.row(first).data(), end - first, matrix.width},
                       std::span(scores).subspan(first, end - first));
  }
  for (size_t row = 0; row < data.size(); ++row) {
    scores[row] =
        submodel.corrected(scores[row], dataset::stratum_of(data, row), data.info[row].gene);
  }
  return scores;
}

Evaluation apply_model(const model::Model& model, const dataset::Labelled& labelled) {
  Evaluation evaluation{.method = text("model {}", model.hash.substr(0, 16))};
  for (size_t index = 0; index < model.submodels.size(); ++index) {
    const model::Submodel& submodel = model.submodels[index];
    evaluation.datasets.push_back(
        {score_rows(submodel, labelled.datasets.at(index)), submodel.calibration});
  }
  return evaluation;
}

std::string predictions_table(const dataset::Labelled& labelled, const Evaluation& evaluation) {
  std::vector<std::string> scored(labelled.rows.size());
  for (size_t index = 0; index < labelled.datasets.size(); ++index) {
    const dataset::Dataset& data = labelled.datasets[index];
    const DatasetScores& result = evaluation.datasets[index];
    for (size_t row = 0; row < data.size(); ++row) {
      const float score = result.scores[row];
      if (std::isnan(score)) continue;
      const dataset::Stratum stratum = dataset::stratum_of(data, row);
      const model::Verdict verdict =
          result.calibration.verdict(score, stratum, data.info[row].contig);
      scored[data.info[row].input_row] = text("{}\t{}\t{}\t{}", score, name_of(verdict.call),
                                              name_of(data.variant_class), name_of(stratum));
    }
  }
  std::string table = "label\tscore\tcall\tclass\tkind\tnote\n";
  for (size_t row = 0; row < labelled.rows.size(); ++row) {
    const dataset::InputRow& input = labelled.rows[row];
    const std::string& cells =
        scored[input.status == dataset::RowStatus::repeated ? input.same_as : row];
    std::string_view note = dataset::reason_for(input.status);
    if (note.empty()) note = cells.empty() ? "too few rows of its class to train on" : ".";
    table += text("{}\t{}\t{}\n", ".01"[input.label + 1],
                  cells.empty() ? std::string_view(".\t.\t.\t.") : cells, note);
  }
  return table;
}

}  // namespace varfed::evaluate
