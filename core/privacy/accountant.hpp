#pragma once

#include <cstddef>
#include <cstdint>

// Accounts in zero-concentrated differential privacy (Bun and Steinke 2016), for adding or removing
// one patient. Every result is the same bits on every platform.
namespace varfed::privacy {

/// What a whole study may reveal about one patient.
struct Budget {
  double epsilon = 3;
  double delta = 1e-6;
  bool operator==(const Budget&) const = default;
};

/// The ε that ρ-zCDP gives at `delta` (Canonne, Kamath and Steinke 2020, Corollary 13).
double epsilon_for(double rho, double delta);
/// The largest ρ that stays within `budget`.
double rho_for(const Budget& budget);

/// The fewest sites whose sum may be opened, in a cohort of `sites` of which `colluders` may
/// collude.
size_t sum_threshold(size_t sites, size_t colluders);

/// How a study's budget is spread over its sums and its sites.
struct NoisePlan {
  double rho = 0;           ///< for the whole study, spares included
  double shares = 0;        ///< what a site may spend: 1 for the planned sums, the rest for spares
  size_t honest_sites = 0;  ///< the fewest whose noise is in any sum that can be opened
};

/// `smallest_cohort` is the sampled cohort's size, or without sampling the number of sites.
NoisePlan plan_noise(const Budget& budget, size_t planned_sums, size_t smallest_cohort,
                     size_t colluders);

/// The deviation of the noise that each site adds to each entry of one sum: a whole number, rounded
/// up, and at least 4. Throws if the learner states no sensitivity or no share.
int64_t site_deviation(const NoisePlan& plan, double sensitivity, double budget_share);

/// The deviation of the noise in the sum of `sites` vectors.
double sum_deviation(int64_t site_deviation, size_t sites);

}  // namespace varfed::privacy
