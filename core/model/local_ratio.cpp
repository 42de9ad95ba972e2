#include "model/local_ratio.hpp"

#include <cmath>

#include "base/exact_math.hpp"
#include "base/random.hpp"

namespace varfed::model {
namespace {

constexpr double least_window_rows = 100;
constexpr double least_window_share = 0.03;
constexpr double prior_pathogenic = 0.0441;
constexpr int replicates = 1000;

/// Irwin and Hall's sum: close enough to normal for a 95% bound, and the same on every platform.
double normal(Random& random) {
  double sum = -6;
  for (int term = 0; term < 12; ++term) sum += random.uniform();
  return sum;
}

/// A count after resampling the rows, each a Poisson number of times, and after fresh noise.
double resampled(double count, double noise, Random& random) {
  if (count > 40 || noise > 0) {
    return std::max(0.0, count + std::sqrt(count + noise * noise) * normal(random));
  }
  double chance = exact::exp(-count);
  double drawn = 0;
  double left = random.uniform() - chance;
  while (left > 0 && chance > 0) {
    chance *= count / ++drawn;
    left -= chance;
  }
  return drawn;
}

struct Share {
  double inside;
  double total;
};

/// How many levels the ratio of two shares passes in 95% of replicates. One row is added against
/// it, since a bootstrap cannot doubt a count of 0.
int levels_passed(Share favouring, Share against, double noise) {
  if (favouring.inside * against.total < evidence_ratios[0] * against.inside * favouring.total) {
    return 0;
  }
  Random random(1);
  const auto draw = [&](double inside, double total) {
    const double count = resampled(inside, noise, random);
    return count / std::max(1.0, count + resampled(std::max(0.0, total - inside), noise, random));
  };
  std::array<int, evidence_ratios.size()> passes{};
  for (int replicate = 0; replicate < replicates; ++replicate) {
    const double above = draw(favouring.inside, favouring.total);
    const double below = draw(against.inside + 1, against.total + 1);
    for (size_t level = 0; level < passes.size(); ++level) {
      passes[level] += above > evidence_ratios[level] * below ? 1 : 0;
    }
  }
  return static_cast<int>(
      std::ranges::count_if(passes, [](int count) { return count * 20 >= replicates * 19; }));
}

}  // namespace

StratumCounts::StratumCounts(std::span<const int64_t> counts, double noise_deviation)
    : noise_deviation_(noise_deviation) {
  for (size_t bin = 0; bin < score_bins; ++bin) {
    for (size_t label = 0; label < 2; ++label) {
      below_[bin + 1][label] = below_[bin][label] + static_cast<double>(counts[bin * 2 + label]);
    }
  }
}

LabelCounts StratumCounts::between(size_t first, size_t last) const {
  return {.pathogenic = std::max(0.0, below_[last][1] - below_[first][1]),
          .benign = std::max(0.0, below_[last][0] - below_[first][0]),
          .noise = noise_deviation_ * std::sqrt(static_cast<double>(last - first))};
}

LabelCounts StratumCounts::around(size_t bin) const {
  const LabelCounts all = total();
  const auto population_share = [&](const LabelCounts& window) {
    return prior_pathogenic * window.pathogenic / std::max(1.0, all.pathogenic) +
           (1 - prior_pathogenic) * window.benign / std::max(1.0, all.benign);
  };
  for (size_t reach = 0; reach < score_bins; ++reach) {
    const LabelCounts window =
        between(bin - std::min(bin, reach), std::min(bin + reach + 1, score_bins));
    if (window.rows() >= least_window_rows + 10 * window.noise &&
        population_share(window) >= least_window_share) {
      return window;
    }
  }
  return all;
}

double likelihood_ratio(const LabelCounts& window, const LabelCounts& total) {
  if (total.pathogenic < 1 || total.benign < 1) return 1;
  const double doubt = (2 + 2 * window.noise) / total.rows();
  return (window.pathogenic / total.pathogenic + doubt) / (window.benign / total.benign + doubt);
}

Evidence evidence_in(const LabelCounts& window, const LabelCounts& total) {
  const Share pathogenic{window.pathogenic, total.pathogenic};
  const Share benign{window.benign, total.benign};
  return static_cast<Evidence>(levels_passed(pathogenic, benign, window.noise) -
                               levels_passed(benign, pathogenic, window.noise));
}

}  // namespace varfed::model
