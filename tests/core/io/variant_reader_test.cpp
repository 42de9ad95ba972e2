#include "io/variant_reader.hpp"

#include <gtest/gtest.h>

#include "io/vcf_record.hpp"
#include "support/errors.hpp"

namespace varfed::io {
namespace {

using testing::fails_with;

const std::string header = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";

std::string read(const std::string& file) {
  MemorySource source("in", file);
  LineReader lines(source);
  VariantReader reader(lines);
  std::string all;
  while (reader.next()) {
    for (const Allele& allele : reader.alleles()) {
      if (allele.form == Allele::Form::bases) {
        all += text("{}:{} {}>{};", allele.chrom, allele.pos, allele.ref, allele.alt);
      } else if (allele.form == Allele::Form::span) {
        all += text("{}:[{},{});", allele.chrom, allele.span_start, allele.span_end);
      } else {
        all += text("{};", allele.note.substr(0, allele.note.find(' ')));
      }
    }
  }
  return all;
}

std::string read_record(std::string_view alt, std::string_view info, std::string_view chrom = "1") {
  return read(header + text("{}\t100\t.\tC\t{}\t.\t.\t{}\n", chrom, alt, info));
}

TEST(VariantReader, ReadsEveryWayOfWritingOneVariant) {
  for (const std::string& file : std::vector<std::string>{
           header + "1\t20915172\t.\tC\tT\t.\t.\t.\t\t\n\n",
           header + "1\t20915172\t.\tC\tT,*,<NON_REF>",
           "#CHROM\tPOS\tID\tREF\tALT\n1\t20915172\t.\tC\tT\n",
           "##fileformat=VCFv4.2\n#CHROM POS ID REF ALT\n1  20915172 . C T\n",
           "1\t20915172\trs1\tC\tT\t50\tPASS\t.\n",
           "1,20915172,C,T\n",
           "# my variants, by position\n1-20915172-C-T\n",
           "1:20915172:C:T",
           " 1:20,915,172 C>T ",
           "1:g.20915172C>T",
           "1 20915172 20915172 C T",
           "chr pos ref alt\n1 20915172 C T\n",
           "Patient 12;;;\n\nChromosome;Position;Reference;Alternate\n1;20915172;C;T\n",
           "Gene,Variant ID\n1-Mar,1-20915172-C-T\n",
       }) {
    EXPECT_EQ(read(file), "1:20915172 C>T;") << file;
  }
}

TEST(VariantReader, ADeletionSpansTheBasesAfterPos) {
  for (const char* info : {"END=300", "SVLEN=-200", "SVLEN=200", "CIEND=1,2;SVLEN=-200;END=300"}) {
    EXPECT_EQ(read_record("<DEL>", info), "1:[100,300);") << info;
  }
  EXPECT_EQ(read_record("<DEL>,<DEL:ME>", "END=300;SVLEN=50,200"), "1:[100,150);1:[100,300);");
  EXPECT_EQ(read("track name=x\n1\t100\t300\n"), "1:[100,300);");
  EXPECT_EQ(read("chrom\tstart\tend\n1\t100\t300\n"), "1:[100,300);");
}

TEST(VariantReader, OnlyALossIsADeletion) {
  EXPECT_EQ(read_record("<CNV>", "END=300;CN=1"), "1:[100,300);");
  EXPECT_EQ(read_record("<CNV>", "END=300;CN=3"), "copy-number;");
  EXPECT_EQ(read_record("<CNV>", "END=300;CN=1", "chrX"), "copy-number;");
  EXPECT_EQ(read_record("<DEL>,<DUP>,<INV>,C[2:5[,N", "."),
            "deletion;duplications;inversions;breakends;REF;");
  EXPECT_EQ(read("1\t100\t300\tDUP\n"), "duplications;");
  EXPECT_EQ(read("chr,start,end,type\n1,100,300,Gain\n1,100,300,loss\n"),
            "duplications;1:[100,300);");
}

TEST(VariantReader, AMalformedRecordIsAnErrorWithItsLine) {
  EXPECT_TRUE(fails_with([] { read(header + "1\t1x\t.\tC\tT\t.\t.\t.\n"); }, "in, line 3: POS"));
  EXPECT_TRUE(fails_with([] { read(header + "1\t10\t.\tC\tT\t.\n"); }, "expected 8 columns"));
  EXPECT_TRUE(fails_with([] { read_record("T,", "."); }, "ALT '' at 1:100"));
  EXPECT_TRUE(fails_with([] { read("1-10-C-T\nBRCA1 c.68del\n"); }, "line 2: 'BRCA1 c.68del'"));
  EXPECT_TRUE(fails_with([] { read("##fileformat=VCFv4.2\n"); }, "truncated"));
  EXPECT_TRUE(fails_with([] { read("\n"); }, "in is empty"));
  EXPECT_TRUE(fails_with([] { read_record(std::string(20'000, ','), "."); }, "limit of 10000"));
}

TEST(Genotype, TellsWhichAllelesAreCarried) {
  EXPECT_EQ(is_carried("0|2", 1), Carried::yes);
  EXPECT_EQ(is_carried("1", 0), Carried::yes);
  EXPECT_EQ(is_carried("./1", 0), Carried::yes);
  EXPECT_EQ(is_carried("0/12", 0), Carried::no);
  EXPECT_EQ(is_carried("0/.", 0), Carried::unknown);
  EXPECT_EQ(is_carried("", 0), Carried::unknown);
}

}  // namespace
}  // namespace varfed::io
