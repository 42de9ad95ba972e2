#include <benchmark/benchmark.h>

#include "support/study_world.hpp"

namespace varfed::testing {
namespace {

federate::Study study_of(size_t sites, bool noised) {
  federate::StudyTerms terms = terms_for(sites);
  if (noised) terms.budget = privacy::Budget{};
  return signed_study(terms);
}

/// One sum of a running study, with every site and the aggregator on this thread: fresh signed keys
/// and shares, both layers, the consistency check, the log entry, and each site opening the sum.
void secure_sum(benchmark::State& state, bool noised) {
  World world(study_of(static_cast<size_t>(state.range(0)), noised),
              {.rounds = 100'000, .length = static_cast<size_t>(state.range(1))});
  world.start_all();
  uint32_t round = 1;
  world.run_until(round, privacy::Stage::vector);
  while (state.KeepRunning()) world.run_until(++round, privacy::Stage::vector);
}

BENCHMARK_CAPTURE(secure_sum, exact, false)
    ->ArgNames({"sites", "values"})
    ->Args({8, 600})
    ->Args({8, 50'000})
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(secure_sum, noised, true)
    ->ArgNames({"sites", "values"})
    ->Args({8, 600})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace varfed::testing
