#include "annotate/normaliser.hpp"

#include <gtest/gtest.h>

#include "support/tiny_gene.hpp"

namespace varfed::annotate {
namespace {

using namespace testing::tiny_gene;

class Alleles : public ::testing::Test {
 protected:
  /// Such as "1:116-119 AAA>", or the note.
  std::string spelling_of(const io::Allele& allele) {
    normaliser.normalise(allele, annotated);
    const Variant& v = annotated.variant;
    if (!annotated.scorable()) return std::string(annotated.note);
    return text("{}:{}-{} {}>{}", v.contig, v.start, v.end, v.ref, v.alt);
  }
  std::string spelling(const Record& record) { return spelling_of(record.allele()); }
  Problem problem(const Record& record) {
    spelling(record);
    return annotated.problem;
  }

  pack::Pack pack = testing::tiny_pack(files());
  pack::PackCursor cursor{pack};
  Normaliser normaliser{&cursor};
  AnnotatedAllele annotated;
};

TEST_F(Alleles, LoseTheirCaseAndTheBasesThatTheyShare) {
  EXPECT_EQ(spelling({"Chr1", start_codon, "at", "gT"}), "1:110-111 A>G");
  EXPECT_EQ(spelling({"NC_000001.11", start_codon - 1, "CATG", "CGTG"}), "1:110-111 A>G");
}

TEST_F(Alleles, OfOneIndelHaveOneSpelling) {
  for (const Record& record : {Record{"1", 116, "TAAA", "T"}, Record{"1", 120, "AAAG", "G"},
                               Record{"1", 118, "AAA", "-"}, Record{"1", 119, "AAAAGA", "AGA"}}) {
    EXPECT_EQ(spelling(record), "1:116-119 AAA>");
  }
  EXPECT_EQ(spelling_of(
                {.chrom = "1", .form = io::Allele::Form::span, .span_start = 119, .span_end = 122}),
            "1:116-119 AAA>");
  EXPECT_EQ(spelling({"1", exon2 + 20, "-", "AGA"}), "1:213-213 >GAA");
}

TEST_F(Alleles, KeepTheirMeaningAndCannotMoveFurtherLeft) {
  Random random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    const Record record = random_change(random, 4);
    ASSERT_EQ(problem(record), Problem::none);
    const Variant& variant = annotated.variant;
    const std::string_view around = std::string_view(sequence()).substr(0, 400);
    ASSERT_EQ(std::string(around).replace(variant.start, variant.end - variant.start, variant.alt),
              std::string(around).replace(record.pos - 1, record.ref.size(), record.alt));
    ASSERT_EQ(variant.ref, around.substr(variant.start, variant.end - variant.start));
    const std::string_view moved = variant.is_insertion() ? variant.alt : variant.ref;
    if (variant.is_insertion() || variant.is_deletion()) {
      ASSERT_NE(moved.back(), around[variant.start - 1]);
    }
  }
}

TEST_F(Alleles, ThatDisagreeWithTheGenomeNameBothBases) {
  EXPECT_EQ(spelling({"1", start_codon, "C", "T"}), "REF has C but the genome has A");
  EXPECT_EQ(annotated.problem, Problem::ref_mismatch);
  EXPECT_EQ(problem({"1", start_codon, "CT", "CG"}), Problem::ref_mismatch);
  EXPECT_EQ(problem({"1", length + 1, "C", "T"}), Problem::ref_mismatch);
  Record long_deletion = change(exon1, 200, "");
  long_deletion.ref[exon2 - exon1 + 1] = 'T';
  EXPECT_TRUE(spelling(long_deletion).ends_with(" at 201"));
}

TEST_F(Alleles, WithoutSequenceAreNoMismatch) {
  EXPECT_EQ(problem({"1", gap, "A", "T"}), Problem::no_sequence);
  EXPECT_EQ(problem({"1", gap + 5, "-", "T"}), Problem::no_sequence);
  EXPECT_EQ(problem({"1", gap, std::string(80, 'A'), "A"}), Problem::none);
}

TEST_F(Alleles, ThatMakeNoSenseSayWhy) {
  EXPECT_EQ(problem({"hs37d5", 5, "A", "T"}), Problem::unknown_contig);
  EXPECT_EQ(problem({"chr1_KI270706v1_random", 5, "A", "T"}), Problem::unknown_contig);
  EXPECT_EQ(problem({"1", 0, "A", "T"}), Problem::invalid_allele);
  EXPECT_EQ(problem({"1", INT64_MAX, "A", "T"}), Problem::ref_mismatch);
  for (const char* alt : {"a", "N", "R", "A/T", "7"}) {
    EXPECT_EQ(problem({"1", start_codon, "A", alt}), Problem::invalid_allele) << alt;
  }
  EXPECT_EQ(problem(change(exon2, 0, std::string(1000, 'A'))), Problem::none);
  EXPECT_EQ(problem(change(exon2, 0, std::string(1001, 'A'))), Problem::unsupported);
}

}  // namespace
}  // namespace varfed::annotate
