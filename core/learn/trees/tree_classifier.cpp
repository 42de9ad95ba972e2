#include "learn/trees/tree_classifier.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

#include "base/error.hpp"
#include "learn/classifier.hpp"
#include "learn/trees/ensemble.hpp"
#include "learn/trees/sliced_trees.hpp"

namespace varfed::learn::trees {
namespace {

/// What the path so far asks of one column.
struct Condition {
  uint32_t column = 0;
  uint8_t from = 0;  ///< the values allowed, as shares of the column's distribution
  uint8_t to = share_unit;
  bool allows_missing = true;
  bool row_meets = true;
};

/// What the path asks of one group, and how a drawn row and the real one fare.
struct Player {
  uint32_t group;
  double chance;
  bool row_meets;
};

class Explainer {
 public:
  Explainer(const Ensemble& ensemble, std::span<const float> row, const features::Schema& schema)
      : ensemble_(ensemble),
        row_(row),
        group_of_(dataset::group_of_columns(schema)),
        result_{.in_log_odds = ensemble.link == Link::logistic,
                .baseline = ensemble.bias * ensemble.unit(),
                .by_group = std::vector<double>(schema.groups.size())} {}

  Explanation run() {
    for (const uint32_t root : ensemble_.roots) visit(&ensemble_.nodes[root]);
    return std::move(result_);
  }

 private:
  void visit(const Node* node) {
    if (node->is_leaf()) {
      credit(node->value * ensemble_.unit());
      return;
    }
    const Question& question = ensemble_.questions[node->question];
    const auto place = static_cast<size_t>(
        std::ranges::find(path_, question.column, &Condition::column) - path_.begin());
    const bool is_new = place == path_.size();
    if (is_new) path_.push_back({.column = question.column});
    const Condition before = path_[place];
    for (const bool right : {false, true}) {
      Condition& condition = path_[place];
      if (right) {
        condition.from = std::max(condition.from, question.share_below);
      } else {
        condition.to = std::min(condition.to, question.share_below);
      }
      condition.allows_missing &= question.missing_right == right;
      condition.row_meets &= question.goes_right(row_[question.column]) == right;
      visit(node + (right ? node->value : 1));
      path_[place] = before;
    }
    if (is_new) path_.pop_back();
  }

  void find_players() {
    players_.clear();
    for (const Condition& condition : path_) {
      const double missing = ensemble_.share_missing[condition.column] / double{share_unit};
      const double within = std::max(condition.to - condition.from, 0) / double{share_unit};
      const double chance = (1 - missing) * within + (condition.allows_missing ? missing : 0);
      const uint32_t group = group_of_[condition.column];
      const auto player = std::ranges::find(players_, group, &Player::group);
      if (player == players_.end()) {
        players_.push_back({group, chance, condition.row_meets});
      } else {
        player->chance *= chance;
        player->row_meets &= condition.row_meets;
      }
    }
  }

  /// One leaf is a game of its own, worth its value times each player's factor: `chance` if the
  /// player is out, and 1 or 0 if it is in.
  void credit(double value) {
    find_players();
    const size_t count = players_.size();
    // The coefficient of t^k in the product of (chance + row_meets × t) adds up all sets of k.
    std::array<double, most_depth + 1> product;
    product[0] = 1;
    for (size_t used = 0; used < count; ++used) {
      const Player& player = players_[used];
      product[used + 1] = 0;
      for (size_t k = used + 1; k > 0; --k) {
        product[k] = product[k] * player.chance + (player.row_meets ? product[k - 1] : 0);
      }
      product[0] *= player.chance;
    }
    result_.baseline += value * product[0];

    std::array<double, most_depth> weights;
    shapley_weights(std::span(weights).first(count));
    for (const Player& player : players_) {
      double gain = 0;
      double without = 0;  // a coefficient of the product with this player's factor divided out
      for (size_t k = count; k-- > 0;) {
        without = product[k + 1] - player.chance * without;
        gain += weights[k] * (player.row_meets ? without * (1 - player.chance) : -product[k]);
      }
      result_.by_group[player.group] += value * gain;
    }
  }

  const Ensemble& ensemble_;
  std::span<const float> row_;
  std::vector<uint32_t> group_of_;
  std::vector<Condition> path_;
  std::vector<Player> players_;
  Explanation result_;
};

/// TreeSHAP (Lundberg et al. 2020), with feature groups as the players.
///
/// A set of groups is worth the expected output when its columns have the row's values and every
/// other column is drawn, independently, from its own distribution. That needs one rounded share
/// for each threshold, where the usual form needs the number of training rows in every node.
Explanation shapley_values(const Ensemble& ensemble, std::span<const float> row,
                           const features::Schema& schema) {
  return Explainer(ensemble, row, schema).run();
}

class TreeClassifier final : public Classifier {
 public:
  explicit TreeClassifier(Ensemble ensemble) : ensemble_(std::move(ensemble)) {}

  std::string_view kind() const override { return "trees"; }

  void predict(dataset::MatrixView rows, std::span<float> scores) const override {
    std::array<int32_t, 2048> totals;
    for (size_t first = 0; first < rows.rows; first += totals.size()) {
      const size_t count = std::min(totals.size(), rows.rows - first);
      add_up({rows.row(first).data(), count, rows.width}, std::span(totals).first(count));
      for (size_t row = 0; row < count; ++row) scores[first + row] = ensemble_.score(totals[row]);
    }
  }

  void save(ByteWriter& out) const override { write_ensemble(ensemble_, out); }

  Explanation explain(std::span<const float> row, const features::Schema& schema) const override {
    return shapley_values(ensemble_, row, schema);
  }

  const Ensemble& ensemble() const { return ensemble_; }

  void add_up(dataset::MatrixView rows, std::span<int32_t> totals) const {
    // A block costs about as much as walking this many rows.
    constexpr size_t least_block = 8;
    if (rows.rows < least_block) {
      for (size_t row = 0; row < rows.rows; ++row) {
        totals[row] = sliced().total_for(ensemble_, rows.row(row).data());
      }
      return;
    }
    // Narrow vectors keep the answers in the nearest cache, so they suit few rows.
    const auto fits = [&](size_t size) { return rows.rows <= 4 * size; };
    const auto size = std::find_if(vector_sizes_.begin(), vector_sizes_.end() - 1, fits);
    sliced().totals(ensemble_, rows, totals, *size);
  }

 private:
  /// Laid out on first use, since one input needs few of the bundled submodels.
  const SlicedTrees& sliced() const {
    std::call_once(slicing_, [this] { sliced_.emplace(ensemble_); });
    return *sliced_;
  }

  Ensemble ensemble_;
  mutable std::once_flag slicing_;
  mutable std::optional<SlicedTrees> sliced_;
  std::vector<size_t> vector_sizes_ = vector_sizes();
};

}  // namespace

std::unique_ptr<Classifier> make_classifier(Ensemble ensemble) {
  ensemble.merge_questions();
  return std::make_unique<TreeClassifier>(std::move(ensemble));
}

std::unique_ptr<Classifier> load_trees(ByteReader& in, size_t width) {
  return std::make_unique<TreeClassifier>(read_ensemble(in, width));
}

Ensemble starting_trees(const Classifier* start, size_t width, size_t more) {
  if (start == nullptr) return {.share_missing = std::vector<uint8_t>(width)};
  const auto* trees = dynamic_cast<const TreeClassifier*>(start);
  if (trees == nullptr || trees->ensemble().link != Link::logistic) {
    throw Error("boosted trees can only go on from a model that is boosted trees too");
  }
  const Ensemble& ensemble = trees->ensemble();
  if (ensemble.share_missing.size() != width) {
    throw Error("the model to go on from reads {} columns, and the data has {}",
                ensemble.share_missing.size(), width);
  }
  if (ensemble.roots.size() + more > most_trees) {
    throw Error("the model to go on from has {} trees; {} more would pass the limit of {}",
                ensemble.roots.size(), more, most_trees);
  }
  return ensemble;
}

std::vector<int32_t> totals_for(const Ensemble& ensemble, dataset::MatrixView rows) {
  std::vector<int32_t> totals(rows.rows);
  TreeClassifier(ensemble).add_up(rows, totals);
  return totals;
}

}  // namespace varfed::learn::trees
