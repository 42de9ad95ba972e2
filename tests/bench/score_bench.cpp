#include <benchmark/benchmark.h>

#include <cstdlib>

#include "io/file.hpp"
#include "io/variant_reader.hpp"
#include "model/bundled.hpp"
#include "score/result_writer.hpp"
#include "support/real_data.hpp"

namespace varfed {
namespace {

enum class Stage : uint8_t { read, score, write_tsv, write_vcf };

/// NA12878's chr20 on one thread, as far as one stage. $VARFED_PACK names a GRCh37 pack.
void score_na12878(benchmark::State& state, Stage last) {
  const char* pack_path = std::getenv("VARFED_PACK");
  if (pack_path == nullptr) {
    state.SkipWithMessage("VARFED_PACK is not set");
    return;
  }
  const pack::Pack pack = pack::open_pack(pack_path);
  const model::Model model = model::bundled_model();
  QuickText out;
  for ([[maybe_unused]] auto _ : state) {
    io::FileSource source(testing::data_path("vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz"));
    io::LineReader lines(source);
    io::VariantReader reader(lines);
    const score::ScoreJob job{{source.name(), reader.header(), &pack}, &model};
    score::Scorer scorer(job);
    score::ResultWriter writer(job, {.vcf = last == Stage::write_vcf});
    for (io::Chunk chunk; reader.next_chunk(chunk);) {
      if (last == Stage::read) continue;
      const score::ScoredChunk& scored = scorer.score(chunk);
      if (last != Stage::score) writer.write(scored, out);
    }
    state.SetItemsProcessed(state.items_processed() + static_cast<int64_t>(lines.line_number()));
  }
}
BENCHMARK_CAPTURE(score_na12878, read, Stage::read)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(score_na12878, score, Stage::score)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(score_na12878, write_tsv, Stage::write_tsv)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(score_na12878, write_vcf, Stage::write_vcf)->Unit(benchmark::kMillisecond);

void load_bundled_model(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(model::bundled_model());
}
BENCHMARK(load_bundled_model)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace varfed
