#include <gtest/gtest.h>

#include "io/variant_name.hpp"
#include "io/variant_reader.hpp"

namespace varfed::io {
namespace {

/// Each row that a text gives: a name, coordinates, or "?" for a line that cannot be read.
std::string rows_of(const std::string& content) {
  MemorySource source("pasted", content);
  LineReader lines(source);
  VariantReader reader(lines);
  std::string rows;
  while (reader.next()) {
    for (const Allele& allele : reader.alleles()) {
      if (!rows.empty()) rows += " | ";
      rows += !allele.name.empty() ? std::string(allele.name)
              : allele.alt == "<UNREAD>"
                  ? "?"
                  : text("{}-{}-{}-{}", allele.chrom, allele.pos, allele.ref, allele.alt);
    }
  }
  return rows;
}

TEST(Names, AreFoundHoweverAReportSpellsThem) {
  const std::pair<std::string, std::string> cases[] = {
      {"NM_000492.4:c.1521_1523del", "NM_000492.4:c.1521_1523del"},
      {"NM_000492.4(CFTR):c.1521_1523delCTT (p.Phe508del)",
       "NM_000492.4(CFTR):c.1521_1523delCTT p.Phe508del"},
      {"BRCA1 (NM_007294.4): c. 181 T > G, p.(Cys61Gly)",
       "NM_007294.4(BRCA1):c.181T>G p.(Cys61Gly)"},
      {"BRCA1 c.181T>G (NM_007294.4)", "NM_007294.4(BRCA1):c.181T>G"},
      {"NC_000017.11(NM_007294.4):c.212+1G>A", "NM_007294.4:c.212+1G>A"},
      {"BRCA1:NM_007294:exon4:c.T181G:p.C61G", "NM_007294:c.T181G p.C61G"},
      {"brca1 c.68_69delAG", "brca1 c.68_69delAG"},
      {"BRCA1c.68_69del", "BRCA1 c.68_69del"},
      {"HLA-A c.5del", "HLA-A c.5del"},
      {"TP53 R175H", "TP53 p.R175H"},
      {"braf v600e", "braf p.v600e"},
      {"PAH IVS12+1G>A", "PAH IVS12+1G>A"},
      {"BRAF-V600E", "BRAF p.V600E"},
      {"TP53 p.Arg175His (c.524G>A)", "TP53 c.524G>A p.Arg175His"},
      {"C1S c.880T>C", "C1S c.880T>C"},
      {"SEC24D NM_014822.4 c.613C>T", "NM_014822.4(SEC24D):c.613C>T"},
      {"BRCA1 HETEROZYGOUS c.181T>G", "BRCA1 c.181T>G"},
      {"C1R R301P", "C1R p.R301P"},
      {"CFTR \u0394F508", "CFTR p.deltaF508"},
      {"m.3243A>G", "m.3243A>G"},
      {"chr17:g.43,124,028_43,124,029del", "chr17:g.43,124,028_43,124,029del"},
      {"Chr17(GRCh37):g.41276045_41276046del", "Chr17(GRCh37):g.41276045_41276046del"},
      {"NC_000017.11:g.43106487A>C", "NC_000017.11:g.43106487A>C"},
      {"DMD c.(6438+1_6439-1)_(6614+1_6615-1)del", "DMD c.(6438+1_6439-1)_(6614+1_6615-1)del"},
      {"rs334", "rs334"}};
  for (const auto& [typed, name] : cases) {
    EXPECT_EQ(rows_of(typed), name);
    EXPECT_EQ(VariantName::read(name).written(), name);
  }
}

TEST(Names, TakeTheGeneThatBelongsToThem) {
  EXPECT_EQ(rows_of("TP53 R175H, R248Q and R273H"), "TP53 p.R175H | TP53 p.R248Q | TP53 p.R273H");
  EXPECT_EQ(rows_of("BRCA1 was clear, but c.5946del in the BRCA2 gene is a VUS"),
            "BRCA2 c.5946del");
  EXPECT_EQ(rows_of("c.68del BRCA1, c.5946del BRCA2"), "BRCA1 c.68del | BRCA2 c.5946del");
  EXPECT_EQ(rows_of("BRCA1 c.68del BRCA2 c.5946del"), "BRCA1 c.68del | BRCA2 c.5946del");
  EXPECT_EQ(rows_of("c.35del and c.101T>C in GJB2"), "GJB2 c.35del | GJB2 c.101T>C");
  EXPECT_EQ(rows_of("NM_004004.6:c.[35del];[101T>C]"),
            "NM_004004.6:c.35del | NM_004004.6:c.101T>C");
}

TEST(Names, TakeTheGeneOfAHeadingThatStandsJustAboveThem) {
  EXPECT_EQ(rows_of("Gene: BRCA1\nTranscript: NM_007294.4\nVariant: c.181T>G\n\n"
                    "BRCA2:\n- c.5946del\n- c.9976A>T\nExon 5 of another gene\nc.1A>G\n"),
            "NM_007294.4(BRCA1):c.181T>G | BRCA2 c.5946del | BRCA2 c.9976A>T | ? | c.1A>G");
}

TEST(Prose, LosesNoVariantAndNoLineCostsAnother) {
  EXPECT_EQ(rows_of("Dear colleague,\n\nPlease check the variant in each gene below\n"
                    "\u2022 MSH2\u00a0c.943\u20131G>A; rs334 and chr17:43106487 A>C.\n"
                    "2) 7\u2013117587778\u2013G\u2013T, TP53 R175H\n"
                    "- BRCA1 c.181T> and 185delAG\n"
                    "DMD exons 45 to 50 are missing\n"
                    "Kind regards,\nthe laboratory\n"),
            "MSH2 c.943-1G>A | rs334 | chr17-43106487-A-C | 7-117587778-G-T | TP53 p.R175H | "
            "BRCA1 c.181T> | BRCA1 185delAG | ?");
  EXPECT_EQ(rows_of("nonsense\n1-5-A-C\n"), "? | 1-5-A-C");
  EXPECT_EQ(rows_of("1-5-A*-C\nFamily 12 2019 has 3 cases\n1-5-A-C\n"), "? | ? | 1-5-A-C");
  // The further columns of a row describe its variant.
  EXPECT_EQ(rows_of("17\t43106487\tA\tC\tBRCA1\tc.181T>G\n"), "17-43106487-A-C");
  EXPECT_THROW(rows_of("nothing here\nnor here\n"), Error);
}

TEST(Names, ComeFromALabsSheet) {
  EXPECT_EQ(rows_of("Our variants\nGene;Transcript;cDNA change;Protein;Class\n"
                    "BRCA1;NM_007294.4;c.181T>G;p.(Cys61Gly);5\n"
                    "BRCA2;;5946del;;5\n"
                    "2-Sep;NM_004404.5;c.5A>G;p.?;2\n"
                    "TP53;;;R175H;5\n"
                    "MLH1;NM_000249.4;see report;;3\n"),
            "NM_007294.4(BRCA1):c.181T>G p.(Cys61Gly) | BRCA2 c.5946del | NM_004404.5:c.5A>G | "
            "TP53 p.R175H | ?");
  EXPECT_EQ(rows_of("chrom,pos,ref,alt,gene,hgvs_c\n1,5,A,C,ABC,c.1A>C\n,,,,ABC,c.2T>C\n"),
            "1-5-A-C | ABC c.2T>C");
  EXPECT_EQ(rows_of("gene,variant\nABC,c.2T>C\nABC,1-5-A-C\n"), "ABC c.2T>C | 1-5-A-C");
}

}  // namespace
}  // namespace varfed::io
