// The gene and its ClinVar are made up.
#include <gtest/gtest.h>

#include "annotate/allele_stream.hpp"
#include "io/variant_reader.hpp"
#include "support/tiny_gene.hpp"

namespace varfed::annotate {
namespace {

using namespace testing::tiny_gene;
using pack::Significance;

const std::string columns = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";

std::string line(const Record& record, std::string_view info = ".", std::string_view id = ".") {
  return text("{}\t{}\t{}\t{}\t{}\t.\t.\t{}\n", record.chrom, record.pos, id, record.ref,
              record.alt, info);
}

std::string classified(const Record& record, std::string_view significance) {
  return line(record,
              text("CLNREVSTAT=criteria_provided,_single_submitter;CLNSIG={}", significance));
}

/// Hands `check` what is known of each allele, and its number.
template <class Check>
void for_each_known(const std::string& vcf, const pack::Pack* pack, const Check& check) {
  io::MemorySource source("in.vcf", "##fileformat=VCFv4.2\n" + vcf);
  io::LineReader lines(source);
  io::VariantReader reader(lines);
  const Input input{"in.vcf", reader.header(), pack};
  AlleleStream stream(input);
  io::Chunk chunk;
  ParsedChunk parsed;
  ASSERT_TRUE(reader.next_chunk(chunk));
  stream.read(chunk, parsed);
  for (size_t index = 0; index < parsed.alleles.size(); ++index) {
    stream.annotate(parsed.alleles[index]);
    check(stream.known(parsed.alleles[index], parsed.records[0].id), index);
  }
}

pack::Pack pack_with(const std::string& clinvar) {
  testing::TinyPack sources = files();
  sources.clinvar = columns + clinvar;
  return testing::tiny_pack(sources);
}

TEST(Known, PathogenicChangesOfTheSameResidueAreFoundOnBothStrandsAndAcrossAnIntron) {
  // Codon 7 is CAG, glutamine. Its last base starts exon 2.
  for (const bool mirrored : {false, true}) {
    const auto on_strand = [&](const Record& record) {
      return mirrored ? record.mirror() : record;
    };
    const pack::Pack pack =
        pack_with(classified(on_strand({"1", 129, "C", "G"}), "Pathogenic") +
                  classified(on_strand({"1", 129, "C", "T"}), "Pathogenic") +
                  classified(on_strand({"1", 130, "A", "C"}), "Benign") +
                  line(on_strand({"1", 130, "A", "T"}), "CLNSIG=Pathogenic") +
                  classified(on_strand({"1", 201, "G", "C"}), "Likely_pathogenic"));
    const std::string asked = line(on_strand({"1", 201, "G", "T"})) +
                              line(on_strand({"1", 129, "C", "G"})) +
                              line(on_strand({"1", 202, "C", "A"}));
    for_each_known(columns + asked, &pack, [](const Known& known, size_t index) {
      constexpr std::string_view expected[] = {"p.Gln7Glu&p.Gln7His", "p.Gln7His", ""};
      EXPECT_EQ(known.same_residue, expected[index]);
      EXPECT_EQ(known.same_change_is_pathogenic, index == 0);
      EXPECT_EQ(known.other_change_is_pathogenic, index < 2);
      EXPECT_EQ(known.clinvar.significance,
                index == 1 ? Significance::pathogenic : Significance::none);
    });
  }
}

TEST(Known, AReferenceBaseThatClinvarClassifiesIsNoticed) {
  const pack::Pack pack = pack_with(classified({"1", 129, "C", "."}, "Pathogenic"));
  for_each_known(columns + line({"1", 129, "C", "G"}) + line({"1", 130, "A", "G"}), &pack,
                 [](const Known& known, size_t index) {
                   EXPECT_EQ(known.clinvar.significance, Significance::none);
                   EXPECT_EQ(known.reference_class,
                             index == 0 ? Significance::pathogenic : Significance::none);
                 });
}

TEST(Known, AnAlleleWithoutSequenceStillHasItsClass) {
  const Record in_gap{"1", gap + 5, "AC", "A"};
  const pack::Pack pack = pack_with(classified(in_gap, "Pathogenic"));
  for_each_known(columns + line(in_gap), &pack, [](const Known& known, size_t) {
    EXPECT_EQ(known.clinvar.significance, Significance::pathogenic);
  });
}

TEST(Known, EachAltGetsItsOwnValuesFromInfo) {
  const std::string record =
      line({"1", 129, "C", "G,T"},
           "dbNSFP_REVEL_score=0.25,0.75;CLNSIG=Benign,Pathogenic;AF=0.5,0.5;"
           "SpliceAI=T|G1|0.1|0.5|0|0|7|-3|1|1,G|G1|0|0|0.125|0|1|1|1|1",
           "COSV1;rs77");
  for_each_known(columns + record, nullptr, [](const Known& known, size_t index) {
    EXPECT_EQ(known.revel, index == 0 ? 0.25 : 0.75);
    EXPECT_EQ(known.spliceai, index == 0 ? 0.125 : 0.5);
    EXPECT_EQ(known.clinvar.significance,
              index == 0 ? Significance::benign : Significance::pathogenic);
    EXPECT_EQ(known.frequency, std::nullopt) << "AF is the file's own cohort's";
    EXPECT_EQ(known.rsid, 77U);
  });
}

TEST(Known, VepsFieldsAreRead) {
  const std::string declaration =
      "##INFO=<ID=CSQ,Number=.,Type=String,Description=\"Format: Allele|Consequence|SYMBOL|"
      "Existing_variation|CLIN_SIG|am_pathogenicity|REVEL|SpliceAI_pred_DS_AG|SpliceAI_pred_DS_DL|"
      "ClinVar|ClinVar_CLNSIG|ClinVar_CLNREVSTAT|ClinVar_CLNDN\">\n";
  const std::string record =
      line({"1", 129, "C", "G"},
           "CSQ=G|missense_variant|G1|CM1&rs5|uncertain_significance&pathogenic|0.875|.&0.5|0|0.25|"
           "12|Pathogenic|criteria_provided&_multiple_submitters&_no_conflicts|Made_up");
  for_each_known(declaration + columns + record, nullptr, [](const Known& known, size_t) {
    EXPECT_EQ(std::tuple(known.rsid, known.alphamissense, known.revel, known.spliceai),
              std::tuple(5U, 0.875, 0.5, 0.25));
    EXPECT_EQ(known.clinvar.significance, Significance::pathogenic);
    EXPECT_EQ(std::tuple(known.clinvar.stars, known.clinvar.id, known.clinvar.disease),
              std::tuple(2, 12U, "Made up"));
  });
}

}  // namespace
}  // namespace varfed::annotate
