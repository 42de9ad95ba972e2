#include "federate/learning/assessment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/calibration.hpp"

namespace varfed::federate {
namespace {

constexpr size_t labels = 2;
/// What one row adds, so that the noise's deviation, a whole number, can be a fraction of a row.
constexpr int64_t row_weight = 256;

/// Each count gets the same noise however few rows it holds, so under noise the calibration's bins
/// are merged. They stay narrow near 0.5, where ties would otherwise lower the AUC.
struct Bins {
  std::vector<size_t> starts = {0};  ///< in the calibration's bins, and then their end
  size_t count = 0;
  size_t narrowest = model::score_bins;

  explicit Bins(bool noised) {
    for (size_t start = 0; start < model::score_bins; start = starts.back(), ++count) {
      constexpr size_t middle = model::score_bins / 2;
      const size_t off_middle = start < middle ? middle - 1 - start : start - middle;
      const size_t width = !noised ? 1 : size_t{2} << std::min<size_t>(off_middle / 8, 2);
      starts.push_back(start + width);
      narrowest = std::min(narrowest, width);
    }
  }

  size_t of(float score) const {
    return std::ranges::upper_bound(starts, model::score_bin(score)) - starts.begin() - 1;
  }
  /// X is calibrated apart, and its strata follow the other chromosomes'.
  size_t index(size_t stratum, size_t bin, size_t label) const {
    return labels + (stratum * count + bin) * labels + label;
  }
};

/// Every row or, under noise, one of each patient's, chosen by that patient's rows alone.
std::vector<uint32_t> counted_rows(const dataset::Dataset& data, bool noised) {
  std::vector<uint32_t> rows(noised ? 0 : data.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (!noised) return rows;
  for (const std::vector<uint32_t>& unit : dataset::privacy_units(data)) {
    rows.push_back(
        std::ranges::min(unit, {}, [&](uint32_t row) { return data.info[row].identity; }));
  }
  return rows;
}

/// Rows in one bin count as ties. `counts` is [bin][label].
std::optional<double> auc_of(std::span<const double> counts, double least_rows) {
  double benign = 0;
  double pathogenic = 0;
  double ordered = 0;
  for (size_t at = 0; at < counts.size(); at += labels) {
    ordered += counts[at + 1] * (benign + counts[at] / 2);
    benign += counts[at];
    pathogenic += counts[at + 1];
  }
  if (std::min(benign, pathogenic) < least_rows) return std::nullopt;
  return std::clamp(ordered / (benign * pathogenic), 0.0, 1.0);
}

}  // namespace

learn::SumShape assessment_shape(bool noised, bool holds_out) {
  return {.length = holds_out ? Bins(noised).index(2 * dataset::stratum_count, 0, 0) : labels,
          .largest = row_weight << 32,
          .sensitivity = noised ? static_cast<double>(row_weight) : 0};
}

void contribute_assessment(const dataset::Dataset& trained_on, const dataset::Dataset& held_out,
                           std::span<const float> held_out_scores, bool noised,
                           std::span<int64_t> vector) {
  for (const uint32_t row : counted_rows(trained_on, noised)) {
    vector[trained_on.labels[row]] += row_weight;
  }
  const Bins bins(noised);
  for (const uint32_t row : counted_rows(held_out, noised)) {
    const size_t stratum = static_cast<size_t>(dataset::stratum_of(held_out, row)) +
                           (held_out.info[row].contig == "X" ? dataset::stratum_count : 0);
    vector[bins.index(stratum, bins.of(held_out_scores[row]), held_out.labels[row])] += row_weight;
  }
}

Assessment read_assessment(const learn::Sum& sum, bool noised) {
  const auto rows_at = [&](size_t at) { return static_cast<double>(sum.values[at]) / row_weight; };
  const double noise = sum.noise_deviation / row_weight;
  Assessment assessment{.trained = std::min(rows_at(0), rows_at(1)) >= std::max(1.0, 3 * noise)};
  if (sum.values.size() == labels) return assessment;

  const Bins bins(noised);
  const size_t cells = bins.count * labels;
  std::vector<int64_t> histograms(2 * model::score_histogram_length);
  std::vector<double> whole_class(cells);
  for (size_t stratum = 0; stratum < 2 * dataset::stratum_count; ++stratum) {
    const size_t start = bins.index(stratum, 0, 0);
    double rows = 0;
    for (size_t cell = 0; cell < cells; ++cell) rows += rows_at(start + cell);
    // Most strata of a class are empty, and hold nothing but noise.
    if (rows < 3 * noise * std::sqrt(static_cast<double>(cells))) continue;
    for (size_t cell = 0; cell < cells; ++cell) {
      whole_class[cell] += rows_at(start + cell);
      int64_t left = std::llround(rows_at(start + cell));
      const size_t end = bins.starts[cell / labels + 1];
      for (size_t bin = bins.starts[cell / labels]; bin < end; ++bin) {
        const int64_t share = left / static_cast<int64_t>(end - bin);
        histograms[stratum / dataset::stratum_count * model::score_histogram_length +
                   model::histogram_index(
                       static_cast<dataset::Stratum>(stratum % dataset::stratum_count), bin,
                       cell % labels)] = share;
        left -= share;
      }
    }
  }
  assessment.auc = auc_of(whole_class, std::max(1.0, 3 * noise * std::sqrt(bins.count)));
  const auto tables = [&](size_t start) {
    return model::fit_calibration(
               std::span(histograms).subspan(start, model::score_histogram_length),
               noise / std::sqrt(bins.narrowest))
        .tables;
  };
  assessment.calibration = {.tables = tables(0), .x_tables = tables(model::score_histogram_length)};
  return assessment;
}

}  // namespace varfed::federate
