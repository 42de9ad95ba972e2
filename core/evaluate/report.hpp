#pragma once

#include <array>
#include <optional>

#include "base/parallel.hpp"
#include "evaluate/evaluation.hpp"
#include "evaluate/metrics.hpp"

namespace varfed::evaluate {

/// One set of scores on one set of rows.
struct Figures {
  Ranking ranking;
  float threshold = usual_threshold;
  Metrics metrics;
  MetricIntervals intervals;
};

/// Another tool's scores, on the rows that have both them and ours.
struct Comparison {
  std::string name;
  bool reversed = false;  ///< its low scores are the pathogenic ones, as SIFT's are
  Figures figures;
  double our_auc = 0;  ///< on the same rows
};

/// All rows, a class of variant, or a kind within a class.
struct SubsetReport {
  std::string variant_class;  ///< "all", "coding" and so on
  std::string kind;           ///< "all", "hard" (no canonical splice sites), or a stratum's name
  Figures figures;
  std::array<std::array<size_t, 3>, 2> calls{};  ///< rows by label and Call
  std::vector<Comparison> compared;
  std::optional<Spread> auc_over_repeats;
  std::optional<Spread> accuracy_over_repeats;

  /// Such as "coding", "missense", "hard noncoding" or "indel, in-frame".
  std::string name() const;
  /// Totals, missense and hard non-coding: those that have curves and comparisons.
  bool is_headline() const { return kind == "all" || kind == "hard" || kind == "missense"; }
};

struct Report {
  std::string method;
  size_t input_rows = 0;
  std::vector<dataset::LeftOut> left_out;
  std::vector<std::string> notes;
  std::vector<SubsetReport> subsets;
};

/// The balanced accuracy for which cautious classification seeks a threshold, as in FATHMM-XF.
inline constexpr double cautious_accuracy = 0.98;

/// Throws if no row has a score. Intervals come from `replicates` bootstrap samples.
Report make_report(const dataset::Labelled& labelled, const Evaluation& evaluation,
                   const ParallelFor& parallel = run_in_order, size_t replicates = 200);

/// With every curve; research/learners.md has the fields.
std::string report_json(const Report& report);
/// Tables for a terminal.
std::string report_text(const Report& report);

}  // namespace varfed::evaluate
