#include <cmath>

#include "features/residues.hpp"
#include "featurized.hpp"
#include "support/errors.hpp"

// Every expected value is worked out from the made-up gene's sequence, or is a published one.
namespace varfed::features {
namespace {

using namespace testing;
using namespace testing::tiny_gene;

TinyPack files_with_tracks() {
  TinyPack pack = files();
  pack.genes += transcript("1", "FORWARD", "SHORT.1", "basic", exon2 + 21) +
                transcript("1", "RNA", "RNA.1", "basic", gene_end, false);
  pack.tracks = {
      {"phyloP100", "fixedStep chrom=1 start=113 step=1\n-2\n0\n1.5\n3\n7\n"},
      {"DNase", "1\t110\t115\t.\t0\t.\t4\t-1\t-1\t-1\n1\t114\t120\t.\t0\t.\t9\t-1\t-1\t-1\n"}};
  pack.gene_tables = {"symbol\tpLI\tloeuf\tpnull\nFORWARD\t0.5\t0.25\t0.125\n"};
  return pack;
}

class PaperGroups : public ::testing::Test {
 protected:
  Features of(const Record& record, const std::string& group) {
    return features_of(pack, record, {group});
  }

  pack::Pack pack = tiny_pack(files_with_tracks());
  Featurizer featurizer{&pack};
  Record missense = change(start_codon + 4, 1, "T");  // ATG G[C]T AAA, Ala to Val
};

TEST_F(PaperGroups, SpectrumCountsKmersBeforeAndAfter) {
  // GGCTA and GGTTA
  const Features expected = {{"ref_k2w2_A", 1},  {"ref_k2w2_C", 1},  {"ref_k2w2_G", 2},
                             {"ref_k2w2_T", 1},  {"ref_k2w2_GG", 1}, {"ref_k2w2_GC", 1},
                             {"ref_k2w2_CT", 1}, {"ref_k2w2_TA", 1}, {"alt_k2w2_A", 1},
                             {"alt_k2w2_G", 2},  {"alt_k2w2_T", 2},  {"alt_k2w2_GG", 1},
                             {"alt_k2w2_GT", 1}, {"alt_k2w2_TT", 1}, {"alt_k2w2_TA", 1}};
  EXPECT_EQ(without_zeros(of(missense, "spectrum_k2_w2")), expected);
}

TEST_F(PaperGroups, WidestSpectrumAgreesWithASearchOfTheText) {
  const Record record = change(gap - 4, 1, sequence()[gap - 5] == 'A' ? "C" : "A");
  const std::string window = sequence().substr(gap - 15, 21);
  const Features features = of(record, "spectrum_k5_w10");
  EXPECT_EQ(features.size(), 2U * (4 + 16 + 64 + 256 + 1024));
  for (const auto& [name, value] : features) {
    if (!name.starts_with("ref_")) continue;
    const std::string kmer = name.substr(name.rfind('_') + 1);
    float count = 0;
    for (size_t at = window.find(kmer); at < window.size(); at = window.find(kmer, at + 1)) ++count;
    ASSERT_EQ(value, count) << name;
  }
}

TEST_F(PaperGroups, ConsequenceFlagsCoverEveryTranscript) {
  EXPECT_EQ(of(missense, "consequence_flags").size(), 36U);
  EXPECT_EQ(without_zeros(of(missense, "consequence_flags")),
            (Features{{"any_missense_variant", 1},
                      {"any_non_coding_transcript_exon_variant", 1},
                      {"transcript_count", 3}}));
  EXPECT_EQ(of(change(intron1 + 4, 1, "C"), "consequence_flags")["any_splice_region_variant"], 1);
}

TEST_F(PaperGroups, AminoAcidsAreCountedOverTranscripts) {
  Features features = without_zeros(of(missense, "amino_acids"));
  EXPECT_EQ(features.size(), 2U + 12);
  EXPECT_EQ(features["ref_count_A"], 2);
  EXPECT_EQ(features["alt_count_V"], 2);
  EXPECT_FLOAT_EQ(features["ref_residue_weight"], 89.09F);
  EXPECT_FLOAT_EQ(features["alt_residue_hydropathy"], 4.2F);
  // Without a charged side chain, the isoelectric point lies midway between the two pKs.
  for (const char letter : std::string_view("ANQGILMFPSTWV")) {
    const Residue& residue = residues[residue_index(letter)];
    EXPECT_NEAR(residue.isoelectric_point, (residue.pk_carboxyl + residue.pk_amino) / 2, 0.011);
  }
}

TEST(Residues, HaveThePublishedScores) {
  const auto distance = [](char a, char b) { return grantham(residue_index(a), residue_index(b)); };
  EXPECT_NEAR(distance('L', 'I'), 5, 0.5);
  EXPECT_NEAR(distance('R', 'C'), 180, 0.5);
  EXPECT_NEAR(distance('C', 'W'), 215, 1);
  EXPECT_EQ(blosum62(residue_index('W'), residue_index('W')), 11);
  EXPECT_EQ(blosum62(residue_index('I'), residue_index('V')), 3);
  for (size_t a = 0; a < residue_count; ++a) {
    for (size_t b = 0; b < a; ++b) EXPECT_EQ(blosum62(a, b), blosum62(b, a));
  }
}

TEST_F(PaperGroups, DistancesAreOneOverDPlusOneInsideTheWindow) {
  const Features inside = {{"near_start_codon_w10", 1.0F / 3},
                           {"near_utr_w10", 1.0F / 6},
                           {"near_gene_w10", 1},
                           {"near_cds_w10", 1},
                           {"near_exon_w10", 1},
                           {"near_stop_codon_w10", 0}};
  EXPECT_EQ(of(missense, "distance"), inside);
  EXPECT_EQ(of(missense.mirror(), "distance"), inside);
  EXPECT_EQ(of(change(intron1 + 9, 1, "G"), "distance")["near_exon_w10"], 1.0F / 11);
  EXPECT_EQ(of(change(intron1 + 10, 1, "G"), "distance")["near_exon_w10"], 0);
  EXPECT_EQ(of(missense.mirror(), "distance_w1000")["near_stop_codon_w1000"], 1.0F / 191);
}

TEST_F(PaperGroups, WindowsHoldFiveBasesAndTheirConservation) {
  Features features = of(missense, "federated");
  EXPECT_EQ(features.size(), 30U);
  for (const char* base : {"base_m2_G", "base_m1_G", "base_0_C", "base_p1_T", "base_p2_A"}) {
    EXPECT_EQ(features[base], 1) << base;
  }
  EXPECT_EQ(without_zeros(of(missense, "base_window")).size(), 5U);
  EXPECT_NEAR(features["phyloP100_m2"], -2, 0.1);
  EXPECT_NEAR(features["phyloP100_0"], 1.5, 0.1);
  EXPECT_NEAR(features["phyloP100_p2"], 7, 0.1);
}

TEST_F(PaperGroups, EachTrackAndGeneColumnIsAGroup) {
  EXPECT_NEAR(of(missense, "track_phylop100")["phyloP100"], 1.5, 0.1);
  EXPECT_NEAR(of(change(start_codon + 4, 2, "AA"), "track_*")["phyloP100"], 2.25, 0.1);
  EXPECT_EQ(of(missense, "intervals_DNase"), (Features{{"in_DNase", 1}, {"DNase_signal", 9}}));
  EXPECT_EQ(of(change(start_codon - 1, 1, "G"), "intervals_DNase")["in_DNase"], 0);
  EXPECT_EQ(of(missense, "gene_loeuf")["loeuf"], 0.25);
  EXPECT_TRUE(std::isnan(of(missense.mirror(), "gene_loeuf")["loeuf"]));
}

TEST_F(PaperGroups, ATrackWithNoValueAtTheSiteIsNeverMadeUp) {
  EXPECT_TRUE(of(change(exon2 + 4, 1, "T"), "phylop").empty());
  EXPECT_FALSE(of(change(exon2 + 4, 1, "T"), "default").empty()) << "a patchy track is no default";
}

TEST_F(PaperGroups, APlanSaysWhatIsLacking) {
  EXPECT_EQ(featurizer.plan({{track_group("phastCons")}}).lacking, "'phastCons' in the pack");
  EXPECT_TRUE(featurizer.plan({{track_group("PHYLOP100")}}).usable());
  Schema schema = featurizer.schema(VariantClass::coding);
  EXPECT_EQ(Featurizer(nullptr).plan(schema).lacking, "a pack");
  ++schema.groups[0].version;
  EXPECT_FALSE(featurizer.plan(schema).usable());
  for (const char* name : {"spectrum_k6_w2", "spectrum_k2_w0", "distance_w", "splice"}) {
    EXPECT_TRUE(fails_with([&] { featurizer.schema(VariantClass::coding, {name}); },
                           "there is no feature group"));
  }
}

}  // namespace
}  // namespace varfed::features
