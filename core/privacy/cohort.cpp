#include "privacy/cohort.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"

namespace varfed::privacy {

size_t cohort_size(double rate, size_t sites, size_t colluders) {
  const auto wanted = static_cast<size_t>(std::lround(rate * static_cast<double>(sites)));
  return std::min(sites, std::max(wanted, colluders + 2));
}

std::vector<size_t> sample_cohort(uint64_t seed, uint64_t round, size_t sites, size_t size) {
  std::vector<size_t> cohort(sites);
  std::iota(cohort.begin(), cohort.end(), 0);
  Random(mix(hash_text("cohort", seed), round)).shuffle(cohort);
  cohort.resize(size);
  std::ranges::sort(cohort);
  return cohort;
}

}  // namespace varfed::privacy
