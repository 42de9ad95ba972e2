#pragma once

#include "base/parallel.hpp"
#include "command.hpp"

namespace varfed::native {

/// The cores that this process may use.
int64_t available_cores();

/// --threads, for a field that starts at available_cores().
Option threads_option(int64_t& threads);

/// Runs tasks on `threads` threads, the caller's among them, which live as long as the result.
/// A call from inside a task runs in order. The first exception is rethrown to the caller.
ParallelFor thread_pool(int64_t threads);

}  // namespace varfed::native
