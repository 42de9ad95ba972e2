#include "evaluate/evaluation.hpp"

#include <cmath>

#include "base/format.hpp"
#include "learn/calibration.hpp"

namespace varfed {

bool is_hard(const Dataset& data, size_t row) {
  const Stratum stratum = stratum_of(data, row);
  if (data.variant_class != VariantClass::noncoding) return stratum == Stratum::missense;
  return data.info[row].consequences != 0 && stratum != Stratum::canonical_splice;
}

std::vector<ClassSchema> schemas_of(const Model& model) {
  std::vector<ClassSchema> schemas;
  for (const Member& member : model.members)
    schemas.push_back({member.variant_class, member.schema});
  return schemas;
}

std::vector<float> scores_of(const Classifier& classifier, const Dataset& data) {
  std::vector<float> scores(data.size());
  classifier.predict(data.matrix(), scores);
  return scores;
}

std::vector<float> score_rows(const Member& member, const Dataset& data) {
  const MatrixView matrix = data.matrix();
  std::vector<float> scores(data.size());
  for (size_t first = 0, end = 0; first < data.size(); first = end) {
    const Classifier& classifier = member.classifier_for(data.info[first].contig);
    while (end < data.size() && &member.classifier_for(data.info[end].contig) == &classifier) ++end;
    classifier.predict({matrix.row(first).data(), end - first, matrix.width},
                       std::span(scores).subspan(first, end - first));
  }
  return scores;
}

Evaluation apply_model(const Model& model, const Labelled& labelled) {
  Evaluation evaluation{.method = text("model {}", model.hash.substr(0, 16))};
  for (size_t index = 0; index < model.members.size(); ++index) {
    const Member& member = model.members[index];
    evaluation.datasets.push_back(
        {score_rows(member, labelled.datasets.at(index)), member.calibration});
  }
  return evaluation;
}

std::string predictions_table(const Labelled& labelled, const Evaluation& evaluation) {
  std::vector<std::string> scored(labelled.rows.size());
  for (size_t index = 0; index < labelled.datasets.size(); ++index) {
    const Dataset& data = labelled.datasets[index];
    const DatasetScores& result = evaluation.datasets[index];
    for (size_t row = 0; row < data.size(); ++row) {
      const float score = result.scores[row];
      if (std::isnan(score)) continue;
      const Stratum stratum = stratum_of(data, row);
      const Verdict verdict = result.calibration.verdict(score, stratum, data.info[row].contig);
      scored[data.info[row].input_row] = text("{}\t{}\t{}\t{}", score, name_of(verdict.call),
                                              name_of(data.variant_class), name_of(stratum));
    }
  }
  std::string table = "label\tscore\tcall\tclass\tkind\tnote\n";
  for (size_t row = 0; row < labelled.rows.size(); ++row) {
    const InputRow& input = labelled.rows[row];
    const std::string& cells = scored[input.fate == Fate::repeated ? input.same_as : row];
    std::string_view note = reason_for(input.fate);
    if (note.empty()) note = cells.empty() ? "too few rows of its class to train on" : ".";
    table += text("{}\t{}\t{}\n", ".01"[input.label + 1],
                  cells.empty() ? std::string_view(".\t.\t.\t.") : cells, note);
  }
  return table;
}

}  // namespace varfed
