#include "learn/trees/histograms.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/processors.hpp"
#include "base/random.hpp"

namespace varfed::learn::trees {
namespace {

constexpr size_t most_codes = 256;
/// So many rows cannot overflow either half of a Packed.
constexpr size_t chunk_rows = (int64_t{1} << 31) / largest_gradient - 1;

struct Bundle {
  std::vector<uint32_t> columns;
  std::vector<uint8_t> codes;      ///< for each row
  std::vector<uint32_t> examples;  ///< for each code, a row that has it
};

/// Adds a column, unless the bundle would then have more than `limit` codes.
bool try_adding(Bundle& bundle, const BinnedData& data, uint32_t column, size_t limit,
                std::vector<uint8_t>& spare) {
  const size_t bins = data.columns[column].edges.size() + 1;
  const uint8_t* old_codes = bundle.codes.data();
  const uint8_t* column_bins = data.column(column);
  uint8_t* new_codes = spare.data();
  std::vector<int16_t> code_of_pair(std::max<size_t>(bundle.examples.size(), 1) * bins, -1);
  std::vector<uint32_t> examples;
  for (uint32_t row = 0, rows = static_cast<uint32_t>(data.rows); row < rows; ++row) {
    int16_t& code = code_of_pair[old_codes[row] * bins + column_bins[row]];
    if (code < 0) [[unlikely]] {
      if (examples.size() == limit) return false;
      code = static_cast<int16_t>(examples.size());
      examples.push_back(row);
    }
    new_codes[row] = static_cast<uint8_t>(code);
  }
  bundle.columns.push_back(column);
  bundle.codes.swap(spare);
  bundle.examples = std::move(examples);
  return true;
}

std::vector<Bundle> find_bundles(const BinnedData& data) {
  constexpr size_t tries = 4;
  // Each code costs something at every node, which few rows do not repay.
  const size_t limit = std::clamp<size_t>(data.rows / 128, 16, most_codes);
  std::vector<Bundle> bundles;
  std::vector<uint8_t> spare(data.rows);
  for (uint32_t column = 0; column < data.columns.size(); ++column) {
    if (data.columns[column].edges.empty()) continue;
    bool placed = false;
    for (size_t back = 1; !placed && back <= std::min(tries, bundles.size()); ++back) {
      Bundle& bundle = bundles[bundles.size() - back];
      placed = try_adding(bundle, data, column, std::max(limit, bundle.examples.size()), spare);
    }
    if (placed) continue;
    bundles.push_back({.codes = std::vector<uint8_t>(data.rows)});
    try_adding(bundles.back(), data, column, most_codes, spare);
  }
  return bundles;
}

/// A little over the codes, so that bundles' commonest codes fall in different sets of the cache.
using Joint = std::array<std::array<Packed, most_codes + 8>, Histograms::slab_width>;

template <size_t Bundles>
void add_joint(const uint8_t* codes, std::span<const uint32_t> rows, const Packed* gradients,
               Joint& joint) {
  constexpr size_t ahead = 12;
  for (size_t index = 0; index < rows.size(); ++index) {
    const size_t soon = rows[std::min(index + ahead, rows.size() - 1)];
    __builtin_prefetch(codes + soon * Histograms::slab_width);
    __builtin_prefetch(gradients + soon);
    const Packed gradient = gradients[rows[index]];
    const uint8_t* row = codes + rows[index] * Histograms::slab_width;
#pragma GCC unroll 16
    for (size_t bundle = 0; bundle < Bundles; ++bundle) joint[bundle][row[bundle]] += gradient;
  }
}

constexpr auto joint_adders = []<size_t... Bundles>(std::index_sequence<Bundles...>) {
  return std::array{add_joint<Bundles>...};
}(std::make_index_sequence<Histograms::slab_width + 1>());

void add_unpacked(Packed packed, int64_t* entry) {
  entry[0] += unpack(packed).gradient;
  entry[1] += unpack(packed).hessian;
}

/// The first of `bins` is the missing values'.
FOR_EACH_PROCESSOR void add_bins(const Packed* bins, const Layout::Entry& entry,
                                 std::span<int64_t> histogram) {
  int64_t* out = &histogram[entry.offset];
  for (size_t bin = 0, count = entry.bins; bin < count; ++bin) {
    add_unpacked(bins[bin + 1], out + 2 * bin);
  }
}

}  // namespace

Histograms::Histograms(const BinnedData& data) : data_(data), placements_(data.columns.size()) {
  const std::vector<Bundle> bundles = find_bundles(data);
  slabs_.resize(std::max<size_t>((bundles.size() + slab_width - 1) / slab_width, 1));
  for (size_t index = 0; index < bundles.size(); ++index) {
    const Bundle& bundle = bundles[index];
    const size_t part = index * slabs_.size() / bundles.size();
    Slab& slab = slabs_[part];
    const size_t place = slab.code_counts.size();
    const bool lone = bundle.columns.size() == 1;
    const uint8_t* codes = lone ? data.column(bundle.columns[0]) : bundle.codes.data();
    slab.code_counts.push_back(lone ? data.columns[bundle.columns[0]].edges.size() + 1
                                    : bundle.examples.size());
    slab.first_column = std::min(slab.first_column, bundle.columns.front());
    slab.last_column = std::max(slab.last_column, bundle.columns.back());
    slab.codes.resize(data.rows * slab_width);
    for (size_t row = 0; row < data.rows; ++row) slab.codes[row * slab_width + place] = codes[row];
    for (const uint32_t column : bundle.columns) {
      placements_[column] = {.slab = part, .bundle = place};
      if (lone) continue;
      for (const uint32_t row : bundle.examples) {
        placements_[column].bin_of_code.push_back(data.column(column)[row]);
      }
    }
  }
}

void Histograms::add(size_t part, std::span<const uint32_t> rows, const Packed* gradients,
                     const Layout& layout, std::span<int64_t> histogram) const {
  for (size_t first = 0; first < rows.size(); first += chunk_rows) {
    add_chunk(part, rows.subspan(first, std::min(chunk_rows, rows.size() - first)), gradients,
              layout, histogram);
  }
}

std::span<const Layout::Entry> Histograms::entries_near(size_t part, const Layout& layout) const {
  const auto first = std::ranges::lower_bound(layout.entries, slabs_[part].first_column, {},
                                              &Layout::Entry::column);
  return {first, std::ranges::upper_bound(first, layout.entries.end(), slabs_[part].last_column, {},
                                          &Layout::Entry::column)};
}

bool Histograms::joint_is_cheaper(size_t part, size_t rows, const Layout& layout) const {
  size_t joint = rows * slabs_[part].code_counts.size();
  size_t direct = 0;
  for (const Layout::Entry& entry : entries_near(part, layout)) {
    if (placements_[entry.column].slab != part) continue;
    joint += 2 * placements_[entry.column].bin_of_code.size();
    direct += 2 * rows;
  }
  return joint < direct;
}

void Histograms::add_chunk(size_t part, std::span<const uint32_t> rows, const Packed* gradients,
                           const Layout& layout, std::span<int64_t> histogram) const {
  const Slab& slab = slabs_[part];
  const bool use_joint = joint_is_cheaper(part, rows.size(), layout);
  Joint joint;
  if (use_joint) {
    for (size_t bundle = 0; bundle < slab.code_counts.size(); ++bundle) {
      std::fill_n(joint[bundle].begin(), slab.code_counts[bundle], 0);
    }
    joint_adders[slab.code_counts.size()](slab.codes.data(), rows, gradients, joint);
  }
  if (part == 0) {
    Packed total = 0;
    if (use_joint) {
      total = std::reduce(joint[0].data(), joint[0].data() + slab.code_counts[0]);
    } else {
      for (const uint32_t row : rows) total += gradients[row];
    }
    add_unpacked(total, histogram.data());
  }
  for (const Layout::Entry& entry : entries_near(part, layout)) {
    const Placement& placement = placements_[entry.column];
    if (placement.slab != part) continue;
    if (use_joint && placement.bin_of_code.empty()) {
      add_bins(joint[placement.bundle].data(), entry, histogram);
      continue;
    }
    std::array<Packed, most_bins + 1> bins;
    std::fill_n(bins.begin(), entry.bins + 1, 0);
    if (use_joint) {
      const Packed* by_code = joint[placement.bundle].data();
      for (const uint8_t bin : placement.bin_of_code) bins[bin] += *by_code++;
    } else {
      const uint8_t* bin_of_row = data_.column(entry.column);
      for (const uint32_t row : rows) bins[bin_of_row[row]] += gradients[row];
    }
    add_bins(bins.data(), entry, histogram);
  }
}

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
