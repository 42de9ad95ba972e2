#include <gtest/gtest.h>

#include <regex>

#include "annotate/annotator.hpp"
#include "annotate/predict_effect.hpp"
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
  EXPECT_EQ(of(start_codon - 2, 4, "G"), "start_lost&5_prime_UTR_variant c.-2_2delinsG p.Met1?");
}

TEST_F(Consequences, OfAFrameshiftThatLeavesTheProteinAsItWas) {
  // TAA GGC loses an A, or gains a G or an A.
  EXPECT_EQ(of(exon3 + 7, 1, ""), "stop_retained_variant c.57del p.Ter19=");
  EXPECT_EQ(of(exon3 + 7, 0, "G"), "stop_retained_variant c.55_56insG p.Ter19=");
  EXPECT_EQ(of(exon3 + 7, 0, "A"), "stop_retained_variant c.57dup p.Ter19=");
  EXPECT_EQ(of(start_codon, 0, "A"), "start_retained_variant&5_prime_UTR_variant c.1dup p.Met1=");
  EXPECT_EQ(of(exon3 + 6, 1, ""), "stop_lost c.55del p.Ter19LysextTer2");
}

TEST_F(Consequences, OfSeveralBasesAreThoseOfTheBasesThatDiffer) {
  EXPECT_EQ(of(exon2 - 3, 4, "TAGC"),
            "missense_variant&splice_region_variant&splice_polypyrimidine_tract_variant&"
            "intron_variant c.21-3_21delinsTAGC p.Gln7His");
  EXPECT_EQ(of(start_codon - 2, 7, "TCATGGA"),
            "missense_variant&5_prime_UTR_variant c.-2_5delinsTCATGGA p.Ala2Asp");
  EXPECT_EQ(annotator.annotated().effect.alt_residue, 'D');
  // The acceptor is written again after two more bases.
  EXPECT_TRUE(of(exon2 - 3, 4, "TTTAGC").starts_with("missense_variant&"));
  EXPECT_TRUE(of(exon2 - 3, 4, "TTTACC").starts_with("splice_acceptor_variant&"));
}

TEST_F(Consequences, OfAnIndelAtAnExonsEdgeFollowFromTheSequenceThatResults) {
  // Each of these leaves GT and AG where splicing needs them, wherever its spelling lies.
  EXPECT_EQ(of(intron1 + 1, 0, "TAAG"), "splice_region_variant&intron_variant c.20+3_20+6dup");
  EXPECT_EQ(of(exon2 - 3, 0, "CAGGCTGCG"),
            "inframe_insertion c.21-3_26dup p.Arg9_Tyr10insArgLeuArg");
  EXPECT_EQ(of(exon2 - 1, 1, ""),
            "frameshift_variant&splice_region_variant c.21del p.Gln7HisfsTer15");
  EXPECT_EQ(of(intron2, 1, ""),
            "frameshift_variant&splice_region_variant c.48+1del p.Lys16AsnfsTer6");
  EXPECT_EQ(annotator.annotated().effect.exon, 2);
}

TEST_F(Consequences, OfADuplicatedExonAreNotThoseOfTheIntronThatItLiesIn) {
  EXPECT_TRUE(of(intron2 + 30, 0, sequence().substr(exon2 - 31, 88))
                  .starts_with("it duplicates a whole exon"));
}

TEST_F(Consequences, OfAnInsertedStopNameTheFirstResidueLost) {
  EXPECT_EQ(of(exon2 + 10, 0, "TAG"), "stop_gained c.30_31insTAG p.Gly11Ter");
}

TEST_F(Consequences, GiveTheFirstResidueThatChangesAndEveryExonTouched) {
  const auto effect = [this](const Record& record) {
    return annotator.annotate(record.allele()).effect;
  };
  EXPECT_EQ(effect(change(start_codon + 6, 3, "")).protein_position, 4);
  EXPECT_EQ(effect(change(exon2 - 30, 140, "")).exon, 2);
  EXPECT_EQ(effect(change(exon2 - 30, 140, "")).last_exon, 3);
}

/// Up to the first stop, or as far as the bases go.
std::string translated(const std::string& bases) {
  std::string protein;
  translate(bases, GeneticCode::standard, protein);
  return protein.substr(0, std::min(protein.find('*'), protein.size()) + 1);
}

/// Whether `name`, applied to the old protein by the rules of HGVS, gives the new one.
bool describes(const std::string& name, std::string old_protein, const std::string& new_protein) {
  static const std::regex form(
      R"(p\.(\w{3})(\d+)(?:_(\w{3})(\d+))?(=|delins|del|dup|ins|)((?:[A-Z][a-z]{2})*))"
      R"((?:(fs|ext)Ter(\d+|\?))?)");
  std::smatch parts;
  if (!std::regex_match(name, parts, form)) return false;
  const size_t first = std::stoul(parts[2]) - 1;
  const size_t count = parts[4].matched ? std::stoul(parts[4]) - first : 1;
  std::string added;
  for (int at = 0; at < parts.length(6); at += 3)
    added += residue_letter(parts.str(6).substr(at, 3));
  if (old_protein[first] != residue_letter(parts.str(1))) return false;
  if (parts[7].matched) {
    const bool ends_as_named =
        parts[8] == "?"
            ? !new_protein.ends_with('*')
            : new_protein.find('*') == first + std::stoul(parts[8]) - (parts[7] == "fs");
    return ends_as_named && new_protein.starts_with(old_protein.substr(0, first) + added) &&
           added[0] != old_protein[first];
  }
  if (parts[5] == "dup") {
    old_protein.insert(first, old_protein.substr(first, count));
  } else if (parts[5] == "ins") {
    old_protein.insert(first + 1, added);
  } else if (parts[5] != "=") {
    old_protein.replace(first, count, added);
  }
  return old_protein.substr(0, old_protein.find('*') + 1) == new_protein;
}

TEST_F(Consequences, NeverContradictAPlainRetranslationHoweverTheyAreSpelt) {
  const std::string intron = sequence().substr(intron1 - 1, exon2 - intron1);
  const std::string old_protein = "MAKKDWQLRYGEEEFKPS*";
  Random random(3);
  int compared = 0;
  for (int trial = 0; trial < 9000; ++trial) {
    const Record record = random_change(random, trial % 3 == 0 ? 9 : 3);
    const std::string name = named(record);
    SCOPED_TRACE(text("{} {}>{} {}", record.pos, record.ref, record.alt, name));
    const Terms terms = annotator.annotated().effect.terms;
    const std::string protein_name(annotator.hgvs(annotator.annotated().effect).protein.view());
    const std::string after = sequence().substr(record.pos - 1 + record.ref.size(), 6);
    ASSERT_EQ(named({"1", record.pos, record.ref + after, record.alt + after}), name);
    ASSERT_EQ(named(record.mirror()), name);

    std::string mrna = sequence().substr(0, gene_end);
    if (record.pos + std::ssize(record.ref) > gene_end - 5) continue;
    mrna.replace(record.pos - 1, record.ref.size(), record.alt);
    int whole_introns = 0;
    for (size_t at = 0; (at = mrna.find(intron)) != std::string::npos; ++whole_introns) {
      mrna.erase(at, intron.size());
    }
    if (whole_introns < 2) continue;
    ASSERT_FALSE(is_canonical_splice(terms));
    // Where the start has moved, or a splice site has a twin, there is no one plain reading.
    if (!mrna.starts_with(sequence().substr(0, start_codon + 2))) continue;
    if ((terms & (term::near_splice | term::intron)) != 0 && !is_coding(terms)) continue;
    const std::string protein = translated(mrna.substr(start_codon - 1));
    constexpr Terms silent = term::synonymous | term::stop_retained | term::start_retained;
    ASSERT_EQ(protein == old_protein, !is_coding(terms & ~silent)) << protein;
    if (!is_coding(terms) || (protein_name.empty() && !protein.ends_with('*'))) continue;
    ASSERT_TRUE(describes(protein_name, old_protein, protein)) << protein;
    ++compared;
    const auto has = [terms](Terms wanted) { return (terms & wanted) != 0; };
    const bool shifts = (std::ssize(record.alt) - std::ssize(record.ref)) % 3 != 0;
    ASSERT_TRUE(!has(term::frameshift) || (shifts && !protein.starts_with("MAKKDWQLRYGEEEFKPS")));
    ASSERT_TRUE(protein_name.find("fs") == std::string::npos || has(term::frameshift));
    ASSERT_TRUE(!has(term::stop_gained) || protein.size() < old_protein.size());
    ASSERT_TRUE(!has(term::missense) || protein.size() == old_protein.size());
    ASSERT_TRUE(!has(term::inframe_insertion) || protein.size() > old_protein.size());
    ASSERT_TRUE(!has(term::inframe_deletion) || protein.size() < old_protein.size());
  }
  EXPECT_GT(compared, 1500);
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

/// The terms and names, or else the note, of an SNV in a gene whose lines have bars for tabs.
std::string snv_in(const std::string& bases, std::string genes, int64_t pos, std::string_view alt) {
  std::ranges::replace(genes, '|', '\t');
  const pack::Pack pack = testing::tiny_pack({.fasta = ">1\n" + bases, .genes = genes});
  Annotator annotator(&pack, {}, {});
  const std::string ref = bases.substr(pos - 1, 1);
  const AnnotatedAllele& annotated =
      annotator.annotate({.chrom = "1", .pos = pos, .ref = ref, .alt = alt});
  if (!annotated.scorable()) return std::string(annotated.note);
  const Hgvs& hgvs = annotator.hgvs(annotated.effect);
  return text("{} {} {}", terms_text(annotated.effect.terms), hgvs.coding.view(),
              hgvs.protein.view());
}

std::string one_exon(int length, char strand = '+') {
  return text(
      "1|x|mRNA|1|{0}|.|{1}|.|ID=NM_1.1\n1|x|exon|1|{0}|.|{1}|.|Parent=NM_1.1\n"
      "1|x|CDS|1|{0}|.|{1}|0|Parent=NM_1.1\n",
      length, strand);
}

TEST(GeneModelFaults, AFirstCodonThatCannotStartAProteinIsAnOrdinaryOne) {
  EXPECT_EQ(snv_in("GGCAAACCCTAA", one_exon(12), 3, "T"), "synonymous_variant c.3C>T p.Gly1=");
  EXPECT_EQ(snv_in("CTGAAACCCTAA", one_exon(12), 3, "T"), "start_lost c.3G>T p.Met1?");
}

TEST(GeneModelFaults, ABrokenFrameGivesANoteAndNoCodon) {
  EXPECT_EQ(snv_in("ATGAAATAGCCCTAA", one_exon(15), 5, "T"), broken_frame_note);
  EXPECT_EQ(snv_in("ATGAAACCCCTAA", one_exon(13), 5, "T"), broken_frame_note);
  EXPECT_EQ(snv_in("ATGAAATGACCCTAA", one_exon(15), 8, "C"), "missense_variant c.8G>C p.Sec3Ser");
  // The lengths add up, and only the phases show that bases are missing.
  const std::string bases = "ATGAAACCCGT" + std::string(20, 'T') + "AGCCCAAACCCTAA";
  const auto two_exons = [](int phase) {
    return text("1|x|CDS|1|9|.|+|0|Parent=t\n1|x|CDS|34|45|.|+|{}|Parent=t\n", phase);
  };
  EXPECT_EQ(snv_in(bases, two_exons(0), 38, "T"), "missense_variant c.14A>T p.Lys5Ile");
  EXPECT_EQ(snv_in(bases, two_exons(1), 38, "T"), broken_frame_note);
}

TEST(GeneModelFaults, NamesCountTheBasesOfThePublishedTranscript) {
  const std::string bases = "ATGAAACCCGGGTTTGACTAA";
  const auto gap = [](std::string_view steps, char strand = '+') {
    return one_exon(21, strand) +
           text("1|x|cDNA_match|1|21|.|{}|.|ID=a;Target=NM_1.1 1 24 +;Gap={}\n", strand, steps);
  };
  EXPECT_EQ(snv_in(bases, gap("M6 I3 M15"), 5, "T"), "missense_variant c.5A>T p.Lys2Ile");
  EXPECT_EQ(snv_in(bases, gap("M6 I3 M15"), 16, "C"), "missense_variant c.19G>C p.Asp7His");
  EXPECT_EQ(snv_in(mirrored(bases), gap("M6 I3 M15", '-'), 6, "G"),
            "missense_variant c.19G>C p.Asp7His");
  EXPECT_EQ(snv_in(bases, gap("M6 D3 M12"), 16, "C"), "missense_variant c.13G>C p.Asp5His");
  EXPECT_EQ(snv_in(bases, gap("M6 I1 M15"), 16, "C"), broken_frame_note);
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
  EXPECT_EQ(reporters(transcript("1", "G", "LIFT.6_4") + mane, {"LIFT.6"}), "LIFT.6_4! MANE.1 ");
}

TEST(TranscriptChoice, ReportsTheWorstOverAllGenes) {
  const std::string rna = transcript("1", "RNA", "NR.1", "MANE_Select", gene_end, false);
  EXPECT_EQ(reporters(rna + transcript("1", "G", "NM.1")), "NM.1! NR.1! ");
}

}  // namespace
}  // namespace varfed::annotate
