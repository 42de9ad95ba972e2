#include "learn/trees/grower.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace varfed::learn::trees {
namespace {

/// Under this many values, waking other threads costs more than it saves.
constexpr size_t least_parallel_values = 500'000;

size_t columns_drawn(const GrowthRules& rules, size_t available) {
  const auto all = static_cast<double>(available);
  const double wanted = rules.column_share > 0 ? rules.column_share * all : std::sqrt(all);
  return std::min(static_cast<size_t>(std::ceil(wanted)), available);
}

/// Moves the rows that pass to the front, keeping their order, and returns how many did.
template <class Test>
uint32_t move_to_front(std::span<uint32_t> rows, uint32_t* spare, const Test& passes) {
  size_t front = 0;
  for (size_t index = 0; index < rows.size(); ++index) {
    const uint32_t row = rows[index];
    rows[front] = row;
    spare[index - front] = row;
    front += passes(row);
  }
  std::copy_n(spare, rows.size() - front, rows.data() + front);
  return static_cast<uint32_t>(front);
}

}  // namespace

Grower::Grower(const BinnedData& data, const Histograms& histograms, const GrowthRules& rules,
               ParallelFor parallel)
    : data_(data),
      rules_(rules),
      parallel_(data.bins.size() < least_parallel_values ? run_in_order : std::move(parallel)),
      histograms_(histograms),
      rows_(data.rows),
      spare_rows_(data.rows) {
  for (uint32_t column = 0; column < data.columns.size(); ++column) {
    if (!data.columns[column].edges.empty()) varying_columns_.push_back(column);
  }
}

Grower::Cost Grower::cost(const GrowthRules& rules, size_t width, size_t bins) {
  const size_t each = 2 + 2 * columns_drawn(rules, width) * bins;
  const size_t in_a_sum = std::max<size_t>(longest_sum / each, 1);
  Cost cost;
  size_t nodes = 1;
  for (int32_t level = 0; level < rules.depth; ++level) {
    cost.sums += (nodes + in_a_sum - 1) / in_a_sum;
    cost.values += uint64_t{each} * (rules.columns_each_node ? nodes : (nodes + 1) / 2);
    nodes = std::min(2 * nodes, widest_level);
  }
  return cost;
}

void Grower::begin(uint64_t seed, std::span<const Packed> gradients) {
  random_ = Random(seed);
  gradients_ = gradients;
  if (!rules_.columns_each_node) tree_layout_ = draw_columns();
  const auto all = static_cast<uint32_t>(data_.rows);
  std::iota(rows_.begin(), rows_.end(), 0);
  const uint32_t used = move_to_front(rows_, spare_rows_.data(),
                                      [gradients](uint32_t row) { return gradients[row] != 0; });
  branches_.assign(1, {.rows = {{{0, used}, {used, all - used}}}});
  requests_.assign(1, {});
  in_level_ = 0;
  levels_left_ = rules_.depth;
  plan_sum();
}

Layout Grower::draw_columns() {
  // Selection sampling (Knuth's algorithm S), which keeps the columns in order.
  Layout layout;
  size_t wanted = columns_drawn(rules_, varying_columns_.size());
  size_t left = varying_columns_.size();
  layout.entries.reserve(wanted);
  for (const uint32_t column : varying_columns_) {
    if (random_.uniform() * static_cast<double>(left--) >= static_cast<double>(wanted)) continue;
    layout.add(column, data_.columns[column].edges.size());
    --wanted;
  }
  return layout;
}

const Layout& Grower::layout_of(const Request& request) const {
  return rules_.columns_each_node ? request.own_layout : tree_layout_;
}

void Grower::plan_sum() {
  if (in_level_ == 0) {
    in_level_ = levels_left_-- == 0 ? 0 : std::min(requests_.size(), widest_level);
    requests_.resize(in_level_);
  }
  threshold_seed_ = random_.next();
  length_ = 0;
  for (asked_ = 0; asked_ < in_level_; ++asked_) {
    Request& request = requests_[asked_];
    if (rules_.columns_each_node) request.own_layout = draw_columns();
    if (asked_ > 0 && length_ + layout_of(request).length > longest_sum) break;
    request.offset = length_;
    length_ += layout_of(request).length;
  }
}

void Grower::contribute(std::span<int64_t> vector) {
  const size_t parts = histograms_.parts();
  parallel_(asked_ * parts, [&](size_t task) {
    const Request& request = requests_[task / parts];
    histograms_.add(task % parts, rows_in(branches_[request.branch].rows[0]), gradients_.data(),
                    layout_of(request), vector.subspan(request.offset));
  });
}

void Grower::absorb(const Sum& sum) {
  survivors_steady_ = survivors_.value_or(sum.survivors) == sum.survivors;
  survivors_ = sum.survivors;
  in_level_ -= asked_;
  std::vector<Request> answered = std::exchange(requests_, {});
  std::move(answered.begin() + asked_, answered.end(), std::back_inserter(requests_));
  answered.resize(asked_);
  const auto histogram_of = [&](const Request& request) {
    return sum.values.subspan(request.offset, layout_of(request).length);
  };
  for (Request& request : answered) {
    if (request.sibling == 0 || request.parent_survivors == sum.survivors) continue;
    requests_.push_back({.branch = std::exchange(request.sibling, 0)});
  }

  parallel_(answered.size(), [&](size_t index) {
    Request& request = answered[index];
    const std::span<const int64_t> histogram = histogram_of(request);
    examine(request.branch, histogram, layout_of(request));
    if (request.sibling == 0) return;
    std::ranges::transform(request.parent, histogram, request.parent.begin(), std::minus());
    examine(request.sibling, request.parent, tree_layout_);
  });

  // Left before right, whichever was asked for, so that a lone site numbers nodes as a study does.
  std::vector<uint32_t> examined;
  for (const Request& request : answered) {
    if (request.sibling != 0) examined.push_back(std::min(request.branch, request.sibling));
    examined.push_back(std::max(request.branch, request.sibling));
  }
  for (const uint32_t branch : examined) add_children(branch);
  parallel_(examined.size(), [&](size_t index) { partition(branches_[examined[index]]); });

  if (levels_left_ > 0) {
    for (Request& request : answered) {
      const bool has_sibling = request.sibling != 0;
      const bool sibling_first = has_sibling && request.sibling < request.branch;
      const auto siblings = [&] { return std::move(request.parent); };
      if (sibling_first) follow_up(request.sibling, siblings);
      follow_up(request.branch, [own = histogram_of(request)] {
        return std::vector<int64_t>(own.begin(), own.end());
      });
      if (has_sibling && !sibling_first) follow_up(request.sibling, siblings);
    }
  }
  plan_sum();
}

bool Grower::can_split(Totals totals) const {
  const bool one_label = totals.gradient == 0 || totals.gradient == -totals.hessian;
  return totals.hessian >= 2 * rules_.split.least_hessian && !(rules_.split.l2 == 0 && one_label);
}

void Grower::examine(uint32_t branch, std::span<const int64_t> histogram, const Layout& layout) {
  branches_[branch].totals = totals_at(histogram, 0);
  branches_[branch].split =
      best_split(histogram, layout, rules_.split, mix(threshold_seed_, branch));
}

void Grower::add_children(uint32_t branch) {
  const std::optional<Split> split = branches_[branch].split;
  if (!split) return;
  branches_[branch].left = static_cast<uint32_t>(branches_.size());
  branches_.push_back({.totals = split->left});
  branches_.push_back({.totals = split->right});
}

void Grower::partition(const Branch& branch) {
  if (!branch.split) return;
  const uint8_t* bins = data_.column(branch.split->column);
  // Taking 1 from every bin wraps the missing values' round to the top.
  const uint8_t shift = branch.split->missing_right ? 1 : 0;
  const uint32_t limit = branch.split->first_right - shift;
  const auto goes_left = [=](uint32_t row) {
    return static_cast<uint8_t>(bins[row] - shift) < limit;
  };
  for (size_t kind = 0; kind < branch.rows.size(); ++kind) {
    const auto [first, size] = branch.rows[kind];
    const uint32_t left =
        move_to_front({rows_.data() + first, size}, spare_rows_.data() + first, goes_left);
    branches_[branch.left].rows[kind] = {first, left};
    branches_[branch.left + 1].rows[kind] = {first + left, size - left};
  }
}

template <class Histogram>
void Grower::follow_up(uint32_t branch, const Histogram& histogram) {
  const Branch& parent = branches_[branch];
  if (!parent.split) {
    // Other columns may do better.
    if (rules_.columns_each_node && can_split(parent.totals))
      requests_.push_back({.branch = branch});
    return;
  }
  const Branch& left = branches_[parent.left];
  const Branch& right = branches_[parent.left + 1];
  if (rules_.columns_each_node || !survivors_steady_) {
    if (can_split(left.totals)) requests_.push_back({.branch = parent.left});
    if (can_split(right.totals)) requests_.push_back({.branch = parent.left + 1});
    return;
  }
  if (!can_split(left.totals) && !can_split(right.totals)) return;
  // Either child gives the same tree. Sites can only agree on which is less work by the hessians.
  const bool ask_left = rules_.alone ? left.rows[0].size < right.rows[0].size
                                     : left.totals.hessian < right.totals.hessian;
  requests_.push_back({.branch = parent.left + (ask_left ? 0 : 1),
                       .sibling = parent.left + (ask_left ? 1 : 0),
                       .parent = histogram(),
                       .parent_survivors = *survivors_});
}

void Grower::add_to(Ensemble& ensemble, std::span<const int32_t> values) const {
  const auto add = [&](const auto& self, uint32_t index) -> void {
    const Branch& branch = branches_[index];
    if (!branch.split) {
      ensemble.add_leaf(values[index]);
      return;
    }
    const Split& split = *branch.split;
    ensemble.add_split(
        data_.columns[split.column].question(split.column, split.first_right, split.missing_right),
        [&] { self(self, branch.left); }, [&] { self(self, branch.left + 1); });
  };
  ensemble.begin_tree();
  add(add, 0);
}

}  // namespace varfed::learn::trees
