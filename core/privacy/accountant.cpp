#include "privacy/accountant.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "privacy/noise.hpp"

namespace varfed::privacy {
namespace {

/// The last point of [low, high] at which `holds`, which is true and then false.
template <class Test>
double last_where(double low, double high, const Test& holds) {
  for (int step = 0; step < 80; ++step) {
    const double middle = (low + high) / 2;
    const bool is_last = middle == low || middle == high;
    (holds(middle) ? low : high) = middle;
    if (is_last) break;
  }
  return low;
}

}  // namespace

double epsilon_for(double rho, double delta) {
  if (rho <= 0) return 0;
  // Any Rényi order α > 1 gives a valid bound. The least is where its derivative crosses zero.
  const double log_delta = exact::log(delta);
  const double alpha = last_where(1 + 1e-9, 2 + std::sqrt(-log_delta / rho), [&](double order) {
    return rho * (order - 1) * (order - 1) + log_delta + exact::log(order) < 0;
  });
  return std::max(
      0.0, alpha * rho + exact::log(1 - 1 / alpha) - (log_delta + exact::log(alpha)) / (alpha - 1));
}

double rho_for(const Budget& budget) {
  return last_where(0, budget.epsilon,
                    [&](double rho) { return epsilon_for(rho, budget.delta) <= budget.epsilon; });
}

size_t sum_threshold(size_t sites, size_t colluders) {
  return std::max({colluders + 2, 2 * sites / 3 + 1, (sites + colluders) / 2 + 1});
}

NoisePlan plan_noise(const Budget& budget, size_t planned_sums, size_t smallest_cohort,
                     size_t colluders) {
  const size_t planned = std::max<size_t>(planned_sums, 1);
  const size_t spares = std::max<size_t>(3, (planned + 9) / 10);
  // The last term lets shares that add up to 1 only after rounding still fit.
  return {.rho = rho_for(budget),
          .shares = 1 + static_cast<double>(spares) / static_cast<double>(planned) + 1e-9,
          .honest_sites = sum_threshold(smallest_cohort, colluders) - colluders};
}

int64_t site_deviation(const NoisePlan& plan, double sensitivity, double budget_share) {
  if (!(sensitivity > 0 && budget_share > 0)) {
    throw Error("this learner does not bound one patient's part, so it cannot train under noise");
  }
  // A sum of discrete Gaussians is not one. Kairouz, Liu and Steinke (2021) bound the extra cost
  // in ρ by 10 · sites · length · exp(−π²σ²): under 10⁻⁵⁸ from σ = 4, far inside the margin here.
  constexpr double margin = 1 + 1e-9;
  const double rho = plan.rho * budget_share / plan.shares;
  const double deviation =
      margin * sensitivity / std::sqrt(2 * rho * static_cast<double>(plan.honest_sites));
  if (!(deviation < static_cast<double>(largest_deviation))) {
    throw Error("the privacy budget is too small: its noise would not fit the fixed-point range");
  }
  return std::max<int64_t>(4, static_cast<int64_t>(std::ceil(deviation)));
}

double sum_deviation(int64_t site_deviation, size_t sites) {
  return static_cast<double>(site_deviation) * std::sqrt(static_cast<double>(sites));
}

}  // namespace varfed::privacy
