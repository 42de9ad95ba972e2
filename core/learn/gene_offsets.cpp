#include "learn/gene_offsets.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/exact_math.hpp"

namespace varfed::learn {
namespace {

/// What one row adds to a count, and under noise the length of one patient's whole vector.
constexpr int64_t unit = 1 << 16;
constexpr size_t line_bins = 8;
constexpr double bin_width = 1.5;

/// The deviation of genes' true offsets, in log odds.
constexpr double prior_deviation = 1;
/// Under noise a residual counts up to this. Most are smaller, so a tight clip saves more in noise
/// than it loses in signal.
constexpr double clip = 0.15;
/// About the share of rows' curvature, and of their variance, that the clip leaves.
constexpr double kept_by_clip = 0.2;
/// A gene's count must stand this many deviations above 0. Of 20,000 genes without a row, that
/// lets through fewer than one.
constexpr double chosen_above = 4;
/// An honest sum is never this many deviations of its noise past what its rows could make.
constexpr double impossible_past = 8;
/// Honest labels have a slope near 1. With one site of four reversed it was from 0.1 to 0.5.
constexpr double untrusted_slope = 0.4;
constexpr double trusted_slope = 0.7;

size_t bin_of(double log_odds) {
  return static_cast<size_t>(
      std::clamp(log_odds / bin_width + line_bins / 2.0, 0.0, line_bins - 1.0));
}

double rows_at(const Sum& sum, size_t at) { return static_cast<double>(sum.values[at]) / unit; }

}  // namespace

double log_odds_of(double score) {
  const double held = std::clamp(score, 1e-5, 1 - 1e-5);
  return exact::log(held / (1 - held));
}

double LabelLine::chance(double log_odds) const { return exact::sigmoid(level + slope * log_odds); }

LabelLine fit_label_line(std::span<const LabelBin> bins, double noise) {
  LabelLine line;
  for (int round = 0; round < 40; ++round) {
    // A weak prior on the identity keeps the line finite where all rows have one label.
    std::array gradient = {-0.1 * line.level, 1 - line.slope};
    std::array curvature = {0.1, 0.0, 1.0};
    for (const auto& [log_odds, benign, pathogenic] : bins) {
      const double rows = benign + pathogenic;
      if (rows <= 3 * noise) continue;
      const double chance = line.chance(log_odds);
      const double residual = std::clamp(pathogenic, 0.0, rows) - rows * chance;
      const double weight = rows * chance * (1 - chance);
      gradient = {gradient[0] + residual, gradient[1] + residual * log_odds};
      curvature = {curvature[0] + weight, curvature[1] + weight * log_odds,
                   curvature[2] + weight * log_odds * log_odds};
    }
    const double determinant = curvature[0] * curvature[2] - curvature[1] * curvature[1];
    const double level = (curvature[2] * gradient[0] - curvature[1] * gradient[1]) / determinant;
    const double slope = (curvature[0] * gradient[1] - curvature[1] * gradient[0]) / determinant;
    // Far from the best line, a whole Newton step overshoots.
    const double shortened = std::max({1.0, std::abs(level), 4 * std::abs(slope)});
    line = {line.level + level / shortened, line.slope + slope / shortened};
  }
  return line;
}

GeneOffsets::GeneOffsets(std::span<const std::string> genes, std::span<const ScoredRow> rows,
                         bool noised, double largest_offset)
    : noised_(noised), largest_offset_(largest_offset), genes_(genes.size()) {
  for (const ScoredRow& row : rows) {
    rows_.push_back({std::nullopt, log_odds_of(row.score), row.label, unit, unit});
    const auto found = std::ranges::lower_bound(genes, row.gene);
    if (found != genes.end() && *found == row.gene) rows_.back().gene = found - genes.begin();
  }
  if (noised) weigh_patients(rows);
}

/// Weighs each patient's rows so that their counts have a length of one row. A clipped residual is
/// never more than its count, so the same weights bound those too.
void GeneOffsets::weigh_patients(std::span<const ScoredRow> rows) {
  std::map<uint64_t, std::vector<Row*>> patients;
  for (size_t at = 0; at < rows.size(); ++at) {
    if (rows[at].patient != 0) patients[rows[at].patient].push_back(&rows_[at]);
  }
  for (const auto& [patient, theirs] : patients) {
    std::map<size_t, double> by_cell;
    std::map<size_t, double> by_gene;
    for (const Row* row : theirs) {
      ++by_cell[2 * bin_of(row->log_odds) + row->label];
      if (row->gene) ++by_gene[*row->gene];
    }
    const auto weight = [](const std::map<size_t, double>& counts) {
      double squares = 0;
      for (const auto& [place, count] : counts) squares += count * count;
      return static_cast<int64_t>(unit / std::sqrt(std::max(squares, 1.0)));
    };
    const int64_t line_weight = weight(by_cell);
    const int64_t gene_weight = weight(by_gene);
    for (Row* row : theirs) {
      row->line_weight = line_weight;
      row->gene_weight = gene_weight;
    }
  }
}

// Under noise, many small sums cost no more than a few large ones, and a lost one costs less.
size_t GeneOffsets::planned_sums(bool noised) { return noised ? 15 : 8; }
size_t GeneOffsets::counting_sums() const { return noised_ ? noised_counting_sums : 1; }

uint64_t GeneOffsets::planned_values(size_t genes, bool noised) {
  return 2 * line_bins + uint64_t{genes} * (noised ? noised_counting_sums + 1 : 13);
}

double GeneOffsets::least_rows(double deviation) {
  return chosen_above * deviation *
         std::sqrt(static_cast<double>(planned_sums(true)) / noised_counting_sums);
}

bool GeneOffsets::done() const {
  return sums_ == planned_sums(noised_) || trust() == 0 || (!is_counting() && chosen_.empty());
}

SumShape GeneOffsets::next_sum() const {
  const size_t residuals = chosen_.size() * (noised_ ? 1 : 2);
  return {.length = sums_ == 0 ? 2 * line_bins : (is_counting() ? genes_.size() : residuals),
          .largest = unit << 26,
          .sensitivity = noised_ ? static_cast<double>(unit) : 0,
          .budget_share = 1.0 / static_cast<double>(planned_sums(noised_))};
}

void GeneOffsets::contribute(std::span<int64_t> vector) {
  for (const Row& row : rows_) {
    if (sums_ == 0) {
      vector[2 * bin_of(row.log_odds) + row.label] += row.line_weight;
    } else if (row.gene && is_counting()) {
      vector[*row.gene] += row.gene_weight;
    } else if (row.gene && genes_[*row.gene].place) {
      const Gene& gene = genes_[*row.gene];
      const double chance = LabelLine{line_.level + gene.offset, line_.slope}.chance(row.log_odds);
      const double residual = row.label - chance;
      const auto weighed = [&](double value) {
        return static_cast<int64_t>(value * row.gene_weight);
      };
      vector[*gene.place] += weighed(noised_ ? std::clamp(residual / clip, -1.0, 1.0) : residual);
      if (!noised_) vector[chosen_.size() + *gene.place] += weighed(chance * (1 - chance));
    }
  }
}

bool GeneOffsets::is_possible(const Sum& sum) const {
  const double noise = sum.noise_deviation / unit;
  const double slack = impossible_past * noise;
  const bool same_sites = survivors_ == sum.survivors;
  double squares = 0;
  for (size_t at = 0; at < sum.values.size(); ++at) {
    const double value = rows_at(sum, at);
    squares += value * value;
    if (is_counting()) {
      if (value < -slack) return false;
    } else if (same_sites &&
               std::abs(value) > genes_[chosen_[at % chosen_.size()]].rows + 1.5 * slack) {
      return false;
    }
  }
  // No patient's vector is longer than 1, and none is counted less than once in the first sum.
  const double noise_norm = noise * std::sqrt(static_cast<double>(sum.values.size())) + slack;
  return !same_sites ||
         std::sqrt(squares) <= 1.05 * patients_ + slack * std::sqrt(2.0 * line_bins) + noise_norm;
}

void GeneOffsets::absorb(const Sum& sum) {
  if (sums_ == 0) {
    survivors_ = sum.survivors;
    absorb_line(sum);
  } else if (is_counting()) {
    absorb_counts(sum);
  } else {
    absorb_residuals(sum);
  }
  if (survivors_ != sum.survivors) survivors_.reset();
  ++sums_;
}

void GeneOffsets::absorb_line(const Sum& sum) {
  std::array<LabelBin, line_bins> bins;
  for (size_t bin = 0; bin < line_bins; ++bin) {
    bins[bin] = {(bin + 0.5 - line_bins / 2.0) * bin_width, rows_at(sum, 2 * bin),
                 rows_at(sum, 2 * bin + 1)};
  }
  line_ = fit_label_line(bins, sum.noise_deviation / unit);
  double counted = 1;
  for (const auto& [log_odds, benign, pathogenic] : bins) {
    const double rows = std::max(benign + pathogenic, 0.0);
    curvature_ += rows * line_.chance(log_odds) * (1 - line_.chance(log_odds));
    counted += rows;
    patients_ += benign + pathogenic;
  }
  curvature_ /= counted;
}

void GeneOffsets::absorb_counts(const Sum& sum) {
  const auto repeats = static_cast<double>(counting_sums());
  const double least = chosen_above * sum.noise_deviation / unit / std::sqrt(repeats);
  for (uint32_t at = 0; at < genes_.size(); ++at) {
    genes_[at].rows += rows_at(sum, at) / repeats;
    if (sums_ < counting_sums() || genes_[at].rows <= least) continue;
    genes_[at].place = chosen_.size();
    chosen_.push_back(at);
  }
}

void GeneOffsets::absorb_residuals(const Sum& sum) {
  constexpr double precision = 1 / (prior_deviation * prior_deviation);
  const auto steps = static_cast<double>(sums_ - counting_sums());
  const double noise = clip * sum.noise_deviation / unit;
  for (size_t place = 0; place < chosen_.size(); ++place) {
    Gene& gene = genes_[chosen_[place]];
    if (noised_) {
      // The posterior mean, given a measurement of curvature × offset with two sources of error.
      const double curvature = gene.rows * curvature_ * kept_by_clip;
      const double variance = curvature * kept_by_clip + noise * noise / steps + 1e-9;
      gene.evidence += clip * rows_at(sum, place) + curvature * gene.offset;
      gene.offset =
          curvature * gene.evidence / steps / (curvature * curvature + precision * variance);
    } else {
      const double curvature = std::max(rows_at(sum, chosen_.size() + place), 0.0);
      const double step = (rows_at(sum, place) - precision * gene.offset) / (curvature + precision);
      gene.offset += std::clamp(step, -1.0, 1.0);
    }
    gene.offset = std::clamp(gene.offset, -largest_offset_, largest_offset_);
  }
}

double GeneOffsets::trust() const {
  return std::clamp((line_.slope - untrusted_slope) / (trusted_slope - untrusted_slope), 0.0, 1.0);
}

std::vector<float> GeneOffsets::offsets() const {
  std::vector<float> all(genes_.size());
  // The offsets were fitted beside a steeper line, if the model's log odds are too timid.
  const double scale = trust() / std::max(line_.slope, 1.0);
  for (const uint32_t at : chosen_) all[at] = static_cast<float>(genes_[at].offset * scale);
  return all;
}

}  // namespace varfed::learn
