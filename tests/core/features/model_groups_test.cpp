#include <cmath>

#include "features/groups.hpp"
#include "featurized.hpp"

// The groups of the bundled models, against values worked out from the made-up gene's sequence.
namespace varfed::features {
namespace {

using namespace testing;
using namespace testing::tiny_gene;

class ModelGroups : public ::testing::Test {
 protected:
  Features of(int64_t pos, size_t count, const std::string& alt) {
    return features_of(pack, change(pos, count, alt), {"sequence"});
  }

  pack::Pack pack = tiny_pack(files());
};

TEST(LogScale, IsExactAtPowersOfTwoAndKeepsTheSign) {
  EXPECT_EQ(log_scale(0), 0);
  EXPECT_EQ(log_scale(1023), 10);
  EXPECT_EQ(log_scale(-7), -3);
  EXPECT_EQ(log_scale(2), 1.5);
}

TEST_F(ModelGroups, DescribeAMissenseChange) {
  Features features = of(exon2 + 5, 1, "A");  // CTG C[G]A TAC in MAKKDWQL[R]YGEEEFKPS
  const Features expected = {{"missense", 1},
                             {"splice_region", 0},
                             {"transition", 1},
                             {"blosum62", 1},
                             {"charge_change", -1},
                             {"ref_cpg", 1},
                             {"alt_cpg", 0},
                             {"base_before", 1},
                             {"coding_exons", 2},
                             {"exon_length", log_scale(28)},
                             {"exon_in_frame", 0},
                             {"residues_before", log_scale(8)},
                             {"protein_fraction", 8.0F / 19},
                             {"acceptor_distance", log_scale(-6)},
                             {"donor_distance", log_scale(-23)},
                             {"hydropathy_before", 3.8},
                             {"hydropathy_within_3", (-0.9 - 3.5 + 3.8 - 1.3 - 0.4 - 3.5) / 6},
                             {"aromatic_within_10", 3.0 / 17},
                             {"protein_charged", 8.0 / 18}};
  for (const auto& [name, value] : expected) EXPECT_NEAR(features.at(name), value, 1e-5) << name;
  EXPECT_NEAR(features["grantham"], 43, 0.5);
}

TEST_F(ModelGroups, WeighTheChangeToASpliceSite) {
  Features fifth = of(intron1 + 4, 1, "A");  // GCA|GTAA[G]T
  EXPECT_EQ(fifth["splice_offset"], 5);
  EXPECT_EQ(fifth["nearest_is_donor"], 1);
  EXPECT_NEAR(fifth["site_strength"], -0.4 - 1.1 - 1.3 + 2 + 2 + 1.2 + 1.5 + 1.7 + 0.9, 1e-5);
  EXPECT_NEAR(fifth["site_strength_change"], -1.6 - 1.7, 1e-5);
  EXPECT_EQ(of(exon2, 1, "A")["splice_offset"], -1);
  EXPECT_EQ(of(exon2 - 1, 1, "A")["splice_offset"], 1);
  EXPECT_LT(of(intron1, 2, "")["site_strength_change"], -5);
  EXPECT_EQ(of(intron1 + 20, 1, "A")["site_strength_change"], 0);
}

TEST_F(ModelGroups, NoticeNewSpliceSites) {
  Features donor = of(intron1 + 25, 1, "T");  // TAG G[C]AAGC
  EXPECT_NEAR(donor["new_donor"], -1.1 + 1.3 + 1.7 + 2 + 2 + 1.2 + 1.5 + 1.7 - 0.7, 1e-5);
  EXPECT_GT(donor["new_site_advantage"], 0);
  EXPECT_EQ(of(exon2 - 7, 0, "AG")["tract_ag_gain"], 1);
  EXPECT_EQ(of(exon2 - 7, 0, "AC")["tract_ag_gain"], 0);
}

TEST_F(ModelGroups, NoticeANewUpstreamStartAndARepeat) {
  Features start = of(exon1 + 4, 0, "T");  // GCTA[T]GCC
  EXPECT_EQ(start["upstream_atg_gain"], 1);
  EXPECT_EQ(start["start_codon_distance"], log_scale(6));
  EXPECT_EQ(of(start_codon + 6, 1, "")["repeat_length"], log_scale(5));
}

TEST(MissingSequence, IsNeverMadeUp) {
  TinyPack cut = files();
  cut.fasta[cut.fasta.find("CCCAGCTAA")] = 'N';
  const pack::Pack pack = tiny_pack(cut);
  const Record missense = change(start_codon + 4, 1, "T");
  EXPECT_TRUE(features_of(pack, missense, {"protein"}).empty());
  EXPECT_FALSE(features_of(pack, missense, {"context"}).empty());
  EXPECT_TRUE(features_of(pack, change(exon3 - 1, 1, "T"), {"context"}).empty());
}

TEST(Decay, IsEscapedNearTheStartAndAfterTheLastJunction) {
  std::string codons;
  for (int count = 0; count < 99; ++count) codons += "CAA";
  const std::string part = "1\t.\t{0}\t{1}\t{2}\t.\t+\t0\tgene_id \"G\"; transcript_id \"T\";\n";
  std::string genes;
  for (const char* kind : {"exon", "CDS"}) {
    for (const auto& [first, last] : {std::pair(1, 300), std::pair(401, 700)}) {
      genes += format_erased(part, std::make_format_args(kind, first, last));
    }
  }
  const pack::Pack pack = tiny_pack(
      {.fasta = ">1\nATG" + codons + std::string(100, 'T') + codons + "TAA\n", .genes = genes});
  const auto escapes = [&](int64_t pos, const std::string& ref, const std::string& alt) {
    return features_of(pack, {"1", pos, ref, alt}, {"transcript"})["escapes_nmd"];
  };
  EXPECT_EQ(escapes(97, "C", "T"), 1);
  EXPECT_EQ(escapes(103, "C", "T"), 0);
  EXPECT_EQ(escapes(250, "C", "T"), 0);
  EXPECT_EQ(escapes(253, "C", "T"), 1);
  EXPECT_EQ(escapes(401, "C", "T"), 1);
  EXPECT_EQ(escapes(150, "AC", "A"), 1) << "the new frame has no stop before the last exon";
  EXPECT_TRUE(std::isnan(escapes(103, "C", "G")));
}

TEST_F(ModelGroups, OfAnSnvAreTheSameOnBothStrands) {
  for (int64_t pos = exon1 - 10; pos < gene_end + 10; ++pos) {
    const Record record = change(pos, 1, sequence()[pos - 1] == 'G' ? "T" : "G");
    const Features forward = features_of(pack, record, {"sequence"});
    for (const auto& [name, value] : features_of(pack, record.mirror(), {"sequence"})) {
      ASSERT_EQ(std::bit_cast<uint32_t>(value), std::bit_cast<uint32_t>(forward.at(name)))
          << name << " at " << pos;
    }
  }
}

TEST_F(ModelGroups, OfAnyChangeAreNumbersOrMissing) {
  Random random(4);
  for (int trial = 0; trial < 600; ++trial) {
    const Record record = random_change(random, trial % 5 == 0 ? 48 : 3);
    for (const Record& either : {record, record.mirror()}) {
      for (const auto& [name, value] : features_of(pack, either, {"sequence"})) {
        ASSERT_FALSE(std::abs(value) > 1000) << name << " of " << record.pos << record.ref;
      }
    }
  }
}

}  // namespace
}  // namespace varfed::features
