#include "score/result_table.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "base/random.hpp"
#include "score/gene_list.hpp"
#include "score/result_writer.hpp"
#include "support/tiny_gene.hpp"

namespace varfed::score {
namespace {

namespace term = annotate::term;
using Numbers = std::vector<uint32_t>;
using Words = std::vector<std::string>;

const model::Submodel submodel{.name = "made-up"};
constexpr model::Caveat calibrated = model::Caveat::none;

struct Line {
  io::VcfRecord record;
  Result result;
};

ScoredChunk chunk_of(std::span<const Line> lines) {
  ScoredChunk chunk;
  for (const Line& line : lines) {
    chunk.results.emplace_back(line.result).record = static_cast<uint32_t>(chunk.records.size());
    chunk.records.push_back(line.record);
    chunk.alleles.push_back({.alt = line.record.alts});
  }
  return chunk;
}

ResultTable table_of(const std::vector<Line>& lines, size_t batch_size = 2) {
  ResultTable table;
  for (size_t first = 0; first < lines.size(); first += batch_size) {
    const size_t count = std::min(batch_size, lines.size() - first);
    table.append(pack_rows(chunk_of(std::span(lines).subspan(first, count))));
  }
  return table;
}

const std::vector<Line> five = {
    {{.chrom = "chr10", .pos = "7", .ref = "A", .alts = "G", .filter = "PASS", .info = "DP=31"},
     {.gene = "PTEN",
      .other_genes = "KLLN",
      .hgvs_protein = "p.Met1?",
      .terms = term::start_lost,
      .submodel = &submodel,
      .score = 0.69996F,
      .verdict = {.likelihood_ratio = 40, .call = model::Call::damaging, .caveat = calibrated},
      .genotype = "0/1",
      .carried = io::Carried::yes}},
    {{.chrom = "chrX", .pos = "5", .filter = "."},
     {.terms = term::intergenic,
      .submodel = &submodel,
      .score = 0.1F,
      .verdict = {.likelihood_ratio = 0.1F, .call = model::Call::tolerated, .caveat = calibrated},
      .genotype = "1",
      .carried = io::Carried::yes,
      .known = {.frequency = 0.3}}},
    {{.chrom = "chr2", .pos = "9000000000"}, {.note = "=off the contig"}},
    {{.chrom = "chr2", .pos = "3", .filter = "LowQual"},
     {.gene = "MSH2&EPCAM",
      .terms = term::transcript_ablation,
      .submodel = &submodel,
      .score = 0.9F,
      .verdict = {.likelihood_ratio = 3, .caveat = calibrated},
      .genotype = "1|1",
      .carried = io::Carried::yes,
      .known = {.frequency = 0.001}}},
    {{.chrom = "chrM", .pos = "1", .filter = "PASS"},
     {.gene = "MT-ND1",
      .terms = term::missense | term::splice_region,
      .submodel = &submodel,
      .score = 0.5F,
      .verdict = {.likelihood_ratio = 3, .caveat = calibrated},
      .genotype = "0/0",
      .carried = io::Carried::no,
      .known = {.frequency = 0}}},
};

Numbers found(const TableQuery& query) {
  ResultTable table = table_of(five);
  table.select(query);
  return table.view(0, 100);
}

Numbers sorted_by(std::string_view column) { return found({.order = find_column(column)}); }

Numbers where(std::string_view column, Condition condition) {
  condition.column = find_column(column);
  return found({.conditions = {condition}});
}

TEST(ResultTable, KeepsEveryColumnOfTheTsv) {
  const ResultTable table = table_of(five);
  QuickText kept;
  for (size_t row = 0; row < table.size(); ++row) append_tsv_line(table.row(row), kept);
  QuickText written;
  const ScoreJob job;
  ResultWriter(job, {}).write(chunk_of(five), written);
  EXPECT_EQ(kept.view(), written.view());
  EXPECT_TRUE(table.is_filled(column_named("depth")));
  EXPECT_FALSE(table.is_filled(column_named("size")));
}

TEST(ResultTable, RanksByLikelihoodRatioThenScoreWithTheUnscoredLast) {
  EXPECT_EQ(found({}), (Numbers{0, 3, 4, 1, 2}));
  EXPECT_EQ(found({.reversed = true}), (Numbers{1, 4, 3, 0, 2}));
}

TEST(ResultTable, RanksAnUnscoredFrameshiftAboveVariantsThatLookHarmless) {
  ResultTable table = table_of({five[1], {.result = {.terms = term::frameshift}}, five[0]});
  table.select({});
  EXPECT_EQ(table.view(0, 3), (Numbers{2, 1, 0}));
}

TEST(ResultTable, SortsByEachColumn) {
  EXPECT_EQ(sorted_by("chrom"), (Numbers{3, 2, 0, 1, 4}));
  EXPECT_EQ(sorted_by("gene"), (Numbers{3, 4, 0, 1, 2}));
  EXPECT_EQ(sorted_by("consequence"), (Numbers{3, 0, 4, 1, 2}));
  EXPECT_EQ(sorted_by("score"), (Numbers{3, 0, 4, 1, 2}));
  EXPECT_EQ(sorted_by("population_af"), (Numbers{4, 3, 1, 0, 2}));
  EXPECT_EQ(sorted_by("genotype"), (Numbers{4, 0, 1, 3, 2}));
}

TEST(ResultTable, FiltersByEachColumnAsItIsShown) {
  EXPECT_EQ(where("consequence", {.any_of = {"splice_region_variant"}}), (Numbers{4}));
  EXPECT_EQ(where("impact", {.any_of = {"HIGH"}}), (Numbers{0, 3}));
  EXPECT_EQ(where("call", {.any_of = {""}}), (Numbers{2}));
  EXPECT_EQ(where("call", {.any_of = {"uncertain"}}), (Numbers{3, 4}));
  EXPECT_EQ(where("score", {.least = 0.7F}), (Numbers{0, 3}));
  EXPECT_EQ(where("depth", {.least = 31}), (Numbers{0}));
  EXPECT_EQ(where("hgvs_p", {.holds = "met1"}), (Numbers{0}));
  EXPECT_EQ(where("zygosity", {.any_of = {"heterozygous"}}), (Numbers{0}));
  EXPECT_EQ(where("zygosity", {.any_of = {"homozygous"}}), (Numbers{3}));
  EXPECT_EQ(where("zygosity", {.any_of = {"hemizygous"}}), (Numbers{1}));
  EXPECT_EQ(where("filter", {.any_of = {"PASS", ""}}), (Numbers{0, 4, 1, 2}));
}

TEST(ResultTable, NeverHidesAnAlleleForWhatIsNotKnownOfIt) {
  EXPECT_EQ(where("population_af", {.most = 0.001F}), (Numbers{0, 3, 4, 2}));
  EXPECT_EQ(found({.hide_uncarried = true}), (Numbers{0, 3, 1, 2}));
}

TEST(ResultTable, CountsTheUncarriedUnderTheOtherFilters) {
  ResultTable table = table_of(five);
  EXPECT_EQ(table.select({.hide_uncarried = true}).uncarried, 1);
  EXPECT_EQ(table.select({.genes = {"PTEN"}, .hide_uncarried = true}).uncarried, 0);
}

TEST(ResultTable, FindsARowUnderEachGeneThatItTouches) {
  ResultTable table = table_of(five);
  table.select({.genes = read_gene_list("klln;\r\nEpcam, BRCA1 MSH brca1")});
  EXPECT_EQ(table.view(0, 9), (Numbers{0, 3}));
  EXPECT_EQ(table.view_masks(), (std::vector<Bytes>{{1, 0}, {0, 1}, {0}}));
}

TEST(GeneList, TellsAGeneWithoutSequenceFromAnUnknownSymbol) {
  testing::TinyPack files = testing::tiny_gene::files();
  files.regions = "1\t0\t6200\n";
  const GeneGaps gaps =
      find_gene_gaps(read_gene_list("forward REVERSE FORWRAD"), testing::tiny_pack(files));
  EXPECT_EQ(gaps.not_analysed, Words{"REVERSE"});
  EXPECT_EQ(gaps.unknown, Words{"FORWRAD"});
}

TEST(ResultTable, SortingBitByBitEqualsAStableSortOfAll) {
  Random random(7);
  std::vector<Line> lines(20'000, {.result = {.submodel = &submodel}});
  for (Line& line : lines) line.result.score = static_cast<float>(random.below(500)) / 500;
  Numbers expected(lines.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, std::greater{},
                           [&](uint32_t at) { return lines[at].result.score; });

  ResultTable table = table_of(lines, 777);
  table.select({.order = column_named("score")});
  Numbers paged;
  for (size_t first = 0; first < lines.size() + 1500; first += 1500) {
    for (const uint32_t number : table.view(first, 1500)) paged.push_back(number);
  }
  EXPECT_EQ(paged, expected);
}

}  // namespace
}  // namespace varfed::score
