#include "io/variant_reader.hpp"

#include <gtest/gtest.h>

#include <array>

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
  EXPECT_EQ(read_record("<CNV>", "END=300;CN=3"), "duplications;");
  EXPECT_EQ(read_record("<CNV>", "END=300;CN=1", "chrX"), "copy-number;");
  EXPECT_EQ(read_record("<DEL>,<DUP>,<INV>,C[2:5[,N", "."),
            "deletion;duplications;inversions;breakends;REF;");
  EXPECT_EQ(read("1\t100\t300\tDUP\n"), "duplications;");
  EXPECT_EQ(read("chr,start,end,type\n1,100,300,Gain\n1,100,300,loss\n"),
            "duplications;1:[100,300);");
}

TEST(VariantReader, CopyNumberMeansTheSameInEveryFormat) {
  const std::string gain_normal_loss = "duplications;copy-number;1:[100,300);";
  const auto table = [](std::string_view columns, std::array<std::string_view, 3> cells) {
    std::string file(columns);
    for (const std::string_view cell : cells) file += text("1\t100\t300\t{}\n", cell);
    return read(file);
  };
  EXPECT_EQ(table("chr\tstart\tend\tlog2\n", {"0.6", "-0.1", "-0.9"}), gain_normal_loss);
  EXPECT_EQ(table("chr\tstart\tend\tlog2\tcn\n", {"0.3\t3", "-0.5\t2", "-0.3\t1"}),
            gain_normal_loss);
  EXPECT_EQ(table("chr\tstart\tend\ttype\tcn\n", {"CNV\t4", "CNV\t2", "CNV\t1"}), gain_normal_loss);
  EXPECT_EQ(table("chr\tstart\tend\tEvent\n", {"CN Gain", "Loss of heterozygosity", "CN Loss"}),
            gain_normal_loss);
  EXPECT_EQ(table("chr\tstart\tend\tBefund\n", {"Dup", "normal", "Del"}), gain_normal_loss);
  EXPECT_EQ(table("", {"3\tgain", "CN2", "S1\t1"}), gain_normal_loss);
  EXPECT_EQ(read("chr,start,end,type,cn\nX,100,300,CNV,1\nX,100,300,loss,1\n1,100,300,loss,3\n"),
            "copy-number;X:[100,300);copy-number;");
  EXPECT_EQ(read("1\t100\t300\texon7\t0\t+\n1\t100\t300\t.\t960\n"), "1:[100,300);1:[100,300);");
  EXPECT_EQ(read_record("<CNV:TR>", "SVLEN=60;CN=0.5"), "tandem;");
}

TEST(VariantReader, AColumnThatMayDenyALossAndIsNotUnderstoodIsNamed) {
  EXPECT_TRUE(fails_with([] { read("1\t100\t300\tS1\t4\n"); }, "line 1: column 5 holds '4'"));
  EXPECT_TRUE(fails_with([] { read("1\t100\t300\t0.4\n"); }, "column 4 holds '0.4'"));
  EXPECT_TRUE(fails_with([] { read("chr,start,end,type\n1,100,300,no deletion\n"); },
                         "column 'type' holds 'no deletion'"));
  EXPECT_TRUE(fails_with([] { read("chr,start,end,Probe ratio\n1,100,300,0.6\n"); },
                         "column 'Probe ratio'"));
}

TEST(VariantReader, WhereEndAndLengthDisagreeTheVersionDecidesAndANoteSaysSo) {
  for (const auto& [version, end] : {std::pair{"4.3", 300}, {"4.4", 150}, {"4.5", 150}}) {
    VcfHeader versioned{.meta_lines = {text("##fileformat=VCFv{}", version)}};
    VcfRecord record;
    std::vector<Allele> alleles;
    VcfParser("in", versioned)
        .parse("1\t100\t.\tC\t<DEL>\t.\t.\tEND=300;SVLEN=50", 1, record, alleles);
    EXPECT_EQ(alleles.at(0).span_end, end);
    EXPECT_TRUE(alleles[0].note.starts_with("END and SVLEN disagree"));
  }
}

TEST(VariantReader, ReadsTablesAsTheirToolsWriteThem) {
  EXPECT_EQ(read("\"start.p\",\"end.p\",\"type\",\"start\",\"end\",\"chromosome\",\"reads.ratio\"\n"
                 "4,6,\"deletion\",101,300,\"X\",0.5\n7,9,\"duplication\",401,500,\"1\",1.5\n"),
            "X:[100,300);duplications;");
  EXPECT_EQ(read("CNV.ID\tStart.b\tEnd.b\tCNV.type\tStart\tEnd\tChromosome\n"
                 "1\t4\t6\tdeletion\t101\t300\t1\n"),
            "1:[100,300);");
  EXPECT_EQ(
      read("Chr\tStart\tEnd\tRef\tAlt\tOtherinfo\n1\t7\t8\tCT\t-\thet\t9\t9\t9\t9\t9\t9\t9\t9\n"
           "1\t101\t300\t0\t-\thet\t9\t9\t9\t9\t9\t9\t9\t9\n"),
      "1:7 CT>-;1:[100,300);");
  EXPECT_EQ(read("Chr,Position (GRCh37),Ref [+],Alt hg19\n1,7,C,T\n"), "1:7 C>T;");
}

TEST(VariantReader, ABuildInAHeadingIsTheFilesBuild) {
  MemorySource source("in", "Chr,Start (hg19),End (hg19)\n1,100,300\n");
  LineReader lines(source);
  EXPECT_EQ(VariantReader(lines).header().lines(), "##reference=GRCh37\n");
}

TEST(VariantReader, ARowThatHoldsNoVariantCostsNoOther) {
  EXPECT_EQ(
      read("chr,pos,ref,alt,,\n1,7,C,T,,ask Dr A\n1,8,C,,,\n,,C,T,,\n1,9,C,T,a,b,c\nTotal,4,,,,\n"),
      "1:7 C>T;line;line;line;line;");
  EXPECT_TRUE(
      fails_with([] { read("chr,pos,ref,alt\n1,7,C,\n"); }, "line 2: column 'alt' is empty"));
}

TEST(VariantReader, EveryVariantOnALineIsRead) {
  for (const char* line : {"1:7 C>T, 2:9 A>G", "1-7-C-T,2-9-A-G", "1:7:C:T;2:9:A:G",
                           "1 7 C T 2 9 A G", "1,7,C,T,2,9,A,G", "1:7C>T (het) and 2:9A>G"}) {
    EXPECT_EQ(read(line), "1:7 C>T;2:9 A>G;") << line;
  }
  for (const char* line : {"1:7 C>T, C>G", "1:7:C:T,G", "1 7 C/T/G"}) {
    EXPECT_EQ(read(line), "1:7 C>T;1:7 C>G;") << line;
  }
  EXPECT_EQ(read("1 100 300, 2 400 500 dup"), "1:[100,300);duplications;");
  EXPECT_EQ(read("1\t100\t300\tx\t0\t+\t100\t300\t0\t3\t10,20,30,\t0,50,170,"), "1:[100,300);");
}

TEST(VariantReader, AMalformedRecordIsAnErrorWithItsLine) {
  EXPECT_TRUE(fails_with([] { read(header + "1\t1x\t.\tC\tT\t.\t.\t.\n"); }, "in, line 3: POS"));
  EXPECT_TRUE(fails_with([] { read(header + "1\t10\t.\tC\tT\t.\n"); }, "expected 8 columns"));
  EXPECT_TRUE(fails_with([] { read_record("T,", "."); }, "ALT '' at 1:100"));
  EXPECT_TRUE(fails_with([] { read("\nno variant\n"); }, "line 2: 'no variant'"));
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
