#include <gtest/gtest.h>

#include "base/random.hpp"
#include "base/strings.hpp"
#include "rank/report.hpp"
#include "support/tiny_gene.hpp"
#include "support/tiny_ranking.hpp"

namespace varfed::rank {
namespace {

using namespace testing::tiny_ranking;

const Person boy{"kid", Role::proband, Sex::male};
const Person girl{"kid", Role::proband, Sex::female};
const Person dad{"dad", Role::father, Sex::male, Status::unaffected};
const Person mum{"mum", Role::mother, Sex::female, Status::unaffected};
const Person ill_sister{"sis", Role::sibling, Sex::female, Status::affected};
const Person well_sister{"sis", Role::sibling, Sex::female, Status::unaffected};

std::string modes_of(const RareVariants& variants, const Question& question) {
  const Ranking ranking(variants, ontology(), question);
  std::vector<std::string> modes;
  for (const Candidate& candidate : ranking.candidates())
    modes.emplace_back(name_of(candidate.segregation.mode));
  std::ranges::sort(modes);
  return join(modes, " ");
}

std::string modes_of(const Family& family, const std::string& records) {
  std::vector<std::string> samples;
  for (const Person& person : family) samples.push_back(person.sample);
  return modes_of(rare_variants({vcf(join(samples, " "), records)}), {family});
}

TEST(Inheritance, OfOneAllele) {
  struct Row {
    Family family;
    const char *gene, *locus, *genotypes, *expected;
  };
  const Person ill_mum{"mum", Role::mother, Sex::female, Status::affected};
  const Row rows[] = {
      {{girl}, "FIT1", "1 500", "GT 0/1", "dominant"},
      {{girl}, "TOE1", "1 500", "GT 0/1", "carrier"},
      {{girl}, "TOE1", "1 500", "GT 1/1", "homozygous"},
      {{girl}, "FIT1", "1 500", "GT 0/0", ""},
      {{girl, mum}, "FIT1", "1 500", "GT 0/1 0/0", "dominant"},
      {{girl, dad, mum}, "NEW1", "1 500", "GT 0/1 0/0 0/0", "de_novo"},
      {{girl, dad, mum}, "FIT1", "1 500", "GT 0/1 ./. 0/0", "dominant"},
      {{girl, dad, mum}, "FIT1", "1 500", "GT:AD 0/1:20,20 0/0:38,2 0/0:40,0", "dominant"},
      {{girl, dad, mum}, "FIT1", "1 500", "GT 0/1 0/1 0/0", "incomplete_penetrance"},
      {{girl, dad, mum}, "NEW1", "1 500", "GT 0/1 0/1 0/0", ""},
      {{girl, dad, ill_mum}, "FIT1", "1 500", "GT 0/1 0/0 0/1", "dominant"},
      {{girl, dad, ill_mum}, "FIT1", "1 500", "GT 0/1 0/1 0/0", ""},
      {{girl, dad, mum}, "TOE1", "1 500", "GT 1/1 0/1 0/1", "homozygous"},
      {{girl, dad, mum}, "TOE1", "1 500", "GT 1/1 0/0 0/1", "homozygous"},
      {{girl, dad, mum}, "TOE1", "1 500", "GT 1/1 1/1 0/1", ""},
      {{girl, dad, mum}, "TOE1", "1 500", "GT:DP 1/1:30 1/1:3 0/1:30", "homozygous"},
      {{girl, ill_sister}, "TOE1", "1 500", "GT 1/1 0/1", ""},
      {{girl, well_sister}, "TOE1", "1 500", "GT 1/1 0/1", "homozygous"},
      {{boy, dad, mum}, "TOE1", "X 9000000", "GT 1 0 0/1", "x_linked_recessive"},
      {{boy, dad, mum},
       "TOE1",
       "chrX 9000000",
       "GT:AD 0/1:0,6 0/0:6,0 0/1:9,9",
       "x_linked_recessive"},
      {{boy, dad, mum}, "TOE1", "X 9000000", "GT 1/1 1/1 0/1", ""},
      {{boy, mum}, "TOE1", "X 9000000", "GT 1/1 0/0", "de_novo"},
      {{girl}, "FIT1", "X 9000000", "GT 0/1", "x_linked_dominant"},
      {{boy}, "TOE1", "X 2781479", "GT 1/1", "homozygous"},
      {{boy}, "TOE1", "X 2781480", "GT 1/1", "x_linked_recessive"},
      {{boy}, "FIT1", "X 155701383", "GT 0/1", "dominant"},
      {{boy}, "TOE1", "Y 9000000", "GT 1", "y_linked"},
      {{girl}, "TOE1", "Y 9000000", "GT 1", ""},
      {{girl, mum}, "FIT1", "chrM 500", "GT:AF 0/1:0.12 1/1:0.99", "mitochondrial"},
      {{girl}, "FIT1", "MT 500", "GT:AD 0/1:990,10", ""},
  };
  for (const Row& row : rows) {
    EXPECT_EQ(modes_of(row.family, stop(row.gene, row.locus, row.genotypes)), row.expected)
        << row.gene << ' ' << row.locus << ' ' << row.genotypes;
  }
}

TEST(Inheritance, OfAPair) {
  struct Row {
    Family family;
    const char *first, *second;
    bool is_compound;
  };
  const Row rows[] = {
      {{girl}, "GT 0/1", "GT 0/1", true},
      {{girl}, "GT:PS 0|1:7", "GT:PS 1|0:7", true},
      {{girl}, "GT:PS 0|1:7", "GT:PS 0|1:7", false},
      {{girl}, "GT:PS 0|1:7", "GT:PS 0|1:9", true},
      {{girl}, "GT:PGT:PID 0/1:0|1:7_C_T", "GT:PGT:PID 0/1:0|1:7_C_T", false},
      {{girl, dad, mum}, "GT 0/1 0/1 0/0", "GT 0/1 0/0 0/1", true},
      {{girl, dad, mum}, "GT 0/1 0/1 0/0", "GT 0/1 0/1 0/0", false},
      {{girl, dad, mum}, "GT 0/1 0/1 0/0", "GT 0/1 0/0 0/0", true},
      {{girl, dad, mum}, "GT 0/1 1/1 0/0", "GT 0/1 0/0 0/1", false},
      {{girl, mum}, "GT 0/1 0/1", "GT 0/1 0/0", true},
      {{girl, mum}, "GT 0/1 0/0", "GT 0/1 0/0", false},
      {{girl, well_sister}, "GT 0/1 0/1", "GT 0/1 0/1", false},
      {{girl, ill_sister}, "GT 0/1 0/1", "GT 0/1 0/1", true},
      {{girl, ill_sister}, "GT 0/1 0/1", "GT 0/1 0/0", false},
  };
  for (const Row& row : rows) {
    const std::string modes =
        modes_of(row.family, stop("TOE1", "1 500", row.first) + stop("TOE1", "1 900", row.second));
    EXPECT_EQ(modes.find("compound") != std::string::npos, row.is_compound)
        << row.first << ", " << row.second;
  }
  EXPECT_EQ(modes_of({girl},
                     "1 5 . C T,A . . CSQ=T|stop_gained|TOE1,A|stop_gained|TOE1 GT:AD 1/2:0,9,9\n"),
            "compound_heterozygous");
}

TEST(Inheritance, AllowsARecessiveAlleleToBeCommoner) {
  const auto at = [](const char* genotype, const char* frequency) {
    return modes_of({girl}, stop("NEW1", "1 500", genotype, text(";gnomAD_AF={}", frequency)));
  };
  EXPECT_EQ(at("GT 0/1", "0.001"), "dominant");
  EXPECT_EQ(at("GT 0/1", "0.002"), "");
  EXPECT_EQ(at("GT 1/1", "0.01"), "homozygous");
  EXPECT_EQ(at("GT 1/1", "0.02"), "");
}

TEST(Inheritance, MakesACarrierOfAnAlleleThatClinVarKnowsForARecessiveDisease) {
  const Ontology both = load(compile(terms, annotations, genes + "FORWARD\tD:1\n"));
  const auto finding = [&](const std::string& disease, const std::string& signs,
                           const std::string& parents = "./. ./.") {
    const std::string columns = "#CHROM POS ID REF ALT QUAL FILTER INFO";
    testing::TinyPack files = testing::tiny_gene::files();
    files.clinvar = with_tabs(columns + "\n1 205 7 C T . . CLNSIG=Pathogenic;CLNDN=" + disease);
    const pack::Pack pack = testing::tiny_pack(files);
    const RareVariants variants = rare_variants(
        {with_tabs(columns + " FORMAT kid dad mum\n1 205 . C T . . . GT 0/1 " + parents)}, &pack);
    std::vector<std::string> notes;
    io::MemorySource source("terms", signs);
    const Ranking ranking(variants, both, {{girl, dad, mum}, read_phenotype(source, both, notes)});
    const Candidate& best = ranking.candidates().at(0);
    return text("{}, {}", name_of(best.segregation.mode), best.disease->name);
  };
  EXPECT_EQ(finding("Toe_disease", "Blue nails"), "carrier, Toe disease");
  EXPECT_EQ(finding("Toe_disease", "Fits"), "dominant, Fit disease");
  EXPECT_EQ(finding("Toe_disease", "Blue nails", "0/0 0/0"), "de_novo, Fit disease");
  EXPECT_EQ(finding("Fit_disease", "Blue nails"), "dominant, Fit disease");
}

TEST(Inheritance, IsCertainlyNewWhereTheBlocksOfEachParentsFileAreTrusted) {
  const pack::Pack pack = testing::tiny_pack(testing::tiny_gene::files());
  const auto block = [](const char* chrom, int first, int last, const char* values) {
    return text("{} {} . N <NON_REF> . . END={} GT:MIN_DP:DP:GQ {}\n", chrom, first, last, values);
  };
  const auto is_certain = [&](const std::string& allele, const std::string& mothers) {
    const auto file = [](const char* sample, const std::string& records) {
      return with_tabs(text("#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {}\n{}{}", sample,
                            "2 9000 . C A . . . GT 0/1\n", records));
    };
    const RareVariants variants =
        rare_variants({file("kid", text("1 205 . {} . . . GT 0/1\n", allele)),
                       file("dad", block("chr1", 1, 6000, "0/0:30:40:60")), file("mum", mothers)},
                      &pack);
    const Ranking ranking(variants, ontology(), {{girl, dad, mum}});
    EXPECT_EQ(ranking.candidates().at(0).segregation.mode, Mode::de_novo);
    return ranking.candidates().at(0).segregation.is_certainly_new;
  };
  const char* good = "0/0:10:30:20";
  EXPECT_TRUE(is_certain("C T", block("1", 205, 205, good)));
  EXPECT_FALSE(is_certain("C T", block("1", 1, 204, good) + block("1", 206, 300, good)));
  EXPECT_FALSE(is_certain("C T", block("2", 1, 300, good)));
  for (const char* poor : {"0/0:9:30:60", "0/0:30:30:19", "./.:30:30:60", "0/0"}) {
    EXPECT_FALSE(is_certain("C T", block("1", 1, 300, poor))) << poor;
  }
  EXPECT_FALSE(is_certain("C CT", block("1", 1, 205, good)));
  EXPECT_TRUE(is_certain("C CT", block("1", 206, 300, good) + block("1", 1, 205, good)));
}

TEST(Quality, SetsGenotypesAsideAndCountsThem) {
  const RareVariants variants = rare_variants(
      {vcf("kid", stop("A", "1 1", "GT:DP:GQ:AD 0/1:10:20:8,2") + stop("B", "1 2", "GT:DP 0/1:9") +
                      stop("C", "1 3", "GT:GQ 0/1:19") + stop("D", "1 4", "GT:AD 0/1:81,19") +
                      stop("E", "1 5", "GT:AD 1/1:21,79") +
                      "1 6 . C T . LowQual CSQ=T|stop_gained|F GT 0/1\n")});
  const Ranking strict(variants, ontology(), {{girl}});
  EXPECT_EQ(strict.candidates().size(), 1);
  EXPECT_EQ(summary_lines(strict).at(3),
            "Set aside: 1 for a failed filter, 1 for low depth, 1 for low genotype quality, 2 for "
            "allele balance");
  EXPECT_EQ(
      Ranking(variants, ontology(), {.family = {girl}, .keeps_doubtful = true}).candidates().size(),
      6);
}

TEST(StructuralVariants, AreJudgedBySexDosageAndTheOtherCopy) {
  namespace gene = testing::tiny_gene;
  testing::TinyPack files = gene::files();
  files.gene_tables = {"gene\tpTriplo\nFORWARD\t0.99\n"};
  const pack::Pack pack = testing::tiny_pack(files);
  const auto ranked = [&](const std::string& records) {
    const std::string header = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT kid dad mum\n";
    const RareVariants variants = rare_variants({with_tabs(header + records)}, &pack);
    return ranking_tsv(Ranking(variants, ontology(), {{girl, dad, mum}}));
  };
  const std::string unmasked = ranked(
      "1 150 . N <DEL> . . END=260 GT 0/1 0/1 0/0\n"
      "1 205 . C T . . . GT 1/1 0/0 0/1\n");
  EXPECT_EQ(std::ranges::count(unmasked, '\n'), 3) << unmasked;
  EXPECT_NE(unmasked.find("compound_heterozygous\t1\t205"), std::string::npos);
  const std::string gain = ranked("1 50 . N <DUP> . . END=900 GT:CN ./1:3 ./.:2 ./.:2\n");
  EXPECT_NE(gain.find("de_novo"), std::string::npos) << gain;
  EXPECT_NE(gain.find("duplicates all of FORWARD; the gene is likely to be triplosensitive"),
            std::string::npos);
  EXPECT_EQ(ranked("1 140 . N <DEL> . . END=195 GT 1/1 0/1 0/1\n").find("FORWARD"),
            std::string::npos);

  const Genotype one_copy = read_genotype("GT:CN", "./.:1", 0);
  EXPECT_EQ(judge(one_copy, AlleleKind::deletion, Linkage::x, Sex::female).copies, Copies::one);
  EXPECT_EQ(judge(one_copy, AlleleKind::deletion, Linkage::x, Sex::male).copies, Copies::none);
  EXPECT_EQ(
      judge(read_genotype("GT", "0/1", 0), AlleleKind::deletion, Linkage::x, Sex::male).copies,
      Copies::all);
}

/// Generated: a son of two people, and a stranger, with 2,000 loci on chromosome 1 and 200 on X.
std::vector<std::string> generated_files(bool is_joint) {
  Random random(3);
  const std::vector<std::string> names{"kid", "dad", "mum", "stranger"};
  std::vector<std::string> records(is_joint ? 1 : names.size());
  for (int locus = 0; locus < 2200; ++locus) {
    const bool is_x = locus >= 2000;
    const auto draw = [&] { return random.uniform() < 0.4 ? 1 : 0; };
    const int father = draw(), mother = draw();
    const int copies[] = {mother + (is_x ? mother : father), father + (is_x ? father : draw()),
                          mother + draw(), draw() + draw()};
    const std::string start = text("{} {} . A G . . . GT", is_x ? "X" : "1", 9'000'000 + locus);
    std::string all = start;
    for (size_t person = 0; person < names.size(); ++person) {
      const std::string genotype = copies[person] == 0   ? " 0/0"
                                   : copies[person] == 1 ? " 0/1"
                                                         : " 1/1";
      all += genotype;
      if (!is_joint && copies[person] > 0) records[person] += start + genotype + "\n";
    }
    if (is_joint) records[0] += all + "\n";
  }
  if (is_joint)
    return {vcf(join(names, " "), records[0] + stop("FIT1", "1 5", "GT 0/1 0/0 0/0 0/0"))};
  records[0] += stop("FIT1", "1 5", "GT 0/1");
  for (size_t person = 0; person < names.size(); ++person)
    records[person] = vcf(names[person], records[person]);
  return records;
}

TEST(FamilyCheck, WarnsOfAWrongSexOrParentInJointAndSeparateFiles) {
  for (const bool is_joint : {true, false}) {
    const RareVariants variants = rare_variants(generated_files(is_joint));
    const Ranking right(variants, ontology(), {{{"kid"}, dad, mum}});
    EXPECT_EQ(right.question().family[0].sex, Sex::male);
    EXPECT_EQ(join(right.check().warnings, ""), "");
    EXPECT_TRUE(right.check().has_confirmed_parents);
    EXPECT_EQ(right.candidates().at(0).segregation.mode, Mode::de_novo);
    EXPECT_EQ(right.candidates().at(0).segregation.is_certainly_new, is_joint);

    const Ranking wrong(variants, ontology(), {{girl, dad, {"stranger", Role::mother}}});
    ASSERT_EQ(wrong.check().warnings.size(), 2);
    EXPECT_TRUE(
        wrong.check().warnings[0].starts_with("The sex of the proband (kid) is given as female"));
    EXPECT_TRUE(wrong.check().warnings[1].starts_with("stranger does not look like the mother"));
    EXPECT_FALSE(wrong.check().has_confirmed_parents);
  }
}

TEST(Ranking, PutsTheGeneThatFitsFirstAndKeepsUnknownGenes) {
  std::vector<std::string> records{stop("NEW1", "1 1", "GT 0/1"), stop("HUM1", "1 2", "GT 0/1"),
                                   stop("FIT1", "1 3", "GT 0/1"), stop("NAIL1", "1 4", "GT 0/1")};
  const auto order = [&](const std::string& list, std::optional<Panel> panel = {}) {
    std::vector<std::string> notes, symbols;
    io::MemorySource source("terms", list);
    const RareVariants variants = rare_variants({vcf("kid", join(records, ""))});
    const Ranking ranking(variants, ontology(),
                          {{girl}, read_phenotype(source, ontology(), notes), std::move(panel)});
    for (const Candidate& candidate : ranking.candidates())
      symbols.push_back(candidate.gene->symbol);
    return join(symbols, " ");
  };
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_EQ(order("Fits; Absent hum"), "HUM1 FIT1 NAIL1 NEW1");
    EXPECT_EQ(order("Fits; !Absent hum"), "FIT1 HUM1 NAIL1 NEW1");
    EXPECT_EQ(order("Fits", make_panel("ours", {"new1", "NAIL1"})), "NAIL1 NEW1");
    std::ranges::reverse(records);
  }
}

TEST(Ranking, SaysWhichTermsMatchAndWhatSpeaksAgainst) {
  std::vector<std::string> notes;
  io::MemorySource source("terms", "Fits; Long toes; !Absent hum");
  const RareVariants variants =
      rare_variants({vcf("kid", stop("HUM1", "1 2", "GT 0/1") + stop("=EVIL", "1 3", "GT 0/1"))});
  const std::string tsv = ranking_tsv(
      Ranking(variants, ontology(), {{girl}, read_phenotype(source, ontology(), notes)}));
  EXPECT_TRUE(tsv.starts_with("rank\tgene\tdisease\tinheritance\tchrom\tpos\tref\talt\t"));
  EXPECT_NE(tsv.find("\tD:3\tFits (as Fits, nightly)\tLong toes\t"), std::string::npos) << tsv;
  EXPECT_NE(tsv.find("Absent hum is excluded, and about 98% of patients have it"),
            std::string::npos);
  EXPECT_NE(tsv.find("\t'=EVIL\t"), std::string::npos);
}

}  // namespace
}  // namespace varfed::rank
