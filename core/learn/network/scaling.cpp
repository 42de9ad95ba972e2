#include "learn/network/scaling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/processors.hpp"

namespace varfed::learn {
namespace {

// The census is [rows, pathogenic rows], then each column's missing values, each one's sum, and
// each one's sum of squares, of values moved into [-1, 1].
constexpr size_t totals = 2;
constexpr size_t per_column = 3;

constexpr float largest_input = 5;
// A public floor under the noised count of rows.
constexpr double least_noised_rows = 100;

/// About log2(1 + |x|), with the sign of x: exact at powers of two and straight between them, so
/// it leaves [-1, 1] as it is and draws in long tails.
float signed_log(float x) {
  const int32_t steps = std::bit_cast<int32_t>(1 + std::abs(x)) - std::bit_cast<int32_t>(1.0F);
  return std::copysign(static_cast<float>(steps) * 0x1p-23F, x);
}

float within(float value, float low, float high) {
  const float raised = value < low ? low : value;
  return raised > high ? high : raised;
}

struct Range {
  float low;
  float high;
  bool stated;
  double middle() const { return (double{low} + high) / 2; }
  double half() const { return (double{high} - low) / 2; }
};

/// Noise grows with the range, so an unstated one is narrower then: ±255, against ±4 billion.
std::vector<Range> ranges_of(const features::Schema& schema, bool noised) {
  const float reach = noised ? 8 : 32;
  std::vector<Range> ranges;
  for (const features::FeatureGroup& group : schema.groups) {
    for (const features::Column& column : group.columns) {
      const Range stated{signed_log(column.low), signed_log(column.high), true};
      ranges.push_back(stated.low < stated.high ? stated : Range{-reach, reach, false});
    }
  }
  return ranges;
}

/// A row adds at most 2 to the squared norm in the totals, and at most 2 in each column.
double census_scale(size_t width, bool noised) {
  return noised ? std::floor(network_sensitivity / std::sqrt(2.0 * width + 2)) - 1 : 0x1p30;
}

void add_input(Scaling& scaling, uint32_t column, const Range& range, double mean,
               double deviation) {
  scaling.columns.push_back(column);
  scaling.low.push_back(range.low);
  scaling.high.push_back(range.high);
  scaling.centre.push_back(static_cast<float>(range.middle() + mean * range.half()));
  scaling.gain.push_back(static_cast<float>(1 / (deviation * range.half())));
}

/// In place, with no result further than `limit` from 0. It has no branches, so it vectorises.
FOR_EACH_PROCESSOR void standardise(const Scaling& scaling, float limit, float* values) {
  for (size_t at = 0, count = scaling.columns.size(); at < count; ++at) {
    const float held = within(signed_log(values[at]), scaling.low[at], scaling.high[at]);
    const float standard = within((held - scaling.centre[at]) * scaling.gain[at], -limit, limit);
    values[at] = std::isnan(values[at]) ? 0 : standard;
  }
}

}  // namespace

void Scaling::apply(dataset::MatrixView rows, float* scaled) const {
  for (size_t index = 0; index < rows.rows; ++index) {
    const std::span<const float> row = rows.row(index);
    for (const uint32_t column : columns) *scaled++ = row[column];
    standardise(*this, largest_input, scaled - columns.size());
    for (const uint32_t column : watched) *scaled++ = std::isnan(row[column]) ? 1 : 0;
    *scaled++ = 1;
  }
}

void save_scaling(const Scaling& scaling, ByteWriter& out) {
  out.put_array(scaling.columns);
  out.put_array(scaling.watched);
  for (const auto* each : {&scaling.low, &scaling.high, &scaling.centre, &scaling.gain}) {
    out.put_array(*each);
  }
}

Scaling load_scaling(ByteReader& in, size_t width) {
  Scaling scaling;
  bool sound = true;
  for (auto* each : {&scaling.columns, &scaling.watched}) {
    *each = in.get_array<uint32_t>();
    sound &= each->size() <= width &&
             std::ranges::all_of(*each, [=](uint32_t at) { return at < width; });
  }
  for (auto* each : {&scaling.low, &scaling.high, &scaling.centre, &scaling.gain}) {
    *each = in.get_array<float>();
    sound &= each->size() == scaling.columns.size() &&
             std::ranges::all_of(*each, [](float value) { return std::abs(value) < 1e18F; });
  }
  if (!sound) in.fail("a network's inputs do not fit its features");
  return scaling;
}

SumShape census_shape(const features::Schema& schema, bool noised) {
  return {.length = totals + per_column * schema.width(),
          .largest = most_network_rows * static_cast<int64_t>(census_scale(schema.width(), noised)),
          .sensitivity = noised ? network_sensitivity : 0};
}

void contribute_census(const dataset::Dataset& data, bool noised, std::span<int64_t> vector) {
  const std::vector<Range> ranges = ranges_of(data.schema, noised);
  const size_t width = ranges.size();
  const double scale = census_scale(width, noised);
  Scaling mover;
  for (uint32_t column = 0; column < width; ++column)
    add_input(mover, column, ranges[column], 0, 1);
  std::vector<float> moved(width);
  std::vector<double> sums(vector.size());
  const std::span by_column = std::span(sums).subspan(totals);
  const auto add = [&](std::span<const uint32_t> rows, double weight) {
    std::ranges::fill(sums, 0);
    for (const uint32_t row : rows) {
      const float* values = data.values.data() + row * width;
      std::copy_n(values, width, moved.begin());
      standardise(mover, 1, moved.data());
      sums[0] += 1;
      sums[1] += data.labels[row];
      for (size_t column = 0; column < width; ++column) {
        by_column[column] += std::isnan(values[column]) ? 1.0F : 0.0F;
        by_column[width + column] += moved[column];
        by_column[2 * width + column] += double{moved[column]} * moved[column];
      }
    }
    // Rounding towards zero cannot lengthen a patient's vector.
    for (size_t at = 0; at < sums.size(); ++at)
      vector[at] += static_cast<int64_t>(sums[at] * weight);
  };
  if (noised) {
    for (const std::vector<uint32_t>& unit : dataset::privacy_units(data))
      add(unit, scale / unit.size());
  } else {
    std::vector<uint32_t> rows(data.size());
    std::iota(rows.begin(), rows.end(), 0);
    add(rows, scale);
  }
}

Census read_census(const features::Schema& schema, bool noised, const Sum& sum) {
  const std::vector<Range> ranges = ranges_of(schema, noised);
  const double scale = census_scale(ranges.size(), noised);
  const auto total = [&](size_t at) { return static_cast<double>(sum.values[at]) / scale; };
  const double doubt = 4 * sum.noise_deviation / scale;

  Census census{.rows = std::max(total(0), noised ? least_noised_rows : 1), .pathogenic = total(1)};
  double last_missing = 0;
  for (uint32_t column = 0; column < ranges.size(); ++column) {
    const size_t at = totals + column;
    const double missing = total(at);
    const double present = census.rows - missing;
    if (present <= doubt) continue;
    // Neighbouring columns are often absent together, and one input then speaks for all.
    if (missing > doubt && std::abs(missing - last_missing) > doubt) {
      census.scaling.watched.push_back(column);
      last_missing = missing;
    }
    const double mean = std::clamp(total(at + ranges.size()) / present, -1.0, 1.0);
    const double variance =
        std::max(total(at + 2 * ranges.size()) / present - mean * mean, doubt / present);
    if (variance * present * scale < 4) continue;  // constant, to within rounding
    // A rare flag is not blown up until its few rows rule the gradient.
    const Range& range = ranges[column];
    const double deviation = std::max(std::sqrt(variance), range.stated ? 0.5 : 0.0);
    add_input(census.scaling, column, range, mean, deviation);
  }
  return census;
}

}  // namespace varfed::learn
