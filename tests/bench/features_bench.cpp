// Describes real variants and fills their default features, from a cold start each time.
// $VARFED_PACK names a pack of the GRCh37 data.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <deque>

#include "annotate/annotator.hpp"
#include "features/featurizer.hpp"
#include "io/file.hpp"
#include "io/variant_reader.hpp"
#include "pack/pack.hpp"
#include "support/real_data.hpp"

namespace varfed {
namespace {

enum class Work : uint8_t { consequences, with_hgvs, with_features };

/// `texts` keeps what the alleles point to.
std::vector<io::Allele> read_alleles(const std::string& path, std::deque<std::string>& texts) {
  io::FileSource source(path);
  io::LineReader lines(source);
  io::VariantReader reader(lines);
  std::vector<io::Allele> alleles;
  while (reader.next()) {
    for (const io::Allele& allele : reader.alleles()) {
      alleles.push_back({texts.emplace_back(allele.chrom), allele.pos,
                         texts.emplace_back(allele.ref), texts.emplace_back(allele.alt)});
    }
  }
  return alleles;
}

void featurize(benchmark::State& state, const char* file, Work work) {
  const char* pack_path = std::getenv("VARFED_PACK");
  if (pack_path == nullptr) return state.SkipWithMessage("set $VARFED_PACK");
  const pack::Pack pack = pack::open_pack(pack_path);
  std::deque<std::string> texts;
  const std::vector<io::Allele> alleles = read_alleles(testing::data_path(file), texts);
  std::vector<float> row(1000);
  for ([[maybe_unused]] auto iteration : state) {
    annotate::Annotator annotator(&pack, {}, {});
    const features::Featurizer featurizer(&pack);
    std::vector<features::Plan> plans;
    for (const auto kind : {features::VariantClass::coding, features::VariantClass::noncoding,
                            features::VariantClass::indel}) {
      plans.push_back(featurizer.plan(featurizer.schema(kind)));
    }
    for (const io::Allele& allele : alleles) {
      const annotate::AnnotatedAllele& annotated = annotator.annotate(allele);
      const auto kind = static_cast<size_t>(features::class_of(annotated));
      if (!annotated.scorable() || kind >= plans.size()) continue;
      if (work == Work::with_hgvs) annotator.hgvs(annotated.effect);
      if (work == Work::with_features && plans[kind].has_data(annotator)) {
        plans[kind].fill(annotator, row.data());
      }
    }
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(alleles));
}

constexpr const char* panel = "snv/clinvar_panel.grch37.tsv.gz";
constexpr const char* chr20 = "vcf/NA12878_GIAB_v3.3.2.chr20.vcf.gz";
BENCHMARK_CAPTURE(featurize, panel_consequences, panel, Work::consequences);
BENCHMARK_CAPTURE(featurize, panel_with_hgvs, panel, Work::with_hgvs);
BENCHMARK_CAPTURE(featurize, panel_with_features, panel, Work::with_features);
BENCHMARK_CAPTURE(featurize, chr20_consequences, chr20, Work::consequences);
BENCHMARK_CAPTURE(featurize, chr20_with_features, chr20, Work::with_features);

}  // namespace
}  // namespace varfed
