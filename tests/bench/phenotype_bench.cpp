#include <benchmark/benchmark.h>

#include <cstdlib>

#include "io/file.hpp"
#include "rank/matching.hpp"

namespace varfed {
namespace {

/// Ten terms against every disease. $VARFED_ONTOLOGY names a compiled ontology.
void match_phenotype(benchmark::State& state) {
  const char* path = std::getenv("VARFED_ONTOLOGY");
  if (path == nullptr) {
    state.SkipWithMessage("VARFED_ONTOLOGY is not set");
    return;
  }
  io::FileSource source(path);
  const rank::Ontology ontology = rank::load_ontology(source);
  rank::Phenotype phenotype;
  for (const uint32_t number : {1083, 1166, 2616, 1250, 1263, 252, 4322, 545, 2650, 1382}) {
    phenotype.observed.push_back(ontology.by_number.at(number));
  }
  for ([[maybe_unused]] auto _ : state) {
    const rank::PhenotypeMatcher matcher(ontology, phenotype, {});
    for (const rank::Disease& disease : ontology.diseases) {
      rank::DiseaseFit fit = matcher.fit(disease);
      benchmark::DoNotOptimize(fit);
    }
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(ontology.diseases));
}

BENCHMARK(match_phenotype)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace varfed
