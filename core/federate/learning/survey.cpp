#include "federate/learning/survey.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"

namespace varfed::federate {
namespace {

constexpr size_t folds = 16;
constexpr double split_budget = 0.02;

constexpr size_t range_sums = 4;
constexpr double range_sum_budget = 0.04;
/// And one more, for values of exactly 0.
constexpr size_t range_bins = 64;
/// A bin counts if it stands this many deviations of the noise above 0.
constexpr double significant_above = 4.5;

/// Until a range is found, a bin is a sign and a power of 4. After that, there are 32 even ones.
struct Bins {
  double low;
  double high;

  size_t count() const { return low < high ? range_bins / 2 : range_bins; }
  double edge(size_t at) const {
    if (low < high)
      return low + (high - low) * static_cast<double>(at) / static_cast<double>(count());
    const int from_middle = static_cast<int>(at) - static_cast<int>(range_bins / 2);
    return from_middle == 0
               ? 0
               : std::copysign(std::ldexp(1.0, 2 * std::abs(from_middle) - 30), from_middle);
  }
  /// Past the last for a value outside them all, or a missing one.
  size_t of(float value) const {
    if (!(value >= edge(0) && value < edge(count()))) return count();
    size_t bin = 0;
    for (size_t step = count() / 2; step > 0; step /= 2)
      bin += value >= edge(bin + step) ? step : 0;
    return bin;
  }
};

}  // namespace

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

Survey::Survey(const LearningPlan& plan, std::span<const dataset::Dataset> classes)
    : plan_(plan),
      classes_(classes),
      splits_(plan.terms.version > 1 && plan.terms.held_out > 0),
      held_out_folds_(classes.size()) {
  if (plan.terms.version == 1 || !plan.terms.noised) return;
  for (size_t index = 0; index < classes.size(); ++index) {
    size_t place = 0;
    for (const features::FeatureGroup& group : classes[index].schema.groups) {
      for (const features::Column& column : group.columns) {
        if (column.low == column.high) ranges_.push_back({index, place});
        ++place;
      }
    }
  }
}

size_t Survey::planned_sums() const {
  return (splits_ ? 1 : 0) + (ranges_.empty() ? 0 : range_sums);
}

double Survey::budget_share() const {
  return (splits_ ? split_budget : 0) + (ranges_.empty() ? 0 : range_sums * range_sum_budget);
}

learn::SumShape Survey::next_sum() const {
  if (is_splitting()) {
    return {classes_.size() * folds, row_weight << 32, plan_.terms.noised ? double{row_weight} : 0,
            split_budget};
  }
  double widest = 0;
  for (size_t index = 0; index < classes_.size(); ++index) {
    widest = std::max<double>(widest, std::ranges::count(ranges_, index, &Range::variant_class));
  }
  return {ranges_.size() * (range_bins + 1), row_weight << 32,
          std::ceil(row_weight * std::sqrt(widest)), range_sum_budget};
}

void Survey::contribute(std::span<int64_t> vector) {
  for (size_t index = 0; index < classes_.size(); ++index) {
    const dataset::Dataset& data = classes_[index];
    const dataset::MatrixView matrix = data.matrix();
    for (const uint32_t row : counted_rows(data, plan_.terms.noised)) {
      if (is_splitting()) {
        vector[index * folds + fold_of(data.info[row])] += row_weight;
        continue;
      }
      for (size_t at = 0; at < ranges_.size(); ++at) {
        if (ranges_[at].variant_class != index) continue;
        const float value = matrix.row(row)[ranges_[at].column];
        const Bins bins{ranges_[at].low, ranges_[at].high};
        const size_t bin = value == 0 ? range_bins : bins.of(value);
        if (bin < bins.count() || value == 0) vector[at * (range_bins + 1) + bin] += row_weight;
      }
    }
  }
}

void Survey::absorb(const learn::Sum& sum) {
  is_splitting() ? choose_folds(sum) : narrow_ranges(sum);
  ++sums_;
}

size_t Survey::fold_of(const dataset::RowInfo& row) const {
  // Without a gene's name, a stretch of the genome stands for one.
  const uint64_t stretch =
      row.contig.empty() ? row.identity : hash_text(row.contig, row.start >> 22);
  return mix(plan_.seed, row.gene.empty() ? stretch : hash_text(row.gene)) % folds;
}

void Survey::choose_folds(const learn::Sum& sum) {
  for (size_t index = 0; index < classes_.size(); ++index) {
    const std::span<const int64_t> counts = sum.values.subspan(index * folds, folds);
    const double wanted = plan_.terms.held_out * std::accumulate(counts.begin(), counts.end(), 0.0);
    double taken = 0;
    for (size_t fold = 0; fold < folds && taken < 0.9 * wanted; ++fold) {
      if (taken + static_cast<double>(counts[fold]) > 1.2 * wanted) continue;
      taken += static_cast<double>(counts[fold]);
      held_out_folds_[index] |= 1U << fold;
    }
    if (taken < 0.7 * wanted) held_out_folds_[index] = 0;
  }
}

void Survey::narrow_ranges(const learn::Sum& sum) {
  const double least = significant_above * sum.noise_deviation;
  for (size_t at = 0; at < ranges_.size(); ++at) {
    Range& range = ranges_[at];
    const Bins bins{range.low, range.high};
    const std::span<const int64_t> counts = sum.values.subspan(at * (range_bins + 1));
    range.has_zeros |= static_cast<double>(counts[range_bins]) > least;
    size_t first = bins.count();
    size_t end = 0;
    double inside = 0;
    double all = 0;
    for (size_t bin = 0; bin < bins.count(); ++bin) {
      const auto count = static_cast<double>(counts[bin]);
      all += count;
      if (count <= least) continue;
      first = std::min(first, bin);
      end = bin + 1;
      inside += count;
    }
    const bool is_even = range.low < range.high;
    if (end == 0 || (is_even && inside < 0.6 * all)) continue;
    // The tails are too thin to stand above the noise, so leave room for them.
    const size_t margin = is_even ? (end - first + 1) / 2 : 1;
    range.low = bins.edge(first - std::min(first, margin));
    range.high = bins.edge(std::min(end + margin, bins.count()));
  }
}

bool Survey::is_held_out(size_t variant_class, const dataset::RowInfo& row) const {
  const uint32_t chosen = held_out_folds_[variant_class];
  if (chosen != 0) return (chosen >> fold_of(row) & 1) != 0;
  return Random(mix(mix(plan_.seed, hash_text("held out")), row.identity)).uniform() <
         plan_.terms.held_out;
}

features::Schema Survey::schema(size_t variant_class) const {
  features::Schema schema = classes_[variant_class].schema;
  std::vector<features::Column*> columns;
  for (features::FeatureGroup& group : schema.groups) {
    for (features::Column& column : group.columns) columns.push_back(&column);
  }
  for (const Range& range : ranges_) {
    if (range.variant_class != variant_class || range.low == range.high) continue;
    columns[range.column]->low =
        static_cast<float>(range.has_zeros ? std::min(range.low, 0.0) : range.low);
    columns[range.column]->high =
        static_cast<float>(range.has_zeros ? std::max(range.high, 0.0) : range.high);
  }
  return schema;
}

}  // namespace varfed::federate
