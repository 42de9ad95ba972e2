#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace varfed::privacy {

/// How many of `sites` a client rate asks for: never fewer than colluders + 2.
size_t cohort_size(double rate, size_t sites, size_t colluders);

/// `size` of the numbers under `sites`, in order. The seed is public, so this amplifies no privacy.
std::vector<size_t> sample_cohort(uint64_t seed, uint64_t round, size_t sites, size_t size);

}  // namespace varfed::privacy
