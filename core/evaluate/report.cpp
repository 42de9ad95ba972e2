#include "evaluate/report.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "model/calibration.hpp"

namespace varfed::evaluate {
namespace {

struct Place {
  uint32_t dataset;
  uint32_t row;
};

struct Subset {
  std::string_view variant_class;
  std::string kind;
  std::vector<Place> rows;
  std::vector<float> DatasetScores::* scores = &DatasetScores::scores;
};

/// The rows that an add-on corrected, with it and without.
void add_corrected(const dataset::Labelled& labelled, const Evaluation& evaluation,
                   std::vector<Subset>& subsets) {
  for (uint32_t index = 0; index < labelled.datasets.size(); ++index) {
    const std::vector<float>& uncorrected = evaluation.datasets[index].uncorrected;
    std::vector<Place> rows;
    for (uint32_t row = 0; row < uncorrected.size(); ++row) {
      if (!std::isnan(uncorrected[row])) rows.push_back({index, row});
    }
    if (rows.empty()) continue;
    const std::string_view name = name_of(labelled.datasets[index].variant_class);
    subsets.push_back({name, "corrected by " + evaluation.add_on, rows});
    subsets.push_back({name, "the same uncorrected", rows, &DatasetScores::uncorrected});
  }
}

// A subset's kind is a Stratum or one of these, numbered in the order of the report.
constexpr int whole_class = -2;
constexpr int hard = -1;
constexpr int on_x = dataset::stratum_count;

std::string kind_name(features::VariantClass variant_class, int kind) {
  if (kind == on_x)
    return variant_class == features::VariantClass::coding ? "missense on X" : "on X";
  if (kind < 0) return kind == hard ? "hard" : "all";
  return std::string(name_of(static_cast<dataset::Stratum>(kind)));
}

std::vector<Subset> subsets_of(const dataset::Labelled& labelled, const Evaluation& evaluation) {
  std::vector<Place> all;
  std::map<std::pair<features::VariantClass, int>, std::vector<Place>> rows_of;
  for (uint32_t index = 0; index < labelled.datasets.size(); ++index) {
    const dataset::Dataset& data = labelled.datasets[index];
    for (uint32_t row = 0; row < data.size(); ++row) {
      if (std::isnan(evaluation.datasets[index].scores[row])) continue;
      const dataset::Stratum stratum = dataset::stratum_of(data, row);
      all.push_back({index, row});
      rows_of[{data.variant_class, whole_class}].push_back(all.back());
      if (data.info[row].contig == "X" && (data.variant_class != features::VariantClass::coding ||
                                           stratum == dataset::Stratum::missense)) {
        rows_of[{data.variant_class, on_x}].push_back(all.back());
      }
      if (stratum == dataset::Stratum::other && data.info[row].consequences == 0) continue;
      rows_of[{data.variant_class, static_cast<int>(stratum)}].push_back(all.back());
      if (data.variant_class == features::VariantClass::noncoding && is_hard(data, row)) {
        rows_of[{data.variant_class, hard}].push_back(all.back());
      }
    }
  }
  if (all.empty()) throw Error("no labelled row could be scored");
  std::vector<Subset> subsets;
  if (rows_of.begin()->second.size() < all.size())
    subsets.push_back({"all", "all", std::move(all)});
  for (auto& [key, rows] : rows_of) {
    const auto [variant_class, kind] = key;
    subsets.push_back({name_of(variant_class), kind_name(variant_class, kind), std::move(rows)});
  }
  add_corrected(labelled, evaluation, subsets);
  return subsets;
}

/// The scores of another tool, turned so that high means pathogenic.
struct Tool {
  const dataset::ComparedColumn* column;
  bool is_probability = true;
  bool reversed = false;

  float score(uint32_t input_row) const {
    const float value = column->scores[input_row];
    return reversed ? (is_probability ? 1 - value : -value) : value;
  }
};

Tool examine(const dataset::ComparedColumn& column, const dataset::Labelled& labelled) {
  std::vector<float> scores;
  std::vector<uint8_t> labels;
  for (size_t row = 0; row < labelled.rows.size(); ++row) {
    if (labelled.rows[row].status != dataset::RowStatus::used) continue;
    scores.push_back(column.scores[row]);
    labels.push_back(static_cast<uint8_t>(labelled.rows[row].label));
  }
  return {&column, std::ranges::none_of(scores, [](float score) { return score < 0 || score > 1; }),
          roc_auc(scores, labels) < 0.5};
}

class Reporter {
 public:
  Reporter(const dataset::Labelled& labelled, const Evaluation& evaluation, size_t replicates)
      : labelled_(labelled), evaluation_(evaluation), replicates_(replicates) {
    for (const dataset::ComparedColumn& column : labelled.compared)
      tools_.push_back(examine(column, labelled));
  }

  SubsetReport report(const Subset& subset) const {
    const auto score = [&](Place at) {
      return (evaluation_.datasets[at.dataset].*subset.scores)[at.row];
    };
    SubsetReport result{.variant_class = std::string(subset.variant_class),
                        .kind = subset.kind,
                        .figures = figures(rank(subset.rows, score), usual_threshold)};
    for (const Place at : subset.rows) {
      const dataset::Dataset& data = labelled_.datasets[at.dataset];
      const model::Verdict verdict = evaluation_.datasets[at.dataset].calibration.verdict(
          score(at), dataset::stratum_of(data, at.row), data.info[at.row].contig);
      ++result.calls[data.labels[at.row]][static_cast<size_t>(verdict.call)];
    }
    if (subset.scores == &DatasetScores::scores) add_repeats(subset, result);
    for (size_t tool = 0; result.is_headline() && tool < tools_.size(); ++tool) {
      Comparison comparison = compare(subset, tools_[tool]);
      if (!std::isnan(comparison.our_auc)) result.compared.push_back(std::move(comparison));
    }
    return result;
  }

 private:
  float ours(Place at) const { return evaluation_.datasets[at.dataset].scores[at.row]; }

  template <class Score>
  Ranking rank(std::span<const Place> rows, const Score& score) const {
    std::vector<float> scores;
    std::vector<uint8_t> labels;
    for (const Place at : rows) {
      scores.push_back(score(at));
      labels.push_back(labelled_.datasets[at.dataset].labels[at.row]);
    }
    return {scores, labels};
  }

  Figures figures(Ranking ranking, float threshold) const {
    const Metrics metrics = measure(ranking, threshold);
    const MetricIntervals intervals = bootstrap(ranking, threshold, replicates_, 1);
    return {std::move(ranking), threshold, metrics, intervals};
  }

  Comparison compare(const Subset& subset, const Tool& tool) const {
    const auto theirs = [&](Place at) {
      return tool.score(labelled_.datasets[at.dataset].info[at.row].input_row);
    };
    Ranking ranking = rank(subset.rows, theirs);
    const float threshold = tool.is_probability ? usual_threshold : best_threshold(ranking);
    const auto ours_beside = [&](Place at) {
      return std::isnan(theirs(at)) ? theirs(at) : ours(at);
    };
    return {tool.column->name, tool.reversed, figures(std::move(ranking), threshold),
            measure(rank(subset.rows, ours_beside)).auc};
  }

  void add_repeats(const Subset& subset, SubsetReport& result) const {
    std::vector<double> aucs = {result.figures.metrics.auc};
    std::vector<double> accuracies = {result.figures.metrics.balanced_accuracy};
    for (size_t run = 0; run < evaluation_.datasets.front().repeats.size(); ++run) {
      const Metrics metrics = measure(rank(subset.rows, [&](Place at) {
        return evaluation_.datasets[at.dataset].repeats[run][at.row];
      }));
      aucs.push_back(metrics.auc);
      accuracies.push_back(metrics.balanced_accuracy);
    }
    if (aucs.size() == 1) return;
    result.auc_over_repeats = spread_of(aucs);
    result.accuracy_over_repeats = spread_of(accuracies);
  }

  const dataset::Labelled& labelled_;
  const Evaluation& evaluation_;
  size_t replicates_;
  std::vector<Tool> tools_;
};

}  // namespace

std::string SubsetReport::name() const {
  if (kind == "all")
    return variant_class == name_of(features::VariantClass::any) ? kind : variant_class;
  if (kind == "hard") return "hard " + variant_class;
  const bool plain =
      variant_class == name_of(features::VariantClass::any) ||
      (kind == "missense" && variant_class == name_of(features::VariantClass::coding));
  return plain ? kind : text("{}, {}", variant_class, kind);
}

Report make_report(const dataset::Labelled& labelled, const Evaluation& evaluation,
                   const ParallelFor& parallel, size_t replicates) {
  const std::vector<Subset> subsets = subsets_of(labelled, evaluation);
  const Reporter reporter(labelled, evaluation, replicates);
  Report report{evaluation.method, labelled.rows.size(), dataset::left_out(labelled),
                labelled.notes};
  report.subsets.resize(subsets.size());
  parallel(subsets.size(),
           [&](size_t index) { report.subsets[index] = reporter.report(subsets[index]); });
  return report;
}

}  // namespace varfed::evaluate
