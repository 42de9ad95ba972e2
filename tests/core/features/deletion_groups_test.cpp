#include <gtest/gtest.h>

#include <cmath>

#include "features/groups.hpp"
#include "featurized.hpp"
#include "support/tiny_pack.hpp"

// The expected values were worked out from the coordinates below, without the code.
namespace varfed::features {
namespace {

using namespace testing;

// ABC1 (+) codes 1100-1200, 2000-2100 and 3000-3100, and has a shorter second transcript.
// ABC2 (-) codes 5000-5300. XYZ (+) codes 9000-9090. RNA codes nothing.
const std::string genes =
    "ABC1\tT1\t1\t+\t1000\t3500\t1100\t3100\t3\t1000,2000,3000,\t1200,2100,3500,\n"
    "ABC1\tT2\t1\t+\t1000\t2560\t1100\t2550\t2\t1000,2500,\t1200,2560,\n"
    "ABC2\tT3\t1\t-\t4900\t5400\t5000\t5300\t1\t4900,\t5400,\n"
    "RNA\tT4\t1\t+\t6000\t6100\t6100\t6100\t1\t6000,\t6100,\n"
    "XYZ\tT5\t1\t+\t9000\t9090\t9000\t9090\t1\t9000,\t9090,\n";

pack::Pack pack_of(const std::string& bases) {
  return tiny_pack({.fasta = ">1\n" + bases,
                    .genes = genes,
                    .tracks = {{"gerp", "variableStep chrom=1 span=100\n1901 1\n2001 4\n8001 9\n"},
                               {"open", "1\t1800\t2000\ta\t3\n1\t1950\t2050\tb\t8\n"}},
                    .gene_tables = {"gene,pli,loeuf\nABC1,1,0.5\nABC2,0.25,1.5\n"}});
}

struct Deleted {
  int64_t start;
  int64_t end;
  io::Allele allele() const {
    return {.chrom = "1",
            .pos = start,
            .form = io::Allele::Form::span,
            .span_start = start,
            .span_end = end};
  }
};

Features deleting(int64_t start, int64_t end, const std::string& group, size_t unknown_bases = 0) {
  std::string bases = std::string(20'000, 'A') + std::string(unknown_bases, 'N');
  bases[start - 1] = 'C';  // or the deletion would slide to the left
  const pack::Pack pack = pack_of(bases);
  const Features all = features_of(pack, Deleted{start, end}, {group});
  Features features;
  for (const auto& [name, value] : all) features[name.substr(group.size() + 1)] = value;
  return features;
}

TEST(DeletionGroups, GenesAreCountedWholeAndInPart) {
  EXPECT_EQ(deleting(3000, 11'000, "deletion_genes"),
            (Features{{"length", log_scale(8000)},
                      {"count", 2},
                      {"whole", log_scale(2)},
                      {"solitary", 1},
                      {"greatest_share", 1},
                      {"genic_share", (500 + 500 + 90) / 8000.0F},
                      {"longest", log_scale(2500)},
                      {"distance", 0},
                      {"density", 3},
                      {"to_contig_end", log_scale(3000)}}));
  const Features between = deleting(7000, 8000, "deletion_genes");
  EXPECT_EQ(between.at("count"), 0);
  EXPECT_EQ(between.at("distance"), log_scale(1000));
}

TEST(DeletionGroups, CodingLossIsThatOfTheMainTranscript) {
  EXPECT_EQ(without_zeros(deleting(1900, 2600, "deletion_coding")),
            (Features{{"bases", log_scale(100)},
                      {"exons", 1},
                      {"greatest_share", 100 / 300.0F},
                      {"longest", log_scale(300)},
                      {"disrupted", 1},
                      {"frameshift", 1}}));
  EXPECT_EQ(without_zeros(deleting(2400, 2600, "deletion_coding")),
            (Features{{"to_exon", log_scale(300)}}));
  EXPECT_EQ(without_zeros(deleting(5291, 5350, "deletion_coding")),
            (Features{{"bases", log_scale(9)},
                      {"utr_bases", log_scale(50)},
                      {"exons", 1},
                      {"greatest_share", 9 / 300.0F},
                      {"longest", log_scale(300)},
                      {"disrupted", 1},
                      {"start_lost", 1}}));
}

TEST(DeletionGroups, ExonicBasesCountEveryTranscriptAndEachBaseOnce) {
  EXPECT_EQ(deleting(1150, 6050, "deletion_exonic").at("bases"),
            log_scale(50 + 100 + 60 + 500 + 500 + 50));
}

TEST(DeletionGroups, ConstraintTellsAnIntronFromAnExon) {
  const Features intron = deleting(1300, 1900, "deletion_constraint");
  EXPECT_EQ(without_zeros(intron), (Features{{"pli_touched", 1},
                                             {"pli_around", 1.25F / 3},
                                             {"loeuf_touched", 0.75},
                                             {"loeuf_around", 1.0F / 3}}));
  const Features both = deleting(3400, 5400, "deletion_constraint");
  EXPECT_EQ(both.at("pli_cut"), 1);
  EXPECT_EQ(both.at("pli_disrupted"), 0.25);
  EXPECT_EQ(both.at("pli_total"), log_scale(125));
}

TEST(DeletionGroups, AnyGeneColumnGivesItsExtremes) {
  EXPECT_EQ(deleting(3000, 11'000, "deletion_gene_loeuf"), (Features{{"min", 0.5}, {"max", 1.5}}));
  EXPECT_TRUE(std::isnan(deleting(8000, 11'000, "deletion_gene_loeuf").at("min")));
}

TEST(DeletionGroups, AnyIntervalsAndTracksAreSummarised) {
  EXPECT_EQ(
      deleting(1900, 2200, "deletion_intervals_open"),
      (Features{
          {"share", 0.5}, {"bases", log_scale(150)}, {"any", 1}, {"max", 8}, {"distance", 0}}));
  EXPECT_EQ(deleting(12'050, 13'000, "deletion_intervals_open").at("distance"), log_scale(10'000));
  EXPECT_EQ(deleting(1950, 7000, "deletion_track_gerp"), (Features{{"max", 4}, {"mean", 3}}));
}

TEST(DeletionGroups, APanelsGenesSayNothingOfWhatLiesBetweenThem) {
  EXPECT_FALSE(deleting(1000, 9000, "deletion_genes", 4'000'000).empty());
  EXPECT_TRUE(deleting(1000, 900'000, "deletion_genes", 4'000'000).empty());
}

}  // namespace
}  // namespace varfed::features
