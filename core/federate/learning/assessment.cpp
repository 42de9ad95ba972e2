#include "federate/learning/assessment.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <unordered_set>

#include "federate/learning/survey.hpp"
#include "learn/gene_offsets.hpp"
#include "model/calibration.hpp"

namespace varfed::federate {
namespace {

constexpr size_t labels = 2;
constexpr size_t middle = model::score_bins / 2;

/// Each count gets the same noise however few rows it holds, so under noise the calibration's bins
/// are merged.
struct Bins {
  std::vector<size_t> starts = {middle};  ///< in the calibration's bins, and then their end
  size_t count = 0;

  explicit Bins(const LearningTerms& terms) {
    std::vector<size_t> widths = {6, 6, 8, 10, 14, 36};  // outwards from a score of 0.5
    if (terms.version == 1) widths = {2, 2, 2, 2, 4, 4, 8, 8, 8, 8, 8, 8, 8, 8};
    if (!terms.noised) widths.assign(middle, 1);
    for (const size_t width : widths) {
      starts.insert(starts.begin(), starts.front() - width);
      starts.push_back(starts.back() + width);
    }
    count = starts.size() - 1;
  }

  size_t of(float score) const {
    return std::ranges::upper_bound(starts, model::score_bin(score)) - starts.begin() - 1;
  }
  /// X is calibrated apart, and its strata follow the other chromosomes'.
  size_t index(size_t stratum, size_t bin, size_t label) const {
    return labels + (stratum * count + bin) * labels + label;
  }
};

/// Of the lowest score in one of the calibration's bins.
double log_odds_at(size_t bin) {
  const auto from_middle = static_cast<int32_t>(bin < middle ? middle - bin : bin - middle);
  const double below =
      learn::log_odds_of(std::bit_cast<float>(std::bit_cast<int32_t>(0.5F) - (from_middle << 20)));
  return bin < middle ? below : -below;
}

/// Rows in one bin count as ties. `counts` is [bin][label].
std::optional<double> auc_of(std::span<const double> counts) {
  double benign = 0;
  double pathogenic = 0;
  double ordered = 0;
  for (size_t at = 0; at < counts.size(); at += labels) {
    ordered += counts[at + 1] * (benign + counts[at] / 2);
    benign += counts[at];
    pathogenic += counts[at + 1];
  }
  if (std::min(benign, pathogenic) < 1) return std::nullopt;
  return ordered / (benign * pathogenic);
}

/// Calls turn on a few rows in the tails, which noise would drown. So only each bin's total is
/// taken as it is, and a line through all the bins says how its rows divide between the labels.
void smooth(const Bins& bins, std::span<const double> counts, double noise,
            std::span<int64_t> histogram) {
  std::vector<learn::LabelBin> merged;
  for (size_t bin = 0; bin < bins.count; ++bin) {
    merged.push_back({log_odds_at((bins.starts[bin] + bins.starts[bin + 1]) / 2),
                      counts[bin * labels], counts[bin * labels + 1]});
  }
  const learn::LabelLine line = learn::fit_label_line(merged, noise);
  std::array<double, labels> owed{};
  for (size_t bin = 0; bin < bins.count; ++bin) {
    const double rows = merged[bin].benign + merged[bin].pathogenic;
    if (rows <= 3 * noise) continue;
    const double each = rows / static_cast<double>(bins.starts[bin + 1] - bins.starts[bin]);
    for (size_t fine = bins.starts[bin]; fine < bins.starts[bin + 1]; ++fine) {
      const double chance = line.chance(log_odds_at(fine));
      for (size_t label = 0; label < labels; ++label) {
        owed[label] += each * (label == 1 ? chance : 1 - chance);
        histogram[fine * labels + label] = std::llround(owed[label]);
        owed[label] -= static_cast<double>(histogram[fine * labels + label]);
      }
    }
  }
}

Assessment read_class(const LearningTerms& terms, std::span<const double> rows, double noise) {
  Assessment assessment{.trained = std::min(rows[0], rows[1]) >= std::max(1.0, 3 * noise)};
  if (rows.size() == labels) return assessment;

  const Bins bins(terms);
  const size_t cells = bins.count * labels;
  std::vector<int64_t> histograms(2 * model::score_histogram_length);
  std::vector<double> whole_class(cells);
  for (size_t stratum = 0; stratum < 2 * dataset::stratum_count; ++stratum) {
    const std::span<const double> counts = rows.subspan(bins.index(stratum, 0, 0), cells);
    const std::span histogram = std::span(histograms).subspan(stratum * model::score_bins * labels);
    if (terms.noised) {
      smooth(bins, counts, noise, histogram);
      continue;
    }
    for (size_t cell = 0; cell < cells; ++cell) {
      whole_class[cell] += counts[cell];
      histogram[cell] = std::llround(counts[cell]);
    }
  }
  assessment.auc = auc_of(whole_class);
  // The line has two unknowns, so about two counts' noise is left, spread over all the bins.
  const double noise_left = noise * std::sqrt(2.0 / model::score_bins);
  const auto tables = [&](size_t start) {
    return model::fit_calibration(
               std::span(histograms).subspan(start, model::score_histogram_length), noise_left)
        .tables;
  };
  assessment.calibration = {.tables = tables(0), .x_tables = tables(model::score_histogram_length)};
  return assessment;
}

}  // namespace

learn::SumShape assessment_shape(const LearningTerms& terms) {
  const bool holds_out = terms.held_out > 0;
  const double share = terms.version == 1 ? 0.08 : 0.15;
  return {.length = holds_out ? Bins(terms).index(2 * dataset::stratum_count, 0, 0) : labels,
          .largest = row_weight << 32,
          .sensitivity = terms.noised ? static_cast<double>(row_weight) : 0,
          .budget_share = holds_out ? share : 0.01};
}

void contribute_assessment(const LearningTerms& terms, const dataset::Dataset& trained_on,
                           const dataset::Dataset& held_out, std::span<const float> held_out_scores,
                           std::span<int64_t> vector) {
  const Bins bins(terms);
  std::unordered_set<uint64_t> counted_patients;
  for (const uint32_t row : counted_rows(held_out, terms.noised)) {
    const dataset::RowInfo& info = held_out.info[row];
    const size_t stratum = static_cast<size_t>(dataset::stratum_of(held_out, row)) +
                           (info.contig == "X" ? dataset::stratum_count : 0);
    vector[bins.index(stratum, bins.of(held_out_scores[row]), held_out.labels[row])] += row_weight;
    if (terms.noised && info.patient != 0) counted_patients.insert(info.patient);
  }
  for (const uint32_t row : counted_rows(trained_on, terms.noised)) {
    if (!counted_patients.contains(trained_on.info[row].patient))
      vector[trained_on.labels[row]] += row_weight;
  }
}

std::vector<Assessment> read_assessments(const LearningTerms& terms, const learn::Sum& sum) {
  std::vector<double> rows(sum.values.begin(), sum.values.end());
  for (double& count : rows) count /= row_weight;
  const double noise = sum.noise_deviation / row_weight;
  const size_t length = assessment_shape(terms).length;
  std::vector<Assessment> assessments;
  for (size_t start = 0; start < rows.size(); start += length) {
    assessments.push_back(read_class(terms, std::span(rows).subspan(start, length), noise));
  }
  return assessments;
}

double rows_to_calibrate(const LearningTerms& terms, double deviation) {
  const double noise = deviation / std::sqrt(assessment_shape(terms).budget_share);
  // A window of 100 rows at each end, in bins that stand above the noise, for a kind of variant
  // that has about half of the rows.
  return 2 * (200 + 30 * noise) / terms.held_out;
}

}  // namespace varfed::federate
