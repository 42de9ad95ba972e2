#include "evaluate/add_on.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "base/strings.hpp"
#include "evaluate/folds.hpp"
#include "features/featurizer.hpp"
#include "learn/trees/tree_classifier.hpp"

namespace varfed::evaluate {
namespace {

constexpr size_t least_rows_of_a_label = 30;
constexpr size_t inner_folds = 3;
/// The tree follows the line in this many even steps across the track's range.
constexpr int steps = 32;

struct Example {
  double margin;  ///< the log odds from trees that never saw its chromosome
  double place;   ///< in the track's range, from -2 to 2
  uint8_t label;
};

struct Line {
  double intercept = 0;
  double slope = 0;
};

double place_at(double share_of_range) { return 4 * std::clamp(share_of_range, 0.0, 1.0) - 2; }

/// Logistic regression on top of the margins, with a standard normal prior on each coefficient.
Line fit_line(std::span<const Example> examples, bool with_slope) {
  Line line;
  const auto improve = [&](double& coefficient, const auto& input_of) {
    double gradient = coefficient;
    double curvature = 1;
    for (const Example& example : examples) {
      const double input = input_of(example);
      const double chance =
          exact::sigmoid(example.margin + line.intercept + line.slope * example.place);
      gradient += input * (chance - example.label);
      curvature += input * input * chance * (1 - chance);
    }
    // Far from the best value, a whole Newton step overshoots.
    coefficient -= std::clamp(gradient / curvature, -0.5, 0.5);
  };
  for (int round = 0; round < 100; ++round) {
    improve(line.intercept, [](const Example&) { return 1.0; });
    if (with_slope) improve(line.slope, [](const Example& example) { return example.place; });
  }
  return line;
}

// NOLINTNEXTLINE(misc-no-recursion): five levels deep
void add_steps(learn::trees::Ensemble& ensemble, uint32_t column, const features::Column& range,
               Line line, int first, int last) {
  if (last - first == 1) {
    const double place = place_at((first + 0.5) / steps);
    ensemble.add_leaf(learn::trees::to_leaf(line.intercept + line.slope * place));
    return;
  }
  const int middle = (first + last) / 2;
  const float threshold = range.low + (range.high - range.low) * static_cast<float>(middle) / steps;
  ensemble.add_split(
      {.column = column, .threshold = threshold},
      [&] { add_steps(ensemble, column, range, line, first, middle); },
      [&] { add_steps(ensemble, column, range, line, middle, last); });
}

}  // namespace

std::optional<AddOn> AddOn::find(const dataset::Dataset& data, std::string_view track) {
  if (track.empty()) return std::nullopt;
  const bool coding = data.variant_class == features::VariantClass::coding;
  AddOn add_on;
  uint32_t place = 0;
  for (const features::FeatureGroup& group : data.schema.groups) {
    for (const features::Column& column : group.columns) {
      if (equal_ignoring_case(group.name, features::track_group(track).name)) {
        add_on.column_ = place;
        add_on.track_ = column;
      } else if (column.name == (coding ? "missense" : "canonical_splice")) {
        add_on.gate_ = {place, coding};
      }
      ++place;
    }
  }
  if (add_on.track_.name.empty()) return std::nullopt;
  if (add_on.track_.low == add_on.track_.high) {
    throw UsageError("the range of {} is unknown: put it in the pack as a track", quote(track));
  }
  return add_on;
}

bool AddOn::corrects(std::span<const float> row) const {
  return !std::isnan(row[column_]) && (!gate_ || (row[gate_->column] > 0) == gate_->open_at_one);
}

std::optional<std::string> AddOn::reason_not_to_fit(const dataset::Dataset& data) const {
  const dataset::MatrixView matrix = data.matrix();
  std::array<size_t, 2> rows{};
  for (size_t row = 0; row < data.size(); ++row) {
    if (corrects(matrix.row(row))) ++rows[data.labels[row]];
  }
  if (std::ranges::min(rows) >= least_rows_of_a_label) return std::nullopt;
  return text("{} could correct {} pathogenic and {} benign rows, and an add-on needs {} of each",
              track_.name, rows[1], rows[0], least_rows_of_a_label);
}

dataset::Dataset AddOn::blanked(dataset::Dataset data) const {
  const size_t width = data.schema.width();
  for (size_t row = 0; row < data.size(); ++row)
    data.values[row * width + column_] = features::missing;
  return data;
}

std::unique_ptr<learn::Classifier> AddOn::train(const dataset::Dataset& data,
                                                const TrainTrees& train_trees) const {
  const dataset::MatrixView matrix = data.matrix();
  const dataset::Dataset plain = blanked(data);
  const Folds folds = best_folds(plain, inner_folds);
  std::vector<Example> examples;
  for (size_t fold = 0; fold < folds.size(); ++fold) {
    const learn::trees::Ensemble others = learn::trees::starting_trees(
        train_trees(dataset::take_rows(plain, folds.rows_outside(fold))).get(), matrix.width, 0);
    for (const uint32_t row : folds.rows_in(fold)) {
      const std::span<const float> values = matrix.row(row);
      if (!corrects(values)) continue;
      examples.push_back({others.total_for(values.data()) * others.unit(),
                          place_at((values[column_] - track_.low) / (track_.high - track_.low)),
                          data.labels[row]});
    }
  }
  // A flat line finds how much likelier a row with a value is to be pathogenic. That tells of how
  // the rows were gathered, and nothing of a patient's variant.
  Line line = fit_line(examples, true);
  line.intercept -= fit_line(examples, false).intercept;

  learn::trees::Ensemble ensemble =
      learn::trees::starting_trees(train_trees(plain).get(), matrix.width, 1);
  const auto add_nothing = [&] { ensemble.add_leaf(0); };
  const auto add_line = [&] {
    ensemble.add_split({.column = column_, .threshold = learn::trees::any_value}, add_nothing,
                       [&] { add_steps(ensemble, column_, track_, line, 0, steps); });
  };
  ensemble.begin_tree();
  if (gate_) {
    double zeros = 0;
    for (size_t row = 0; row < data.size(); ++row) zeros += 1 - matrix.row(row)[gate_->column];
    const learn::trees::Question is_one = {
        .column = gate_->column,
        .threshold = 0.5F,
        .share_below = learn::trees::to_share(zeros, static_cast<double>(data.size()))};
    gate_->open_at_one ? ensemble.add_split(is_one, add_nothing, add_line)
                       : ensemble.add_split(is_one, add_line, add_nothing);
  } else {
    add_line();
  }
  return learn::trees::make_classifier(std::move(ensemble));
}

}  // namespace varfed::evaluate
