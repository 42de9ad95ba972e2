#include "learn/trees/split.hpp"

#include "base/random.hpp"

namespace varfed::trees {
namespace {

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
    const Totals missing = missing_in(entry);
    scan(entry, missing, missing.hessian == 0 ? Missing::unseen : Missing::left);
    if (missing.hessian != 0) scan(entry, {}, Missing::right);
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
    const auto left_gradient = static_cast<double>(left.gradient);
    const auto right_gradient = static_cast<double>(right.gradient);
    const double left_weight = static_cast<double>(left.hessian) + rules_.l2;
    const double right_weight = static_cast<double>(right.hessian) + rules_.l2;
    // The score is numerator / denominator. Most candidates lose without the division.
    const double numerator = left_gradient * left_gradient * right_weight +
                             right_gradient * right_gradient * left_weight;
    const double denominator = left_weight * right_weight;
    if (numerator <= best_score_ * denominator) [[likely]]
      return;
    if (std::min(left.hessian, right.hessian) < rules_.least_hessian) return;
    best_score_ = numerator / denominator * (1 + 1e-12);  // of equals, the first stays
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

}  // namespace varfed::trees
