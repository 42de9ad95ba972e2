#include "learn/trees/shapley.hpp"

#include <algorithm>
#include <array>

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

}  // namespace

Explanation shapley_values(const Ensemble& ensemble, std::span<const float> row,
                           const features::Schema& schema) {
  return Explainer(ensemble, row, schema).run();
}

}  // namespace varfed::learn::trees
