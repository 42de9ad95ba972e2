// The databases here are made up, in the layouts of ClinVar's and dbSNP's VCFs.
#include <gtest/gtest.h>

#include "base/format.hpp"
#include "base/random.hpp"
#include "support/errors.hpp"
#include "support/tiny_pack.hpp"

namespace varfed::pack {
namespace {

using namespace testing;

const std::string one_gene = "G\tT1\t1\t+\t0\t9\t0\t9\t1\t0,\t9,\n";

std::string vcf(const std::string& records, const std::string& meta = "") {
  return "##fileformat=VCFv4.1\n" + meta + "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n" +
         records;
}

std::string generated_bases(size_t count) {
  Random random(7);
  std::string bases;
  while (bases.size() < count) bases += "ACGT"[random.below(4)];
  return bases;
}

TEST(Known, AFrequencyIsFoundHoweverTheSitesFileSpeltTheAllele) {
  const Pack pack =
      tiny_pack({.fasta = ">1\nGGCACACATTGG",
                 .genes = one_gene,
                 .frequencies = vcf("chr1\t1\t.\tGG\tAG,GT,G\t.\tPASS\tAF=0.25,0.5,.\n"
                                    "chr1\t6\t.\tACA\tA\t.\t.\tAC=1;AF=0.125\n"
                                    "chr1\t5\t.\tC\tCAC\t.\t.\tAF=1e-3\n"
                                    "chr1\t9\t.\tT\tA\t.\tAC0\tAF=0.5\n")});
  PackCursor cursor(pack);
  EXPECT_EQ(cursor.known(0, 0, 1, "A").frequency, 0.25F);
  EXPECT_EQ(cursor.known(0, 1, 2, "T").frequency, 0.5F);
  EXPECT_EQ(cursor.known(0, 2, 4, "").frequency, 0.125F);
  EXPECT_EQ(cursor.known(0, 2, 2, "CA").frequency, 1e-3F);
  EXPECT_EQ(cursor.known(0, 2, 2, "AC").frequency, std::nullopt);
  EXPECT_EQ(cursor.known(0, 0, 1, "").frequency, std::nullopt);
  EXPECT_EQ(cursor.known(0, 0, 1, "C").frequency, std::nullopt);
  EXPECT_EQ(cursor.known(0, 8, 9, "A").frequency, std::nullopt) << "it failed a filter";
}

TEST(Known, EachOfManyAllelesIsFoundByPlaceAndByRsid) {
  const auto rsid_at = [](uint32_t at) { return at * 2'654'435'761U; };
  std::string records;
  for (int at = 1; at <= 1000; ++at) {
    records += text("1\t{0}\trs{1}\tA\tC,G,T\t.\t.\tAF=0,{0}e-4,1\n", at, rsid_at(at));
  }
  const Pack pack = tiny_pack(
      {.fasta = ">1\n" + std::string(1000, 'A'), .genes = one_gene, .frequencies = vcf(records)});
  PackCursor cursor(pack);
  for (int at = 0; at < 1000; ++at) {
    const KnownFacts facts = cursor.known(0, at, at + 1, "G");
    ASSERT_NEAR(facts.frequency.value_or(-1), (at + 1) * 1e-4, 1e-7);
    ASSERT_EQ(facts.rsid, rsid_at(at + 1));
    ASSERT_EQ(cursor.find_rsid(facts.rsid),
              (std::vector<RsidAllele>{
                  {0, at, at + 1, "C"}, {0, at, at + 1, "G"}, {0, at, at + 1, "T"}}));
  }
  EXPECT_TRUE(cursor.find_rsid(5).empty());
}

TEST(Known, DbsnpsListsStartWithTheReferenceAllele) {
  const Pack pack = tiny_pack(
      {.fasta = ">1\nGGCACACATTGG",
       .genes = one_gene,
       .frequencies = vcf("1\t3\trs7\tC\tA,T\t.\t.\tRS=7;CAF=0.75,0.25,.;TOPMED=0.75,0.125,0.125\n",
                          "##INFO=<ID=CAF,Number=.,Type=String,Description=\"\">\n")});
  PackCursor cursor(pack);
  EXPECT_EQ(cursor.known(0, 2, 3, "A").frequency, 0.25F);
  EXPECT_EQ(cursor.known(0, 2, 3, "T").frequency, 0.125F);
}

TEST(Known, ClinvarsWordingsBecomeOneClass) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"Pathogenic", "Pathogenic"},
      {"Pathogenic,_drug_response", "Pathogenic"},
      {"Pathogenic/Likely_pathogenic/Pathogenic,_low_penetrance|other",
       "Pathogenic/Likely_pathogenic"},
      {"Likely_pathogenic/Likely_risk_allele", "Likely_pathogenic"},
      {"Established_risk_allele", "risk_factor"},
      {"Uncertain_risk_allele", "Uncertain_significance"},
      {"Conflicting_classifications_of_pathogenicity|risk_factor", "Conflicting"},
      {"Conflicting_interpretations_of_pathogenicity", "Conflicting"},
      {"benign&likely_benign", "Benign/Likely_benign"},
      {"Pathogenic(2)|Uncertain_significance(1)", "Conflicting_with_pathogenic"},
      {"likely_benign&uncertain_significance", "Conflicting"},
      {"drug_response", "drug_response"},
      {"not_provided", "other"},
      {".", ""}};
  for (const auto& [written, name] : cases) {
    EXPECT_EQ(name_of(parse_significance(written)), name) << written;
  }
  EXPECT_EQ(stars_of("criteria_provided,_multiple_submitters,_no_conflicts"), 2);
  EXPECT_EQ(stars_of("criteria_provided,_conflicting_classifications"), 1);
  EXPECT_EQ(stars_of("no_assertion_criteria_provided"), 0);
}

/// A gene of two exons, with a pathogenic and a benign variant deep in its intron.
class Exome : public ::testing::Test {
 protected:
  std::string record(int pos, int id, std::string_view significance) const {
    const char ref = bases[pos - 1];
    return text(
        "1\t{}\t{}\t{}\t{}\t.\t.\tCLNDN=not_provided|A_made-up_disease;CLNREVSTAT="
        "reviewed_by_expert_panel;CLNSIG={};RS={}\n",
        pos, id, ref, ref == 'A' ? 'C' : 'A', significance, id + 100);
  }
  KnownFacts facts_at(PackCursor& cursor, int pos) const {
    return cursor.known(0, pos - 1, pos, bases[pos - 1] == 'A' ? "C" : "A");
  }
  TinyPack with(const std::string& records, const std::string& date) const {
    return {.fasta = ">1\n" + bases,
            .genes = "G\tT1\t1\t+\t1000\t9030\t1000\t9030\t2\t1000,9000,\t1030,9030,\n",
            .clinvar = records.empty() ? "" : vcf(records, "##fileDate=" + date + "\n"),
            .exome = true};
  }

  const std::string bases = generated_bases(12'000);
  const std::string older = record(1010, 1, "Benign") + record(1150, 2, "Pathogenic") +
                            record(5000, 3, "Likely_pathogenic") + record(7000, 4, "Benign");
};

TEST_F(Exome, KeepsExonsAndTheNeighbourhoodOfPathogenicVariants) {
  const Pack pack = tiny_pack(with(older, "2024-03-01"));
  pack.verify();
  PackCursor cursor(pack);
  EXPECT_EQ(pack.clinvar_date(), "2024-03-01");
  for (const auto [start, end] : {io::Span{950, 1080}, {1099, 1200}, {4949, 5050}}) {
    EXPECT_TRUE(cursor.covers(0, start, end));
    std::string read(end - start + 80, ' ');
    cursor.read_bases(0, start - 40, read);
    EXPECT_EQ(read, bases.substr(start - 40, read.size()));
  }
  EXPECT_FALSE(cursor.covers(0, 6999, 7000));
  const KnownFacts deep = facts_at(cursor, 5000);
  EXPECT_EQ(deep.clinvar.significance, Significance::likely_pathogenic);
  EXPECT_EQ(deep.clinvar.stars, 3);
  EXPECT_EQ(deep.clinvar.id, 3U);
  EXPECT_EQ(deep.clinvar.disease, "A made-up disease");
  EXPECT_EQ(deep.rsid, 103U);
  EXPECT_EQ(facts_at(cursor, 7000).clinvar.significance, Significance::none);
}

TEST_F(Exome, SitesWithDifferentClinvarsShareTheReferenceFingerprint) {
  const Pack without = tiny_pack(with("", ""));
  const Pack first = tiny_pack(with(older, "2024-03-01"));
  const Pack second = tiny_pack(with(record(3000, 9, "Pathogenic"), "2025-03-01"));
  EXPECT_NE(first.fingerprint(), second.fingerprint());
  EXPECT_EQ(first.reference_fingerprint(), without.fingerprint());
  EXPECT_EQ(second.reference_fingerprint(), without.fingerprint());
  TinyPack other_genome = with(older, "2024-03-01");
  other_genome.fasta[1020] = other_genome.fasta[1020] == 'A' ? 'C' : 'A';
  EXPECT_NE(tiny_pack(other_genome).reference_fingerprint(), without.fingerprint());
}

TEST_F(Exome, ARefreshReplacesClinvarAndKeepsTheRest) {
  const auto refreshed = [&](const Pack& pack) {
    io::MemorySource newer("new.vcf", with(record(1010, 1, "Pathogenic"), "20250301").clinvar);
    io::MemorySink sink;
    refresh_clinvar(pack, newer, sink);
    return pack_from(std::move(sink.bytes));
  };
  const Pack first = tiny_pack(with(older, "2024-03-01"));
  const Pack pack = refreshed(first);
  pack.verify();
  PackCursor cursor(pack);
  EXPECT_EQ(pack.clinvar_date(), "2025-03-01");
  EXPECT_EQ(pack.reference_fingerprint(), first.reference_fingerprint());
  EXPECT_EQ(facts_at(cursor, 1010).clinvar.significance, Significance::pathogenic);
  EXPECT_EQ(facts_at(cursor, 5000).clinvar.significance, Significance::none);
  EXPECT_EQ(cursor.base(0, 4999), bases[4999]);
  EXPECT_EQ(refreshed(pack).fingerprint(), pack.fingerprint());

  const Pack released = open_pack("tests/core/pack/version1.vfpack");
  EXPECT_EQ(refreshed(released).reference_fingerprint(), released.fingerprint());
}

TEST_F(Exome, KeepsOneTranscriptForEachGene) {
  const auto transcript = [](std::string_view gene, std::string_view id, std::string_view kind,
                             std::string_view tag) {
    return text(
        "1\t.\texon\t101\t130\t.\t+\t.\tgene_id \"{}\"; transcript_id \"{}\"; "
        "gene_type \"{}\"; tag \"{}\";\n",
        gene, id, kind, tag);
  };
  TinyPack files = with("", "");
  files.genes = transcript("A", "A1", "protein_coding", "MANE_Select") +
                transcript("A", "A2", "protein_coding", "basic") +
                transcript("B", "B1", "snRNA", "Ensembl_canonical") +
                transcript("C", "C1", "processed_pseudogene", "Ensembl_canonical");
  const Pack pack = tiny_pack(files);
  PackCursor cursor(pack);
  std::vector<std::string_view> ids;
  for (const Transcript& kept : cursor.transcripts(0)) ids.push_back(kept.id);
  EXPECT_EQ(ids, (std::vector<std::string_view>{"A1", "B1"}));
}

TEST_F(Exome, AVcfThatIsNotClinvarIsRefused) {
  EXPECT_TRUE(fails_with([&] { tiny_pack(with("1\t5\t.\tA\tC\t.\t.\tAF=1\n", "")); }, "CLNSIG"));
}

}  // namespace
}  // namespace varfed::pack
