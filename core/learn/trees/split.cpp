#include "learn/trees/split.hpp"

#include <array>

#include "base/processors.hpp"
#include "base/random.hpp"

namespace varfed::learn::trees {
namespace {

/// A split's score as a fraction, so that most candidates lose without a division.
struct Score {
  double numerator;
  double denominator;

  bool beats(double best) const { return numerator > best * denominator; }
};

Score score_of(double left_gradient, double left_weight, double right_gradient,
               double right_weight) {
  return {
      left_gradient * left_gradient * right_weight + right_gradient * right_gradient * left_weight,
      left_weight * right_weight};
}

/// For each bin of a column, the totals of those before it.
struct TotalsBelow {
  std::array<double, most_bins> gradients;
  std::array<double, most_bins> hessians;
};

class Search {
 public:
  Search(std::span<const int64_t> histogram, const SplitRules& rules)
      : histogram_(histogram), rules_(rules), node_(totals_at(histogram, 0)) {
    const auto gradient = static_cast<double>(node_.gradient);
    // The margin keeps rounding from passing for a gain.
    best_score_ =
        gradient * gradient / (static_cast<double>(node_.hessian) + rules.l2) * (1 + 1e-9);
  }

  void try_every_threshold(const Layout::Entry& entry) {
    TotalsBelow below;
    Totals present;
    for (uint32_t index = 0; index < entry.bins; ++index) {
      below.gradients[index] = static_cast<double>(present.gradient);
      below.hessians[index] = static_cast<double>(present.hessian);
      present = present + bin(entry, index + 1);
    }
    const Totals missing = node_ - present;
    if (may_win(below, entry.bins, missing)) {
      scan(entry, missing, missing.hessian == 0 ? Missing::unseen : Missing::left);
    }
    if (missing.hessian != 0 && may_win(below, entry.bins, {})) scan(entry, {}, Missing::right);
  }

  void try_random_threshold(const Layout::Entry& entry, Random& random) {
    uint32_t low = 1;
    uint32_t high = entry.bins;
    while (low < high && bin(entry, low).hessian == 0) ++low;
    while (low < high && bin(entry, high).hessian == 0) --high;
    // With one bin occupied, only missing values are left to set apart.
    const uint32_t first_right =
        low == high ? 1 : low + 1 + static_cast<uint32_t>(random.below(high - low));
    Totals left;
    for (uint32_t index = 1; index < first_right; ++index) left = left + bin(entry, index);
    const Totals missing = missing_in(entry);
    consider(entry, first_right, left + missing,
             missing.hessian == 0 ? Missing::unseen : Missing::left);
    if (missing.hessian != 0) consider(entry, first_right, left, Missing::right);
  }

  const std::optional<Split>& best() const { return best_; }

 private:
  enum class Missing { left, right, unseen };

  Totals bin(const Layout::Entry& entry, uint32_t index) const {
    return totals_at(histogram_, entry.offset + 2 * (index - 1));
  }

  Totals missing_in(const Layout::Entry& entry) const {
    Totals missing = node_;
    for (uint32_t index = 1; index <= entry.bins; ++index) missing = missing - bin(entry, index);
    return missing;
  }

  /// Rules out most columns in a loop without branches, which compiles to SIMD. Totals are whole
  /// numbers that a double holds exactly, so its scores are those of `consider`.
  FOR_EACH_PROCESSOR bool may_win(const TotalsBelow& below, size_t bins, Totals also_left) const {
    const Totals rest = node_ - also_left;
    const auto least = static_cast<double>(rules_.least_hessian);
    int64_t wins = 0;
    for (size_t index = 0; index < bins; ++index) {
      const double left = static_cast<double>(also_left.hessian) + below.hessians[index];
      const double right = static_cast<double>(rest.hessian) - below.hessians[index];
      const Score score = score_of(
          static_cast<double>(also_left.gradient) + below.gradients[index], left + rules_.l2,
          static_cast<double>(rest.gradient) - below.gradients[index], right + rules_.l2);
      const int64_t allowed = std::min(left, right) >= least ? 1 : 0;
      wins += score.beats(best_score_) ? allowed : 0;
    }
    return wins > 0;
  }

  void scan(const Layout::Entry& entry, Totals left, Missing missing) {
    const int64_t most_hessian = node_.hessian - rules_.least_hessian;
    for (uint32_t index = 1; index <= entry.bins && left.hessian <= most_hessian; ++index) {
      consider(entry, index, left, missing);
      left = left + bin(entry, index);
    }
  }

  [[gnu::always_inline]] void consider(const Layout::Entry& entry, uint32_t first_right,
                                       Totals left, Missing missing) {
    const Totals right = node_ - left;
    const Score score = score_of(
        static_cast<double>(left.gradient), static_cast<double>(left.hessian) + rules_.l2,
        static_cast<double>(right.gradient), static_cast<double>(right.hessian) + rules_.l2);
    if (!score.beats(best_score_)) [[likely]]
      return;
    if (std::min(left.hessian, right.hessian) < rules_.least_hessian) return;
    best_score_ = score.numerator / score.denominator * (1 + 1e-12);  // of equals, the first stays
    // A missing value that training never met follows the majority.
    const bool missing_right =
        missing == Missing::unseen ? right.hessian > left.hessian : missing == Missing::right;
    best_ = Split{entry.column, first_right, missing_right, left, right};
  }

  std::span<const int64_t> histogram_;
  SplitRules rules_;
  Totals node_;
  double best_score_;
  std::optional<Split> best_;
};

}  // namespace

std::optional<Split> best_split(std::span<const int64_t> histogram, const Layout& layout,
                                const SplitRules& rules, uint64_t seed) {
  if (totals_at(histogram, 0).hessian < 2 * rules.least_hessian) return std::nullopt;
  Search search(histogram, rules);
  Random random(seed);
  for (const Layout::Entry& entry : layout.entries) {
    if (rules.random_thresholds) {
      search.try_random_threshold(entry, random);
    } else {
      search.try_every_threshold(entry);
    }
  }
  return search.best();
}

}  // namespace varfed::learn::trees
