#include "learn/trees/noised_trees.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "base/random.hpp"
#include "learn/trees/binning.hpp"
#include "learn/trees/tree_classifier.hpp"

namespace varfed::learn::trees {
namespace {

/// Bins that owe nothing to the rows, and a way to draw splits on them that noised counts steer.
class PublicBins {
 public:
  explicit PublicBins(const dataset::Dataset& data);

  const BinnedData& data() const { return data_; }
  /// The number of bins of all columns, those of missing values included.
  size_t cells() const { return first_cell_.back(); }
  size_t cell_of(size_t row, size_t column) const {
    return first_cell_[column] + data_.column(column)[row];
  }

  /// Takes a noised count for each cell. From then on, splits that part the rows evenly are drawn
  /// more often.
  void learn(std::span<const int64_t> counts, double deviation);

  struct Cut {
    uint32_t column = 0;
    uint32_t first_right = 0;  ///< a bin; missing values go left
  };
  Cut draw(Random& random) const;

 private:
  BinnedData data_;
  std::vector<size_t> group_sizes_;
  std::vector<size_t> first_cell_ = {0};
  std::vector<Cut> cuts_;
  std::vector<double> cumulative_weights_;
};

constexpr size_t bins_in_range = 32;

ColumnBins with_edges(std::vector<float> edges) {
  const size_t count = edges.size();
  return {.edges = std::move(edges), .share_below = std::vector<uint8_t>(count)};
}

/// For a column without a public range: two bins for each doubling, from -1,536 to 1.6 billion.
ColumnBins doubling_bins() {
  std::vector<float> edges = {any_value};
  for (int power = 10; power >= -4; --power)
    edges.insert(edges.end(), {std::ldexp(-1.5F, power), std::ldexp(-1.0F, power)});
  for (int power = -8; power <= 30; ++power)
    edges.insert(edges.end(), {std::ldexp(1.0F, power), std::ldexp(1.5F, power)});
  return with_edges(std::move(edges));
}

/// `count` bins of equal width over a column's public range.
ColumnBins even_bins(const features::Column& column, size_t count) {
  const double range = double{column.high} - column.low;
  if (!(range > 0 && std::isfinite(range))) return doubling_bins();
  std::vector<float> edges(count, any_value);
  for (size_t edge = 1; edge < count; ++edge)
    edges[edge] = static_cast<float>(column.low + range * edge / count);
  return with_edges(std::move(edges));
}

size_t bin_of(const ColumnBins& bins, float value) {
  if (std::isnan(value)) return 0;
  return static_cast<size_t>(std::ranges::upper_bound(bins.edges, value) - bins.edges.begin());
}

PublicBins::PublicBins(const dataset::Dataset& data) : data_{.rows = data.size()} {
  const dataset::MatrixView matrix = data.matrix();
  data_.bins.reserve(data.values.size());
  for (const features::FeatureGroup& group : data.schema.groups) {
    for (const features::Column& column : group.columns) {
      const size_t index = data_.columns.size();
      const ColumnBins& bins = data_.columns.emplace_back(even_bins(column, bins_in_range));
      for (size_t row = 0; row < matrix.rows; ++row)
        data_.bins.push_back(static_cast<uint8_t>(bin_of(bins, matrix.row(row)[index])));
      group_sizes_.push_back(group.columns.size());
      first_cell_.push_back(first_cell_.back() + bins.edges.size() + 1);
    }
  }
}

void PublicBins::learn(std::span<const int64_t> counts, double deviation) {
  for (uint32_t column = 0; column < data_.columns.size(); ++column) {
    ColumnBins& bins = data_.columns[column];
    std::vector<double> up_to;  // the count in each bin and those below, where it stands out
    for (size_t cell = first_cell_[column]; cell < first_cell_[column + 1]; ++cell) {
      const auto count = static_cast<double>(counts[cell]);
      up_to.push_back((up_to.empty() ? 0 : up_to.back()) + (count > 2 * deviation ? count : 0));
    }
    const double total = std::max(up_to.back(), 1.0);
    bins.share_missing = to_share(up_to[0], total);

    // The noise hides rare values, so every column and every edge keeps some chance.
    std::vector<double> weights;
    double evenest = 0;
    for (uint32_t edge = 0; edge < bins.edges.size(); ++edge) {
      bins.share_below[edge] = to_share(up_to[edge] - up_to[0], total - up_to[0]);
      const double evenness = 2 * std::sqrt(up_to[edge] * (total - up_to[edge])) / total;
      evenest = std::max(evenest, evenness);
      weights.push_back(evenness + 1 / static_cast<double>(bins.edges.size()));
      cuts_.push_back({column, edge + 1});
    }
    // The columns of a large group tend to repeat one another.
    const double column_weight =
        (evenest + 0.1) / std::sqrt(static_cast<double>(group_sizes_[column]));
    const double all = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights) {
      const double before = cumulative_weights_.empty() ? 0 : cumulative_weights_.back();
      cumulative_weights_.push_back(before + column_weight * weight / all);
    }
  }
}

PublicBins::Cut PublicBins::draw(Random& random) const {
  const double point = random.uniform() * cumulative_weights_.back();
  return cuts_[std::ranges::lower_bound(cumulative_weights_, point) - cumulative_weights_.begin()];
}

/// The longest that one patient's part of a vector may be.
constexpr double sensitivity = static_cast<double>(largest_entry) / most_rows;
/// The first sum's share of the budget. It counts each column's values.
constexpr double counting_share = 0.03;
/// Hessians only set the size of a step, so they are sent smaller and bear more noise.
constexpr double hessian_weight = 0.4;
constexpr double largest_hessian = 0.25;

/// Gathers one patient's part of a vector, and adds it on, shortened to `sensitivity` if it is
/// longer. The privacy guarantee rests on this alone.
class Clipper {
 public:
  explicit Clipper(std::span<int64_t> vector) : vector_(vector), part_(vector.size()) {}

  void add(size_t place, double value) {
    if (part_[place] == 0) places_.push_back(place);
    part_[place] += value;
  }

  void end_patient() {
    values_.clear();
    double squares = 0;
    for (const size_t place : places_) {
      values_.push_back(std::exchange(part_[place], 0));
      squares += values_.back() * values_.back();
    }
    // The margin covers rounding in the length. Truncating then only shortens the part.
    const double factor =
        std::min(sensitivity / std::max(std::sqrt(squares), 1.0), 1.0) * (1 - 1e-9);
    for (size_t index = 0; index < places_.size(); ++index) {
      vector_[places_[index]] += static_cast<int64_t>(values_[index] * factor);
    }
    places_.clear();
  }

 private:
  std::span<int64_t> vector_;
  std::vector<double> part_;
  std::vector<size_t> places_;
  std::vector<double> values_;
};

/// A noised gradient and hessian, in the units of one row.
struct Measured {
  double gradient;
  double hessian;

  Measured(std::span<const int64_t> values, size_t leaf, double scale)
      : gradient(static_cast<double>(values[2 * leaf]) / scale),
        hessian(static_cast<double>(values[2 * leaf + 1]) / (scale * hessian_weight)) {}
};

/// A value for each of many narrow bins of one column. On protein length, that is nearly one for
/// each gene. Its bins are the same in every sum, so their noise averages out.
class Table {
 public:
  Table(const dataset::Dataset& data, uint32_t column, const features::Column& range)
      : column_(column),
        bins_(even_bins(range, 4096)),
        values_(bins_.edges.size() + 1),
        sums_(values_.size()) {
    const dataset::MatrixView matrix = data.matrix();
    for (size_t row = 0; row < matrix.rows; ++row)
      leaves_.push_back(static_cast<uint32_t>(bin_of(bins_, matrix.row(row)[column])));
  }

  size_t size() const { return values_.size(); }
  size_t leaf_of(size_t row) const { return leaves_[row]; }
  int32_t value_for(size_t row) const { return values_[leaves_[row]]; }

  /// One Newton step from the mean of the values tried so far, by the mean of what was measured.
  void refine(std::span<const int64_t> values, double scale, double deviation) {
    constexpr double damping = 2;
    ++rounds_;
    variance_ += deviation * deviation;
    const double l2 = rounds_ / 4 + damping * std::sqrt(variance_);
    for (size_t leaf = 0; leaf < size(); ++leaf) {
      const Measured measured(values, leaf, scale);
      Sums& sums = sums_[leaf];
      sums.gradient += measured.gradient;
      sums.hessian += measured.hessian;
      sums.value += values_[leaf] / double{leaf_unit};
      const double hessian = std::max(sums.hessian, 0.0);
      values_[leaf] = to_leaf((hessian * sums.value / rounds_ - sums.gradient) / (hessian + l2));
    }
  }

  void add_to(Ensemble& ensemble, const BinnedData& coarse) const {
    if (rounds_ == 0) return;
    ColumnBins bins = bins_;
    const ColumnBins& known = coarse.columns[column_];
    for (size_t edge = 0; edge < bins.edges.size(); ++edge) {
      bins.share_below[edge] = known.share_below[bin_of(known, bins.edges[edge]) - 1];
    }
    add_steps(ensemble, bins, column_, values_);
  }

 private:
  struct Sums {
    double gradient = 0;
    double hessian = 0;
    double value = 0;
  };

  uint32_t column_;
  ColumnBins bins_;
  std::vector<uint32_t> leaves_;
  std::vector<int32_t> values_;
  std::vector<Sums> sums_;
  double rounds_ = 0;
  double variance_ = 0;
};

class NoisedTrees final : public Training {
 public:
  NoisedTrees(const NoisedSettings& settings, const dataset::Dataset& data,
              const TrainingContext& context)
      : settings_(settings),
        data_(data),
        patients_(dataset::privacy_units(data)),
        bins_(data),
        from_scratch_(context.start == nullptr),
        ensemble_(starting_trees(context.start, data.schema.width(), settings.trees + 1)),
        margins_(totals_for(ensemble_, data.matrix())),
        random_(mix(context.seed, ensemble_.roots.size())),
        rounds_((settings.trees + settings.trees_per_sum - 1) / settings.trees_per_sum) {
    uint32_t index = 0;
    for (const features::FeatureGroup& group : data.schema.groups) {
      for (const features::Column& column : group.columns) {
        if (column.name == settings.table_column && settings.table_share > 0)
          table_.emplace(data, index, column);
        ++index;
      }
    }
  }

  bool done() const override { return round_ > rounds_; }
  size_t planned_sums() const override { return 1 + rounds_; }

  uint64_t planned_values() const override {
    return bins_.cells() + 2 * (uint64_t{leaf_count()} * settings_.trees +
                                (table_ ? uint64_t{table_->size()} * rounds_ : 0));
  }

  SumShape next_sum() const override {
    return {.length = round_ == 0 ? bins_.cells()
                                  : 2 * (tree_leaves() + (table_is_due() ? table_->size() : 0)),
            .largest = largest_entry,
            .sensitivity = sensitivity,
            .budget_share = round_ == 0 ? counting_share : (1 - counting_share) / rounds_};
  }

  void contribute(std::span<int64_t> vector) override {
    Clipper clipper(vector);
    for (const std::vector<uint32_t>& rows : patients_) {
      for (const uint32_t row : rows) {
        if (round_ == 0) {
          add_counts(row, clipper);
        } else {
          add_gradients(row, clipper);
        }
      }
      clipper.end_patient();
    }
  }

  void absorb(const Sum& sum) override {
    if (round_ == 0) {
      bins_.learn(sum.values, sum.noise_deviation);
      if (from_scratch_) ensemble_.share_missing = bins_.data().shares_missing();
    } else {
      for (size_t tree = 0; tree < trees_.size(); ++tree) add_tree(tree, sum);
      if (table_is_due()) {
        table_->refine(sum.values.subspan(2 * tree_leaves()), table_scale_,
                       sum.noise_deviation / table_scale_);
      }
    }
    if (++round_ <= rounds_) plan_round();
  }

  std::unique_ptr<Classifier> classifier() const override {
    Ensemble ensemble = ensemble_;
    if (table_) table_->add_to(ensemble, bins_.data());
    return make_classifier(std::move(ensemble));
  }

 private:
  /// Each level asks one question of all its nodes.
  using Tree = std::vector<PublicBins::Cut>;

  size_t leaf_count() const { return size_t{1} << settings_.depth; }
  size_t tree_leaves() const { return trees_.size() * leaf_count(); }
  /// The table waits until the trees have learnt what is plain, such as the consequence.
  bool table_is_due() const { return table_ && round_ > rounds_ / 10; }

  size_t leaf_of(const Tree& tree, size_t row) const {
    size_t leaf = 0;
    for (const auto [column, first_right] : tree) {
      leaf = 2 * leaf + (bins_.data().column(column)[row] >= first_right ? 1 : 0);
    }
    return leaf;
  }

  void plan_round() {
    const int32_t left = settings_.trees - (round_ - 1) * settings_.trees_per_sum;
    trees_.assign(std::min(settings_.trees_per_sum, left), Tree(settings_.depth));
    for (Tree& tree : trees_) std::ranges::generate(tree, [this] { return bins_.draw(random_); });
    // Scales at which the longest part that a lone row can have is the sensitivity.
    constexpr double hessian = hessian_weight * largest_hessian;
    const double unit = sensitivity / std::sqrt(settings_.gradient_clip * settings_.gradient_clip +
                                                hessian * hessian);
    const double table_share = table_is_due() ? settings_.table_share : 0;
    tree_scale_ = unit * std::sqrt((1 - table_share) / static_cast<double>(trees_.size()));
    table_scale_ = unit * std::sqrt(table_share);
  }

  void add_counts(uint32_t row, Clipper& clipper) const {
    const size_t width = bins_.data().columns.size();
    const double weight = sensitivity / std::sqrt(static_cast<double>(width));
    for (size_t column = 0; column < width; ++column)
      clipper.add(bins_.cell_of(row, column), weight);
  }

  void add_gradients(uint32_t row, Clipper& clipper) const {
    const int32_t margin = margins_[row] + (table_ ? table_->value_for(row) : 0);
    const double chance = exact::sigmoid(margin / double{leaf_unit});
    const double gradient =
        std::clamp(chance - data_.labels[row], -settings_.gradient_clip, settings_.gradient_clip);
    const auto add = [&](size_t leaf, double scale) {
      clipper.add(2 * leaf, scale * gradient);
      clipper.add(2 * leaf + 1, scale * hessian_weight * chance * (1 - chance));
    };
    for (size_t tree = 0; tree < trees_.size(); ++tree)
      add(tree * leaf_count() + leaf_of(trees_[tree], row), tree_scale_);
    if (table_is_due()) add(tree_leaves() + table_->leaf_of(row), table_scale_);
  }

  void add_tree(size_t index, const Sum& sum) {
    const Tree& tree = trees_[index];
    // The floor under the noised hessian is public, and grows with the noise.
    const double l2 = 1 + settings_.damping * sum.noise_deviation / tree_scale_;
    // The trees of one sum all correct the same error, so together they must not overshoot it.
    const double rate =
        std::min(settings_.learning_rate, 1.25 / static_cast<double>(trees_.size()));
    std::vector<int32_t> values(leaf_count());
    for (size_t leaf = 0; leaf < values.size(); ++leaf) {
      const Measured measured(sum.values, index * leaf_count() + leaf, tree_scale_);
      values[leaf] = to_leaf(-rate * measured.gradient / (std::max(measured.hessian, 0.0) + l2));
    }
    for (size_t row = 0; row < margins_.size(); ++row) margins_[row] += values[leaf_of(tree, row)];

    const auto add = [&](const auto& self, size_t level, size_t path) -> void {
      if (level == tree.size()) return ensemble_.add_leaf(values[path]);
      const auto [column, first_right] = tree[level];
      ensemble_.add_split(
          bins_.data().columns[column].question(column, first_right, false),
          [&] { self(self, level + 1, 2 * path); }, [&] { self(self, level + 1, 2 * path + 1); });
    };
    ensemble_.begin_tree();
    add(add, 0, 0);
  }

  NoisedSettings settings_;
  const dataset::Dataset& data_;
  std::vector<std::vector<uint32_t>> patients_;
  PublicBins bins_;
  bool from_scratch_;
  Ensemble ensemble_;
  std::vector<int32_t> margins_;  ///< without the table
  std::optional<Table> table_;
  Random random_;
  int32_t rounds_;
  int32_t round_ = 0;  ///< 0 counts; the others grow trees
  std::vector<Tree> trees_;
  double tree_scale_ = 0;
  double table_scale_ = 0;
};

}  // namespace

NoisedSettings read_noised_settings(Settings& in) {
  return {.trees = in.integer("trees", 300, 1, most_trees / 2),
          .trees_per_sum = in.integer("trees_per_sum", 5, 1, 100),
          .depth = in.integer("depth", 4, 1, 8),
          .learning_rate = in.number("learning_rate", 0.2, 0.001, 1),
          .gradient_clip = in.number("gradient_clip", 0.3, 0.01, 1),
          .damping = in.number("damping", 6, 0, 1000),
          .table_column = in.word("table_column", "protein_length"),
          .table_share = in.number("table_share", 0.5, 0, 0.9)};
}

std::unique_ptr<Training> begin_noised_trees(const NoisedSettings& settings,
                                             const dataset::Dataset& data,
                                             const TrainingContext& context) {
  check_row_count(data);
  if (data.schema.width() == 0) throw Error("there are no columns to grow trees on");
  return std::make_unique<NoisedTrees>(settings, data, context);
}

}  // namespace varfed::learn::trees
