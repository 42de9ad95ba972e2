#include <gtest/gtest.h>

#include "annotate/known.hpp"
#include "io/variant_reader.hpp"

// The entries are made up. No real output of SnpEff was at hand, so its entries follow its manual.
namespace varfed::annotate {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view vep =
    "CSQ,Number=.,Type=String,Description=\"Consequence annotations from Ensembl VEP. Format: "
    "Allele|Consequence|SYMBOL|Feature|BIOTYPE|CANONICAL|Amino_acids|Protein_position|HGVSp|"
    "gnomADe_AF|AF|MAX_AF\"";
constexpr std::string_view snpeff =
    "ANN,Number=.,Type=String,Description=\"Functional annotations: 'Allele | Annotation | "
    "Annotation_Impact | Gene_Name | Gene_ID | Feature_Type | Feature_ID | Transcript_BioType | "
    "Rank | HGVS.c | HGVS.p | cDNA.pos / cDNA.length | CDS.pos / CDS.length | AA.pos / AA.length | "
    "Distance | ERRORS / WARNINGS / INFO' \"";
constexpr std::string_view bcftools =
    "BCSQ,Number=.,Type=String,Description=\"Consequence annotation, see http://x.test. Format: "
    "Consequence|gene|transcript|biotype|strand|amino_acid_change|dna_change\"";

/// For each ALT of a record at position 100: its gene, terms, residues, name and frequency.
Texts read(std::string_view declaration, std::string_view ref_and_alts, std::string_view entries,
           const Texts& listed = {}) {
  io::MemorySource source(
      "in.vcf",
      text("##fileformat=VCFv4.2\n##INFO=<ID={}>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\t"
           "FILTER\tINFO\n1\t100\t.\t{}\t.\t.\tDP=3;{}={}\n",
           declaration, ref_and_alts, declaration.substr(0, declaration.find(',')), entries));
  io::LineReader lines(source);
  io::VariantReader reader(lines);
  Annotator annotator(nullptr, reader.header(), listed);
  FactsInFile facts(reader.header());
  reader.next();
  Texts results;
  for (const io::Allele& allele : reader.alleles()) {
    const AnnotatedAllele& description = annotator.annotate(allele);
    const Effect& effect = description.effect;
    std::string& result = results.emplace_back("none");
    if (!description.scorable()) continue;
    result = text("{} {}", effect.gene, terms_text(effect.terms));
    if (effect.alt_residue != 0) {
      result += text(" {}{}{} {}", effect.ref_residue, effect.protein_position, effect.alt_residue,
                     annotator.hgvs(effect).protein.view());
    }
    Known known;
    facts.add(allele, &description.variant, known);
    if (known.frequency) result += text(" {}", *known.frequency);
  }
  return results;
}

TEST(Annotations, OfAllThreeToolsReadAlike) {
  const Texts expected = {"G missense_variant&splice_region_variant R175H p.Arg175His"};
  EXPECT_EQ(read(vep, "G\tA", "A|missense_variant&splice_region_variant|G|T1|||R/H|175/393"),
            expected);
  EXPECT_EQ(read(snpeff, "G\tA",
                 "A|missense_variant&splice_region_variant|MODERATE|G|g|transcript|T1|"
                 "protein_coding|5/11|c.524G>A|p.Arg175His|666/2512|524/1182|175/393||"),
            expected);
  EXPECT_EQ(
      read(bcftools, "G\tA",
           "splice_region|G|T1|protein_coding,missense|G|T1|protein_coding|+|175R>175H|100G>A"),
      expected);
}

TEST(Annotations, OfVepGoToTheirOwnAlt) {
  EXPECT_EQ(
      read(vep, "CAA\tC,CA,CAAA,CGA,CAT",
           "A|frameshift_variant|B,-|intron_variant|A,AAA|stop_gained|C,GA|missense_variant|D"),
      (Texts{"A intron_variant", "B frameshift_variant", "C stop_gained", "D missense_variant",
             "none"}));
  // A record that was split after annotation keeps its sibling's entries.
  EXPECT_EQ(read(vep, "G\tT", "A|stop_gained|G,T|intron_variant|G"), Texts{"G intron_variant"});
  EXPECT_EQ(read(vep, "G\tT", "A|stop_gained|G"), Texts{"none"});
}

TEST(Annotations, OfVepFollowTheirAlleleNumber) {
  EXPECT_EQ(read("CSQ,Description=\"Format: Allele|Consequence|SYMBOL|ALLELE_NUM\"", "CAA\tC,CA",
                 "-|intron_variant|B|2,-|frameshift_variant|A|1"),
            (Texts{"A frameshift_variant", "B intron_variant"}));
}

TEST(Annotations, OfSeveralBasesNameAResidueOnlyIfOneChanges) {
  EXPECT_EQ(read(vep, "GG\tAC,CC",
                 "AC|missense_variant|G|T1|||P/R|72,CC|missense_variant|G|T1|||PP/RA|72-73"),
            (Texts{"G missense_variant P72R p.Pro72Arg", "G missense_variant"}));
}

TEST(Annotations, OfADeletionGiveTheFirstResidueThatChangesAndEveryExon) {
  io::VcfHeader header;
  header.info_keys = {{"CSQ", ".", "Format: Consequence|EXON|HGVSp|Protein_position|Amino_acids"}};
  Annotator annotator(nullptr, header, {});
  const Effect effect = annotator
                            .annotate({.chrom = "1",
                                       .pos = 9,
                                       .ref = "ATCT",
                                       .alt = "A",
                                       .info = "CSQ=inframe_deletion|3-5/9|p.Phe8del|7-8/90|IF/I",
                                       .all_alts = "A"})
                            .effect;
  EXPECT_EQ(text("{}{} {}-{}", effect.ref_residue, effect.protein_position, effect.exon,
                 effect.last_exon),
            "F8 3-5");
}

TEST(Annotations, GoToEachOfTenThousandAlts) {
  std::string alts;
  std::string entries;
  Texts expected;
  for (size_t alt = 0; alt < 10'000; ++alt) {
    std::string inserted;
    for (size_t digits = alt + 16384; digits > 0; digits /= 4) inserted += "ACGT"[digits % 4];
    alts += text("{}G{}", alt == 0 ? "" : ",", inserted);
    entries += text("{}|intron_variant|G{},", inserted, alt);
    expected.push_back(text("G{} intron_variant", alt));
  }
  EXPECT_TRUE(read(vep, "G\t" + alts, entries) == expected);
}

TEST(Annotations, ReportTheCanonicalOrTheListedTranscript) {
  const std::string entries =
      "A|stop_gained|G|T1.3|protein_coding||W/*|9,"
      "A|synonymous_variant|G|T2.1|protein_coding|YES|K|5|P2:p.Lys5%3D,"
      "A|upstream_gene_variant|H|T3.1|protein_coding|YES";
  EXPECT_EQ(read(vep, "G\tA", entries), Texts{"G synonymous_variant K5K p.Lys5="});
  EXPECT_EQ(read(vep, "G\tA", entries, {"T1"}), Texts{"G stop_gained W9* p.Trp9Ter"});
}

TEST(Annotations, GiveEachAltItsOwnFrequency) {
  EXPECT_EQ(read(vep, "G\tA,T,C",
                 "A|intron_variant|G|||||||0.25|0.1&0.5|0.9,T|intron_variant|G|||||||||0.75,"
                 "C|intron_variant|G"),
            (Texts{"G intron_variant 0.5", "G intron_variant 0.75", "G intron_variant"}));
}

TEST(Annotations, OfBcftoolsGoToTheirOwnAlt) {
  EXPECT_EQ(read(bcftools, "G\tA,T,C",
                 "*stop_gained|G|T1|protein_coding|+|9W>9*|100G>A,"
                 "missense|G|T1|protein_coding|+|9W>9C|100G>T"),
            (Texts{"G stop_gained W9* p.Trp9Ter", "G missense_variant W9C p.Trp9Cys", "none"}));
  EXPECT_EQ(read(bcftools, "GA\tG,AA", "intron|G||protein_coding"),
            (Texts{"G intron_variant", "G intron_variant"}));
  EXPECT_EQ(read(bcftools, "GA\tG,AA", "splice_donor|G|T1|protein_coding"),
            (Texts{"none", "none"}));
}

TEST(Annotations, OfAHaplotypeAreNotTakenForOneAllele) {
  EXPECT_EQ(read(bcftools, "G\tA", "@99,splice_region|G|T1|protein_coding"), Texts{"none"});
  EXPECT_EQ(read(bcftools, "G\tA", "missense|G|T1|protein_coding|+|9W>9N|100G>A+101G>C"),
            Texts{"none"});
}

TEST(Annotations, ThatAreBrokenGiveNoEffect) {
  for (const std::string_view entries : {".", "|", ",,", "A", "A|unheard_of|G", "@"}) {
    for (const std::string_view tool : {vep, snpeff, bcftools}) {
      EXPECT_EQ(read(tool, "G\tA", entries), Texts{"none"}) << entries;
    }
  }
}

}  // namespace
}  // namespace varfed::annotate
