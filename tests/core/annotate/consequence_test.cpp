#include <gtest/gtest.h>

#include "annotate/annotator.hpp"
#include "io/vcf_header.hpp"
#include "support/tiny_gene.hpp"

namespace varfed::annotate {
namespace {

using namespace testing::tiny_gene;

class Consequences : public ::testing::Test {
 protected:
  /// Such as "missense_variant c.5C>T p.Ala2Val".
  std::string named(const Record& record) {
    const AnnotatedAllele& annotated = annotator.annotate(record.allele());
    if (!annotated.scorable()) return std::string(annotated.note);
    const Hgvs& hgvs = annotator.hgvs(annotated.effect);
    std::string result = terms_text(annotated.effect.terms);
    for (const std::string_view name : {hgvs.coding.view(), hgvs.protein.view()}) {
      if (!name.empty()) result += " " + std::string(name);
    }
    return result;
  }

  /// The name of a change, which must be the same on both strands.
  std::string of(int64_t pos, size_t count, const std::string& alt) {
    const Record record = change(pos, count, alt);
    EXPECT_EQ(named(record), named(record.mirror()));
    return named(record);
  }

  pack::Pack pack = testing::tiny_pack(files());
  Annotator annotator{&pack, {}, {}};
};

TEST(Terms, ReadBackAsTheyAreWritten) {
  for (int bit = 0; bit < term::count; ++bit) {
    const Terms terms = Terms{1} << bit | term::intron;
    EXPECT_EQ(parse_terms(terms_text(terms)), terms);
  }
  EXPECT_EQ(parse_terms("splice_region&5_prime_utr"), term::splice_region | term::five_prime_utr);
  EXPECT_EQ(parse_terms("disruptive_inframe_deletion+nothing"), term::inframe_deletion);
}

TEST(Terms, HaveEnsemblsImpact) {
  EXPECT_EQ(impact_name(impact_of(term::start_lost)), "HIGH");
  EXPECT_EQ(impact_name(impact_of(term::missense | term::splice_region)), "MODERATE");
  EXPECT_EQ(impact_name(impact_of(term::splice_donor_5th_base | term::intron)), "LOW");
  EXPECT_EQ(impact_name(impact_of(term::synonymous)), "LOW");
  EXPECT_EQ(impact_name(impact_of(term::coding_sequence)), "MODIFIER");
}

TEST_F(Consequences, OfCodingSnvs) {
  EXPECT_EQ(of(start_codon + 1, 1, "C"), "start_lost c.2T>C p.Met1?");
  EXPECT_EQ(of(start_codon + 4, 1, "T"), "missense_variant c.5C>T p.Ala2Val");
  EXPECT_EQ(of(start_codon + 5, 1, "C"), "synonymous_variant c.6T>C p.Ala2=");
  EXPECT_EQ(of(exon2 + 4, 1, "T"), "stop_gained c.25C>T p.Arg9Ter");
  EXPECT_EQ(of(exon3 + 8, 1, "G"), "stop_retained_variant c.57A>G p.Ter19=");
  // CAA GGC TTG ACC TGA
  EXPECT_EQ(of(exon3 + 6, 1, "C"), "stop_lost c.55T>C p.Ter19GlnextTer4");
}

TEST_F(Consequences, ReadACodonAcrossAnIntron) {
  EXPECT_EQ(of(exon2, 1, "C"), "missense_variant&splice_region_variant c.21G>C p.Gln7His");
}

TEST_F(Consequences, OfNonCodingSnvs) {
  EXPECT_EQ(of(start_codon - 3, 1, "T"), "5_prime_UTR_variant c.-3A>T");
  EXPECT_EQ(of(exon3 + 9, 1, "T"), "3_prime_UTR_variant c.*1G>T");
  EXPECT_EQ(of(intron1 + 1, 1, "C"), "splice_donor_variant c.20+2T>C");
  EXPECT_EQ(of(intron1 + 2, 1, "C"), "splice_donor_region_variant&intron_variant c.20+3A>C");
  EXPECT_EQ(of(intron1 + 4, 1, "C"), "splice_donor_5th_base_variant&intron_variant c.20+5G>C");
  EXPECT_EQ(of(intron1 + 7, 1, "C"), "splice_region_variant&intron_variant c.20+8A>C");
  EXPECT_EQ(of(intron1 + 8, 1, "C"), "intron_variant c.20+9T>C");
  EXPECT_EQ(of(exon2 - 18, 1, "G"), "intron_variant c.21-18T>G");
  EXPECT_EQ(of(exon2 - 17, 1, "G"),
            "splice_polypyrimidine_tract_variant&intron_variant c.21-17T>G");
  EXPECT_EQ(of(exon2 - 2, 1, "G"), "splice_acceptor_variant c.21-2A>G");
}

TEST_F(Consequences, ReachFiveThousandBasesFromATranscript) {
  const auto snv = [this](int64_t pos) {
    return of(pos, 1, sequence()[pos - 1] == 'A' ? "C" : "A");
  };
  EXPECT_EQ(snv(exon1 - 1), "upstream_gene_variant");
  EXPECT_EQ(snv(gene_end + 5000), "downstream_gene_variant");
  EXPECT_EQ(snv(gene_end + 5001), "intergenic_variant");
}

TEST_F(Consequences, OfIndelsAreNamedAtTheThreePrimeEndOfARepeat) {
  EXPECT_EQ(of(start_codon + 6, 3, ""), "inframe_deletion c.10_12del p.Lys4del");
  EXPECT_EQ(of(exon2 + 13, 0, "GAA"), "inframe_insertion c.40_42dup p.Glu14dup");
  EXPECT_EQ(of(exon2 + 7, 0, "CCC"), "inframe_insertion c.27_28insCCC p.Arg9_Tyr10insPro");
  // AAA AAG ATT GGC AGC TGC GAT ACG GCG AAG AAG AAT TCA AGC CCA GCT AAG GCT TGA
  EXPECT_EQ(of(start_codon + 6, 1, ""), "frameshift_variant c.12del p.Asp5IlefsTer17");
  EXPECT_EQ(of(intron1 + 11, 2, ""), "intron_variant c.20+16_20+17del");
}

TEST_F(Consequences, OfSeveralBasesAtOnce) {
  EXPECT_EQ(of(exon2 + 4, 2, "AT"), "missense_variant c.25_26delinsAT p.Arg9Ile");
  EXPECT_EQ(of(exon2 + 7, 3, "GTA"), "missense_variant c.28_30inv p.Tyr10Val");
  EXPECT_EQ(of(exon2 + 5, 4, "T"), "protein_altering_variant c.26_29delinsT p.Arg9_Tyr10delinsLeu");
  EXPECT_EQ(of(start_codon - 2, 4, "G"), "start_lost&5_prime_UTR_variant c.-2_2delinsG");
}

TEST_F(Consequences, UseTheMitochondrialCodeOnMt) {
  Record record = change(start_codon + 17, 1, "A");  // TGG to TGA
  EXPECT_EQ(named(record), "stop_gained&splice_region_variant c.18G>A p.Trp6Ter");
  record.chrom = "chrM";
  EXPECT_EQ(named(record), "splice_region_variant&synonymous_variant c.18G>A p.Trp6=");
  record = change(exon2 + 4, 1, "A");  // CGA to AGA
  record.chrom = "M";
  EXPECT_EQ(named(record), "stop_gained c.25C>A p.Arg9Ter");
}

TEST_F(Consequences, OfALargeDeletionAreTheSameSpeltOutOrAsASpan) {
  const Record record = change(exon2 - 30, 80, "");
  const std::string spelt = named(record);
  const uint64_t identity = annotator.annotated().variant.identity();
  EXPECT_TRUE(spelt.starts_with("splice_acceptor_variant&splice_donor_variant&")) << spelt;
  io::Allele span = {.chrom = "1", .form = io::Allele::Form::span, .span_start = exon2 - 31};
  span.span_end = span.span_start + 80;
  const AnnotatedAllele& annotated = annotator.annotate(span);
  EXPECT_EQ(annotated.variant.identity(), identity);
  EXPECT_TRUE(spelt.starts_with(terms_text(annotated.effect.terms) + " "));

  span.span_start = 10;
  span.span_end = length + 500;
  EXPECT_EQ(annotator.annotate(span).effect.terms, term::transcript_ablation);
  ASSERT_EQ(annotated.genes.size(), 1U);
  EXPECT_EQ(annotated.genes[0], "FORWARD");
}

TEST_F(Consequences, OfAnyChangeHaveATermAndTheSameHgvsOnBothStrands) {
  Random random(2);
  for (int trial = 0; trial < 4000; ++trial) {
    const Record record = random_change(random, trial % 10 == 0 ? 120 : 5);
    const Effect effect = annotator.annotate(record.allele()).effect;
    const Hgvs forward = annotator.hgvs(effect);
    const Record other = record.mirror();
    const Hgvs reverse = annotator.hgvs(annotator.annotate(other.allele()).effect);
    ASSERT_NE(effect.terms, 0U) << record.pos << record.ref << ">" << record.alt;
    ASSERT_EQ(forward.coding.view(), reverse.coding.view());
    ASSERT_EQ(forward.protein.view(), reverse.protein.view())
        << record.pos << record.ref << ">" << record.alt;
  }
}

/// The transcripts that report a nonsense change in the second exon, the reported one first.
std::string reporters(const std::string& genes, const std::vector<std::string>& listed = {}) {
  const pack::Pack pack = testing::tiny_pack({.fasta = files().fasta, .genes = genes});
  Annotator annotator(&pack, {}, listed);
  const Record record = change(exon2 + 4, 1, "T");
  annotator.annotate(record.allele());
  std::string names;
  for (const Effect& effect : annotator.all_effects()) {
    names += text("{}{} ", effect.transcript, effect.preferred ? "!" : "");
  }
  return names;
}

TEST(TranscriptChoice, IsTheLabsListThenManeThenCanonicalThenTheLongestProtein) {
  const std::string longest = transcript("1", "G", "LONG.2");
  const std::string untagged = transcript("1", "G", "A.1", "basic", exon2 + 21);
  const std::string canonical = transcript("1", "G", "CANON.1", "Ensembl_canonical", exon2 + 18);
  const std::string mane = transcript("1", "G", "MANE.1", "MANE_Select", intron1 - 3);
  const std::string clinical = transcript("1", "G", "PLUS.1", "MANE_Plus_Clinical", exon2 + 15);
  EXPECT_EQ(reporters(untagged + longest), "LONG.2! A.1 ");
  EXPECT_EQ(reporters(canonical + longest), "CANON.1! LONG.2 ");
  EXPECT_EQ(reporters(canonical + mane), "MANE.1! CANON.1 ");
  EXPECT_EQ(reporters(clinical + mane), "PLUS.1! MANE.1! ");
  EXPECT_EQ(reporters(longest + mane, {"long.1"}), "LONG.2! MANE.1 ");
}

TEST(TranscriptChoice, ReportsTheWorstOverAllGenes) {
  const std::string rna = transcript("1", "RNA", "NR.1", "MANE_Select", gene_end, false);
  EXPECT_EQ(reporters(rna + transcript("1", "G", "NM.1")), "NM.1! NR.1! ");
}

}  // namespace
}  // namespace varfed::annotate
