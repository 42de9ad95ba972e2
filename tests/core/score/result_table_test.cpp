#include "score/result_table.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"

namespace varfed::score {
namespace {

using Numbers = std::vector<uint32_t>;
using Order = TableQuery::Order;
using Genotypes = TableQuery::Genotypes;

ResultTable table_of(const std::vector<TableRow>& rows, size_t batch_size = 2) {
  ResultTable table;
  RowPacker packer;
  for (size_t added = 0; const TableRow& row : rows) {
    packer.add(row);
    if (++added % batch_size == 0) table.append(packer.take());
  }
  table.append(packer.take());
  return table;
}

const std::vector<TableRow> five = {
    {.chrom = "chr10",
     .pos = 7,
     .ref = "A",
     .alt = "G",
     .gene = "PTEN",
     .change = "p.Met1?",
     .terms = annotate::term::start_lost,
     .score = 0.7F,
     .verdict = {.likelihood_ratio = 40,
                 .call = model::Call::damaging,
                 .evidence = model::Evidence::pp3_strong},
     .genotype = "0/1",
     .carried = io::Carried::yes,
     .depth = "31",
     .filter = "PASS",
     .frequency = NAN},
    {.chrom = "chrX",
     .pos = 5,
     .terms = annotate::term::intergenic,
     .score = 0.1F,
     .verdict = {.likelihood_ratio = 0.1F, .call = model::Call::tolerated},
     .genotype = "1",
     .carried = io::Carried::yes,
     .filter = ".",
     .frequency = 0.3F},
    {.chrom = "chr2",
     .pos = 9'000'000'000,
     .score = NAN,
     .note = "off the contig",
     .frequency = NAN},
    {.chrom = "chr2",
     .pos = 3,
     .gene = "MSH2&EPCAM",
     .terms = annotate::term::transcript_ablation,
     .score = 0.9F,
     .verdict = {.likelihood_ratio = 3},
     .genotype = "1|1",
     .carried = io::Carried::yes,
     .filter = "LowQual",
     .frequency = 0.001F},
    {.chrom = "chrM",
     .pos = 1,
     .gene = "MT-ND1",
     .terms = annotate::term::missense | annotate::term::splice_region,
     .score = 0.5F,
     .verdict = {.likelihood_ratio = 3},
     .genotype = "0/0",
     .carried = io::Carried::no,
     .filter = "PASS",
     .frequency = 0},
};

Numbers found(const TableQuery& query) {
  ResultTable table = table_of(five);
  table.select(query);
  return table.view(0, 100);
}

TEST(ResultTable, GivesBackWhatItWasGiven) {
  const ResultTable table = table_of(five);
  ASSERT_EQ(table.size(), five.size());
  const auto fields = [](const TableRow& row) {
    return std::tuple(row.chrom, row.pos, row.ref, row.alt, row.gene, row.change, row.terms,
                      std::bit_cast<uint32_t>(row.score), row.verdict, row.note, row.genotype,
                      row.carried, row.depth, row.filter, std::bit_cast<uint32_t>(row.frequency));
  };
  for (size_t row = 0; row < five.size(); ++row) {
    EXPECT_TRUE(fields(table.row(row)) == fields(five[row])) << row;
  }
}

TEST(ResultTable, RanksByLikelihoodRatioThenScoreWithTheUnscoredLast) {
  EXPECT_EQ(found({}), (Numbers{0, 3, 4, 1, 2}));
  EXPECT_EQ(found({.reversed = true}), (Numbers{1, 4, 3, 0, 2}));
}

TEST(ResultTable, RanksAnUnscoredFrameshiftAboveVariantsThatLookHarmless) {
  ResultTable table =
      table_of({five[1], {.terms = annotate::term::frameshift, .score = NAN}, five[0]});
  table.select({});
  EXPECT_EQ(table.view(0, 3), (Numbers{2, 1, 0}));
}

TEST(ResultTable, SortsByEachColumn) {
  EXPECT_EQ(found({.order = Order::place}), (Numbers{3, 2, 0, 1, 4}));
  EXPECT_EQ(found({.order = Order::gene}), (Numbers{3, 4, 0, 1, 2}));
  EXPECT_EQ(found({.order = Order::consequence}), (Numbers{3, 0, 4, 1, 2}));
  EXPECT_EQ(found({.order = Order::score}), (Numbers{3, 0, 4, 1, 2}));
  EXPECT_EQ(found({.order = Order::frequency}), (Numbers{4, 3, 1, 0, 2}));
  EXPECT_EQ(found({.order = Order::genotype}), (Numbers{4, 0, 1, 3, 2}));
}

TEST(ResultTable, FiltersByEachColumn) {
  EXPECT_EQ(found({.terms = annotate::term::splice_region}), (Numbers{4}));
  EXPECT_EQ(found({.least_impact = annotate::Impact::high}), (Numbers{0, 3}));
  EXPECT_EQ(found({.unscored_only = true}), (Numbers{2}));
  EXPECT_EQ(found({.call = model::Call::uncertain}), (Numbers{3, 4}));
  EXPECT_EQ(found({.least_score = 0.7F}), (Numbers{0, 3}));
  EXPECT_EQ(found({.genotypes = Genotypes::heterozygous}), (Numbers{0}));
  EXPECT_EQ(found({.genotypes = Genotypes::homozygous}), (Numbers{3, 1}));
  EXPECT_EQ(found({.passed_filter = true}), (Numbers{0, 4, 1, 2}));
}

TEST(ResultTable, NeverHidesAnAlleleForWhatIsNotKnownOfIt) {
  EXPECT_EQ(found({.most_frequency = 0.001F}), (Numbers{0, 3, 4, 2}));
  EXPECT_EQ(found({.genotypes = Genotypes::carried}), (Numbers{0, 3, 1, 2}));
}

TEST(ResultTable, FindsAListOfGenesAndNamesThoseWithNoRows) {
  ResultTable table = table_of(five);
  const TableView view = table.select({.genes = "pten;\r\nEpcam, BRCA1 MSH brca1"});
  EXPECT_EQ(table.view(0, 9), (Numbers{0, 3}));
  EXPECT_EQ(view.genes_missing, (std::vector<std::string>{"BRCA1", "MSH"}));
  EXPECT_EQ(table.view_masks(9), (std::vector<Bytes>{{1, 0}, {0, 1}, {0}}));
  EXPECT_EQ(table.view_masks(1), (std::vector<Bytes>{{1, 0}, {0, 0}, {0}}));
}

TEST(ResultTable, SortingBitByBitEqualsAStableSortOfAll) {
  Random random(7);
  std::vector<TableRow> rows(20'000);
  for (TableRow& row : rows) row.score = static_cast<float>(random.below(500)) / 500;
  Numbers expected(rows.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, std::greater{}, [&](uint32_t at) { return rows[at].score; });

  ResultTable table = table_of(rows, 777);
  table.select({.order = Order::score});
  Numbers paged;
  for (size_t first = 0; first < rows.size() + 1500; first += 1500) {
    for (const uint32_t number : table.view(first, 1500)) paged.push_back(number);
  }
  EXPECT_EQ(paged, expected);
}

}  // namespace
}  // namespace varfed::score
