#include <gtest/gtest.h>

#include "annotate/allele_stream.hpp"
#include "io/copy_number.hpp"
#include "io/variant_reader.hpp"
#include "support/tiny_gene.hpp"

namespace varfed::annotate {
namespace {

using namespace testing::tiny_gene;

testing::TinyPack named_files() {
  testing::TinyPack all = files();
  all.genes = transcript("1", "FORWARD", "NM_1.2", "MANE_Select") +
              transcript("1", "FORWARD", "NR_4.1", "basic", gene_end, false) +
              transcript("2", "REVERSE", "NM_2.1") + transcript("MT", "MITO", "NM_3.1");
  const Record deletion = change(start_codon + 6, 3, "");
  all.clinvar = text(
      "##fileformat=VCFv4.2\n##fileDate=2025-01-31\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
      "1\t115\t1\tC\tA\t.\t.\tCLNSIG=Benign;RS=7\n1\t115\t2\tC\tT\t.\t.\tCLNSIG=Benign;RS=7\n"
      "1\t{}\t3\t{}\t{}\t.\t.\tCLNSIG=Pathogenic;RS=8\n"
      "1\t128\t4\tG\tC\t.\t.\tCLNSIG=Pathogenic;CLNREVSTAT=reviewed_by_expert_panel\n",
      deletion.pos, deletion.ref, deletion.alt);
  return all;
}

class Names : public ::testing::Test {
 protected:
  /// Each row's coordinates, transcript and names, and then its note.
  std::string rows(const std::string& typed, AlleleStream& from) {
    io::MemorySource source("pasted", typed);
    io::LineReader lines(source);
    io::Chunk chunk;
    io::VariantReader(lines).next_chunk(chunk);
    ParsedChunk parsed;
    from.read(chunk, parsed);
    std::string out;
    for (const io::Allele& allele : parsed.alleles) {
      const AnnotatedAllele& annotated = from.annotate(allele);
      if (!out.empty()) out += " | ";
      if (!annotated.scorable()) return out + "refused: " + std::string(annotated.note);
      const Hgvs& hgvs = from.annotator().hgvs(annotated.effect);
      if (allele.pos > 0)
        out += text("{}-{}-{}-{} ", allele.chrom, allele.pos, allele.ref, allele.alt);
      out +=
          text("{} {}",
               hgvs.coding.view().empty() ? term_name(annotated.effect.terms) : hgvs.coding.view(),
               hgvs.protein.view());
      if (!allele.note.empty()) out += text(" ({})", allele.note);
    }
    return out;
  }
  std::string rows(const std::string& typed) { return rows(typed, stream); }

  pack::Pack pack = testing::tiny_pack(named_files());
  Input input = {.name = "pasted", .pack = &pack};
  AlleleStream stream{input};
};

TEST_F(Names, OfTheDnaGiveCoordinatesAsAVcfHasThem) {
  for (const std::string typed : {"NM_1.2:c.5C>T", "NM_1:c.5C>T", "forward c.5c>t", "FORWARD c.C5T",
                                  "NM_1.2:n.15C>T", "FORWARD g.115C>T", "NM_1.2:c.5delCinsT"}) {
    EXPECT_EQ(rows(typed), "1-115-C-T c.5C>T p.Ala2Val") << typed;
  }
  EXPECT_EQ(rows("REVERSE c.5C>T"), "2-6086-G-A c.5C>T p.Ala2Val");
  EXPECT_EQ(rows("m.115C>T"), "MT-115-C-T c.5C>T p.Ala2Val");
  EXPECT_EQ(rows("NR_4.1:n.15C>T"), "1-115-C-T n.15C>T ");
  for (const std::string typed : {"FORWARD c.10_12del", "FORWARD c.7_9delAAA", "FORWARD c.8del3",
                                  "FORWARD c.7\u20139delAAA"}) {
    EXPECT_EQ(rows(typed), "1-116-TAAA-T c.10_12del p.Lys4del") << typed;
  }
  EXPECT_EQ(rows("FORWARD c.(20+1_21-1)_(48+1_49-1)dup"),
            text("refused: {}", io::duplication_note));
  EXPECT_EQ(rows("chr1:g.120_122del"), "chr1-116-TAAA-T c.10_12del p.Lys4del");
  EXPECT_TRUE(
      rows("FORWARD c.(20+1_21-1)_(48+1_49-1)del").ends_with("least that it spans is used)"));
}

TEST_F(Names, ThatDisagreeWithTheSequenceAreNeverScored) {
  EXPECT_EQ(rows("FORWARD c.5G>T"), "refused: the name says G but NM_1.2 has C there");
  EXPECT_EQ(rows("FORWARD c.4_5delGG"), "refused: the name says GG but NM_1.2 has GC there");
  EXPECT_EQ(rows("FORWARD c.4_5dupAA"), "refused: the name says AA but NM_1.2 has GC there");
  EXPECT_EQ(rows("FORWARD c.4_6delGC"), "refused: it states 2 bases, but its positions span 3");
  EXPECT_EQ(rows("FORWARD G2V"), "refused: the name says Gly but NM_1.2 has Ala at 2");
  EXPECT_EQ(rows("FORWARD c.19+1G>A"), "refused: no exon of NM_1.2 ends at c.19");
  EXPECT_EQ(rows("FORWARD c.20+90del"), "refused: this intron of NM_1.2 is shorter than 90 bases");
  EXPECT_EQ(rows("FORWARD c.58del"), "refused: the coding sequence of NM_1.2 ends at c.57");
  EXPECT_EQ(rows("OTHER c.5del"), "refused: the pack has no gene called 'OTHER'");
  EXPECT_EQ(rows("NM_1.2(REVERSE):c.5del"),
            "refused: NM_1.2 belongs to FORWARD, and not to REVERSE");
}

TEST_F(Names, SayWhatWasAssumed) {
  const std::string row = "1-115-C-T c.5C>T p.Ala2Val ";
  EXPECT_EQ(rows("NM_1.1:c.5C>T"), row + "(read on NM_1.2, since the pack lacks NM_1.1)");
  EXPECT_EQ(rows("FORWARD c.5C>T p.Ala1Val"),
            row + "(the name says p.Ala1Val, but its DNA change gives p.Ala2Val)");
  // A transcript that the pack lacks may count otherwise, unless the protein bears it out.
  EXPECT_EQ(rows("NM_9.1(FORWARD):c.5C>T p.A2V"), row + "(read on NM_1.2, which it fits)");
  EXPECT_TRUE(rows("NM_9.1(FORWARD):c.5C>T").starts_with("refused: the pack has NM_1.2 for"));
}

TEST_F(Names, OfAGeneWithTwoNumberingsSaySo) {
  testing::TinyPack two = named_files();
  two.genes +=
      "1\t.\tCDS\t201\t227\t.\t+\t0\tgene_id \"FORWARD\"; gene_name \"FORWARD\"; "
      "transcript_id \"NM_5.1\"; tag \"MANE_Plus_Clinical\";\n";
  const pack::Pack both = testing::tiny_pack(two);
  const Input its_input = {.pack = &both};
  AlleleStream its_stream(its_input);
  EXPECT_TRUE(rows("FORWARD c.5del", its_stream)
                  .ends_with("on NM_5.1 it is another variant, so name the transcript)"));
}

TEST_F(Names, OfAProteinGetCoordinatesOnlyWhereOneAlleleStandsOut) {
  EXPECT_EQ(
      rows("FORWARD A2V"),
      "1-115-C-T c.5C>T p.Ala2Val (read as c.5C>T, the only change of one base that gives it)");
  EXPECT_EQ(rows("FORWARD K4del"),
            "1-116-TAAA-T c.10_12del p.Lys4del (read as c.10_12del, the "
            "only change in ClinVar that gives it)");
  EXPECT_EQ(rows("REVERSE W6*"),
            "stop_gained p.Trp6Ter (the name has several readings: c.17G>A, "
            "c.18G>A; scored from the protein change alone)");
  EXPECT_EQ(rows("FORWARD p.(Ala2Trp)"),
            "missense_variant p.Ala2Trp (scored from the protein change alone)");
  EXPECT_TRUE(rows("FORWARD p.Asp5fs").starts_with("frameshift_variant p.Asp5fs"));
}

TEST_F(Names, OfAProteinAloneKeepClinvarsWordOnThatChange) {
  // TGT and TGC both give it, and ClinVar has one.
  const io::Allele named = {.chrom = ".", .alt = io::name_alt, .name = "FORWARD p.W6C"};
  EXPECT_FALSE(stream.annotate(named).variant.is_placed());
  EXPECT_TRUE(stream.known(named).same_change_is_pathogenic);
}

TEST_F(Names, ThatAreRsidsGiveEachOfTheirAlleles) {
  EXPECT_EQ(rows("rs8"), "1-116-TAAA-T c.10_12del p.Lys4del");
  const std::string note = " (rs7 stands for 2 alleles, and each has a row)";
  EXPECT_EQ(rows("rs7"),
            "1-115-C-A c.5C>A p.Ala2Asp" + note + " | 1-115-C-T c.5C>T p.Ala2Val" + note);
  EXPECT_TRUE(rows("rs9").starts_with("refused: the pack does not know this rsID"));
}

TEST_F(Names, ThatVarfedWritesReadBackToTheSameVariant) {
  Random random(4);
  int named = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    Record record = random_change(random, trial % 10 == 0 ? 120 : 4);
    if (trial % 2 == 0) record = record.mirror();
    const uint64_t identity = stream.annotate(record.allele()).variant.identity();
    std::vector<std::tuple<std::string, std::string, std::string>> names;
    for (const Effect& effect : stream.annotator().all_effects()) {
      const Hgvs& hgvs = stream.annotator().hgvs(effect);
      names.emplace_back(effect.transcript, hgvs.coding.view(), hgvs.protein.view());
    }
    for (const auto& [id, coding, protein] : names) {
      if (coding.empty()) continue;
      const std::string row = rows(text("{}:{} {}", id, coding, protein));
      ASSERT_TRUE(row.ends_with(text("{} {}", coding, protein))) << id << coding << " " << row;
      ASSERT_EQ(stream.annotator().annotated().variant.identity(), identity) << id << coding;
      ++named;
      if (protein.empty() || protein.ends_with('=')) continue;
      // "extTer?" allows any length.
      ASSERT_NE(rows(text("{}:{}", id, protein)).find(protein.substr(0, protein.find('?'))),
                std::string::npos)
          << protein;
    }
  }
  EXPECT_GT(named, 3000);
}

}  // namespace
}  // namespace varfed::annotate
