#include "learn/trees/tree_training.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/exact_math.hpp"
#include "learn/trees/ensemble.hpp"
#include "learn/trees/grower.hpp"
#include "learn/trees/tree_classifier.hpp"

namespace varfed::learn::trees {
namespace {

/// An integer function of a row's label and its total so far, worked out once for log-odds from
/// -12 to 12 in steps of 1/128. Each row of each tree then costs a look-up, not an exponential.
class MarginTable {
 public:
  MarginTable() = default;

  template <class Function>
  explicit MarginTable(const Function& function) {
    for (int32_t total = -reach + step / 2; total < reach; total += step) {
      for (const uint8_t label : {0, 1})
        values_.push_back(function(label, total / double{leaf_unit}));
    }
  }

  int64_t at(uint8_t label, int32_t total) const {
    const auto place = static_cast<uint32_t>(std::clamp(total, -reach, reach - 1) + reach) / step;
    return values_[2 * place + label];
  }

  void look_up(std::span<const uint8_t> labels, std::span<const int32_t> totals,
               int64_t* out) const {
    for (size_t row = 0; row < labels.size(); ++row) out[row] = at(labels[row], totals[row]);
  }

 private:
  static constexpr int32_t reach = 12 * leaf_unit;
  static constexpr int32_t step = leaf_unit / 128;
  std::vector<int64_t> values_;
};

/// The most copies of a row in a bootstrap sample, and the most that AdaBoost lets one weigh.
constexpr double most_copies = 8;
constexpr double most_adaboost_weight = 64;

bool is_boosted(Method method) {
  return method == Method::gradient_boosting || method == Method::adaboost;
}

/// A hash's top 53 bits are under this with the given chance.
uint64_t chance_limit(double chance) { return static_cast<uint64_t>(chance * 0x1p53); }
bool drawn(uint64_t hash, uint64_t limit) { return hash >> 11 < limit; }

/// Poisson with mean 1: a bootstrap that needs no count of other sites' rows (Oza and Russell
/// 2001).
int64_t bootstrap_copies(uint64_t hash) {
  constexpr std::array<uint32_t, 8> cumulative = {24109, 48219, 60273, 64292,
                                                  65296, 65497, 65531, 65535};
  return std::ranges::count_if(cumulative, [hash](uint32_t limit) { return hash >> 48 >= limit; });
}

GrowthRules growth_rules(const TreeSettings& settings, double weight_unit, bool alone) {
  return {.depth = settings.depth,
          .split = {.l2 = settings.l2 * weight_unit,
                    .least_hessian = std::max<int64_t>(
                        std::llround(settings.least_leaf_weight * weight_unit), 1),
                    .random_thresholds = settings.random_thresholds},
          .column_share = settings.column_share,
          .columns_each_node =
              settings.method == Method::random_forest || settings.method == Method::extra_trees,
          .alone = alone};
}

class TreeTraining final : public Training {
 public:
  TreeTraining(const TreeSettings& settings, const dataset::Dataset& data,
               const TrainingContext& context)
      : settings_(settings),
        data_(data),
        seed_(context.seed),
        alone_(context.sums == SumKind::local),
        from_scratch_(context.start == nullptr),
        parallel_(context.parallel),
        binning_(data, settings.bins, context.parallel),
        ensemble_(starting_trees(context.start, data.schema.width(), settings.trees)),
        margins_(totals_for(ensemble_, data.matrix())),
        identities_(dataset::row_identities(data)) {
    if (!is_boosted(settings.method)) ensemble_.link = Link::average;
    const uint64_t limit = chance_limit(settings.patience > 0 ? settings.validation_share : 0);
    for (uint32_t row = 0; row < data.size() && limit > 0; ++row) {
      const uint64_t patient = data.info[row].patient;
      if (drawn(mix(~seed_, patient != 0 ? patient : identities_[row]), limit))
        held_out_.push_back(row);
    }
  }

  bool done() const override { return done_; }

  size_t planned_sums() const override {
    const Grower::Cost cost = tree_cost();
    const auto parts = [](size_t count, size_t each) { return (count + each - 1) / each; };
    // So many trees share a sum even at their widest levels.
    const auto fit = static_cast<size_t>(std::max<uint64_t>(Grower::longest_sum / cost.values, 1));
    return Binning::sums + parts(settings_.trees, settings_.trees_per_sum) *
                               parts(settings_.trees_per_sum, fit) * cost.sums;
  }

  uint64_t planned_values() const override {
    return binning_.planned_values() + settings_.trees * (tree_cost().values + loss_entries);
  }

  SumShape next_sum() const override {
    if (!binning_.done()) return binning_.next_sum();
    SumShape shape{.length = length_, .largest = largest_entry};
    if (loss_is_due_) shape.length += loss_entries;
    return shape;
  }

  void contribute(std::span<int64_t> vector) override {
    if (!binning_.done()) return binning_.contribute(vector);
    for (const auto& [grower, offset, length] : asked_)
      grower->contribute(vector.subspan(offset, length));
    if (!loss_is_due_) return;
    const std::span<int64_t> loss = vector.last(loss_entries);
    for (const uint32_t row : held_out_) {
      loss[0] += losses_.at(data_.labels[row], margins_[row]);
      loss[1] += std::llround(weights_[data_.labels[row]]);
    }
  }

  void absorb(const Sum& sum) override {
    if (!binning_.done()) {
      binning_.absorb(sum);
      if (binning_.done()) prepare();
      return;
    }
    if (std::exchange(loss_is_due_, false)) watch_loss(sum.values.last(loss_entries));
    if (done_) return;
    Sum own = sum;
    for (const auto& [grower, offset, length] : asked_) {
      own.values = sum.values.subspan(offset, length);
      grower->absorb(own);
    }
    plan_sum();
    in_mid_tree_ = !asked_.empty();
    if (in_mid_tree_) return;
    for (const Grower& grower : growers_) finish_tree(grower);
    const int32_t measured = std::exchange(grown_, grown_ + static_cast<int32_t>(growers_.size()));
    done_ = grown_ == settings_.trees;
    if (!done_) begin_together();
    // The last trees are never measured. They stay if those before them were still helping.
    if (done_ && settings_.patience > 0 && best_count_ < measured) keep_best_trees();
  }

  std::unique_ptr<Classifier> classifier() const override { return make_classifier(ensemble_); }
  bool changed_classifier() const override { return done_ || !in_mid_tree_; }

 private:
  /// The held-out rows' loss and weight, which ride on each tree's first sum.
  static constexpr size_t loss_entries = 2;

  /// One tree's part of the next sum.
  struct Asked {
    Grower* grower;
    size_t offset;
    size_t length;
  };

  Grower::Cost tree_cost() const {
    return Grower::cost(growth_rules(settings_, 1, alone_), data_.schema.width(), settings_.bins);
  }

  void prepare() {
    const BinnedData& binned = binning_.result();
    const auto benign = static_cast<double>(std::max<int64_t>(binned.label_counts[0], 1));
    const auto pathogenic = static_cast<double>(std::max<int64_t>(binned.label_counts[1], 1));
    weights_ = {1, settings_.pathogenic_weight};
    if (settings_.balanced) {
      weights_[0] *= (benign + pathogenic) / (2 * benign);
      weights_[1] *= (benign + pathogenic) / (2 * pathogenic);
    }
    if (from_scratch_) ensemble_.share_missing = binned.shares_missing();
    if (from_scratch_ && settings_.method == Method::gradient_boosting) {
      ensemble_.bias = to_leaf(exact::log(pathogenic * weights_[1] / (benign * weights_[0])));
      std::ranges::fill(margins_, ensemble_.bias);
    }

    // Integer units for a weight of 1, such that the heaviest row fits.
    double unit = largest_gradient / std::max(weights_[0], weights_[1]);
    if (settings_.method == Method::adaboost) unit /= most_adaboost_weight;
    if (settings_.method == Method::random_forest) unit /= most_copies;
    for (double& weight : weights_) weight *= unit;
    gradient_table_ = MarginTable(
        [this](uint8_t label, double margin) { return pack(row_totals(label, margin)); });
    if (settings_.patience > 0) {
      losses_ = MarginTable([this](uint8_t label, double margin) {
        return std::llround(-weights_[label] *
                            exact::log(exact::sigmoid(label != 0 ? margin : -margin)));
      });
    }
    histograms_ = std::make_unique<Histograms>(binned);
    for (int32_t count = 0; count < settings_.trees_per_sum; ++count) {
      growers_.emplace_back(binned, *histograms_, growth_rules(settings_, unit, alone_), parallel_);
      gradients_.emplace_back(data_.size());
    }
    l2_ = settings_.l2 * unit;
    begin_together();
  }

  Totals row_totals(uint8_t label, double margin) const {
    double weight = weights_[label];
    if (settings_.method == Method::gradient_boosting) {
      const double chance = exact::sigmoid(margin);
      return {std::llround(weight * (chance - label)),
              std::max<int64_t>(std::llround(weight * chance * (1 - chance)), 1)};
    }
    if (settings_.method == Method::adaboost) {
      weight *= std::min(exact::exp((label != 0 ? -margin : margin) / 2), most_adaboost_weight);
    }
    const int64_t rounded = std::max<int64_t>(std::llround(weight), 1);
    return {-rounded * label, rounded};
  }

  /// Trees that grow together start from the same totals, and differ in their rows and columns.
  void begin_together() {
    while (std::cmp_greater(growers_.size(), settings_.trees - grown_)) growers_.pop_back();
    for (size_t index = 0; index < growers_.size(); ++index) {
      // Trees that go on from others must not repeat their samples.
      const uint64_t seed = mix(seed_, ensemble_.roots.size() + index);
      sample_gradients(seed, gradients_[index].data());
      growers_[index].begin(seed, gradients_[index]);
    }
    loss_is_due_ = settings_.patience > 0;
    plan_sum();
  }

  void plan_sum() {
    asked_.clear();
    length_ = 0;
    for (Grower& grower : growers_) {
      const size_t length = grower.next_sum().length;
      if (grower.done() || (length_ > 0 && length_ + length > Grower::longest_sum)) continue;
      asked_.push_back({&grower, length_, length});
      length_ += length;
    }
  }

  void sample_gradients(uint64_t seed, Packed* gradients) const {
    const size_t rows = data_.size();
    gradient_table_.look_up(data_.labels, margins_, gradients);
    if (settings_.method == Method::random_forest) {
      for (size_t row = 0; row < rows; ++row)
        gradients[row] *= bootstrap_copies(mix(seed ^ identities_[row]));
    }
    if (settings_.row_share < 1) {
      const uint64_t limit = chance_limit(settings_.row_share);
      for (size_t row = 0; row < rows; ++row)
        gradients[row] *= drawn(mix(seed ^ identities_[row]), limit);
    }
    for (const uint32_t row : held_out_) gradients[row] = 0;
  }

  /// SAMME's vote for the tree just grown (Zhu et al. 2009), from its weighted error.
  static double adaboost_vote(const Grower& grower) {
    double wrong = 1;
    double right = 1;
    for (const Grower::Branch& branch : grower.branches()) {
      if (branch.split) continue;
      const auto pathogenic = static_cast<double>(-branch.totals.gradient);
      const double benign = static_cast<double>(branch.totals.hessian) - pathogenic;
      wrong += std::min(pathogenic, benign);
      right += std::max(pathogenic, benign);
    }
    return exact::log(right / wrong);
  }

  void finish_tree(const Grower& grower) {
    const std::vector<Grower::Branch>& branches = grower.branches();
    const double vote = settings_.method == Method::adaboost ? adaboost_vote(grower) : 0;
    std::vector<int32_t> values(branches.size());
    for (size_t index = 0; index < branches.size(); ++index) {
      const Grower::Branch& leaf = branches[index];
      if (leaf.split) continue;
      double step = static_cast<double>(-leaf.totals.gradient) /
                    (static_cast<double>(leaf.totals.hessian) + l2_);
      if (settings_.method == Method::adaboost) step = step > 0.5 ? vote : -vote;
      const int32_t value = to_leaf(settings_.learning_rate * step);
      values[index] = value;
      if (!is_boosted(settings_.method)) continue;
      for (const Grower::Range range : leaf.rows) {
        for (const uint32_t row : grower.rows_in(range)) margins_[row] += value;
      }
    }
    grower.add_to(ensemble_, values);
  }

  void watch_loss(std::span<const int64_t> entries) {
    // With nothing held out there is no reason to stop.
    const bool measured = entries[1] > 0;
    const double loss =
        measured ? static_cast<double>(entries[0]) / static_cast<double>(entries[1]) : best_loss_;
    if (!measured || loss < best_loss_) {
      best_loss_ = loss;
      best_count_ = grown_;
    }
    done_ = grown_ - best_count_ >= settings_.patience;
    if (done_) keep_best_trees();
  }

  void keep_best_trees() {
    ensemble_.keep_first_trees(ensemble_.roots.size() - (grown_ - best_count_));
  }

  TreeSettings settings_;
  const dataset::Dataset& data_;
  uint64_t seed_;
  bool alone_;
  bool from_scratch_;
  ParallelFor parallel_;

  Binning binning_;
  std::unique_ptr<Histograms> histograms_;
  std::vector<Grower> growers_;
  std::vector<Asked> asked_;
  size_t length_ = 0;
  Ensemble ensemble_;
  std::array<double, 2> weights_{};  ///< of a row of each label, in integer units
  double l2_ = 0;
  MarginTable gradient_table_;
  MarginTable losses_;
  int32_t grown_ = 0;
  int32_t best_count_ = 0;
  double best_loss_ = std::numeric_limits<double>::infinity();
  bool loss_is_due_ = false;
  bool in_mid_tree_ = false;
  bool done_ = false;

  std::vector<int32_t> margins_;
  std::vector<uint64_t> identities_;
  std::vector<std::vector<Packed>> gradients_;  ///< for each grower
  std::vector<uint32_t> held_out_;
};

}  // namespace

std::unique_ptr<Training> begin_trees(const TreeSettings& settings, const dataset::Dataset& data,
                                      const TrainingContext& context) {
  return std::make_unique<TreeTraining>(settings, data, context);
}

}  // namespace varfed::learn::trees
