#pragma once

#include <cstddef>
#include <functional>

namespace varfed {

/// Runs task(0) … task(count - 1) in any order. The core has no threads, so the shell lends it
/// one of these. Results must not depend on which.
using ParallelFor = std::function<void(size_t count, const std::function<void(size_t)>& task)>;

inline void run_in_order(size_t count, const std::function<void(size_t)>& task) {
  for (size_t index = 0; index < count; ++index) task(index);
}

}  // namespace varfed
