#pragma once

#include <algorithm>
#include <string>

#include "io/variant_reader.hpp"
#include "model/bundled.hpp"
#include "rank/ranking.hpp"
#include "rank/variant_filter.hpp"

// A made-up ontology in the files of a release, and the way from a VCF's text to its ranking.
namespace varfed::testing::tiny_ranking {

inline std::string with_tabs(std::string lines, char stand_in = ' ') {
  std::ranges::replace(lines, stand_in, '\t');
  return lines;
}

inline const std::string terms = R"(data-version: hp/releases/2001-02-03
[Term]
id: HP:0000118
name: Abnormality
[Term]
id: HP:0000006
name: Dominant
[Term]
id: HP:0000007
name: Recessive
[Term]
id: HP:9000001
name: Trouble of the nerves
is_a: HP:0000118 ! Abnormality
[Term]
id: HP:9000002
name: Fits
synonym: "Convulsive attacks" EXACT []
alt_id: HP:9000099
is_a: HP:9000001
[Term]
id: HP:9000003
name: Fits, nightly
is_a: HP:9000002
[Term]
id: HP:9000004
name: Absent hum
synonym: "No hum" EXACT []
is_a: HP:9000001
[Term]
id: HP:9000005
name: Long toes
is_a: HP:0000118
[Term]
id: HP:9000006
name: Blue nails
is_a: HP:0000118
[Term]
id: HP:9000098
name: obsolete Toes, long
is_obsolete: true
replaced_by: HP:9000005
)";

/// Many diseases have blue nails, so that the other signs are telling.
inline const std::string annotations = [] {
  std::string lines =
      "#version: 1\ndatabase_id|disease_name|qualifier|hpo_id|frequency\n"
      "D:1|Fit disease||HP:9000003|9/10\nD:1|Fit disease||HP:0000006|\n"
      "D:2|Toe disease||HP:9000005|HP:0040280\nD:2|Toe disease|NOT|HP:9000002|\n"
      "D:2|Toe disease||HP:0000007|\n"
      "D:3|Hum disease||HP:9000004|100%\nD:3|Hum disease||HP:9000003|9/10\n"
      "D:3|Hum disease||HP:0000006|\n";
  for (int number = 4; number < 200; ++number) lines += text("D:{}|Nails||HP:9000006|\n", number);
  return with_tabs(lines, '|');
}();

inline const std::string genes =
    with_tabs("gene_symbol disease_id\nFIT1 D:1\nTOE1 D:2\nHUM1 D:3\nNail1 D:4\nFORWARD D:2\n");

inline Bytes compile(const std::string& obo, const std::string& hpoa, const std::string& links) {
  io::MemorySource first("hp.obo", obo), second("phenotype.hpoa", hpoa), third("genes.txt", links);
  return rank::compile_ontology(first, second, third);
}

inline rank::Ontology load(ByteView compiled) {
  io::MemorySource source("tiny.vfhpo", std::string(as_text(compiled)));
  return rank::load_ontology(source);
}

inline const rank::Ontology& ontology() {
  static const rank::Ontology tiny = load(compile(terms, annotations, genes));
  return tiny;
}

/// An annotated VCF. Its records have spaces for tabs.
inline std::string vcf(const std::string& samples, const std::string& records) {
  return "##fileformat=VCFv4.2\n##reference=GRCh38\n##INFO=<ID=gnomAD_AF,Number=A,Type=Float>\n"
         "##INFO=<ID=CSQ,Number=.,Type=String,Description=\"Format: "
         "Allele|Consequence|SYMBOL\">\n" +
         with_tabs("#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT " + samples + "\n" + records);
}

/// A stop gain. `locus` is such as "1 500", and `genotypes` starts with the FORMAT.
inline std::string stop(const std::string& gene, const std::string& locus,
                        const std::string& genotypes, const std::string& more_info = "") {
  return text("{} . C T . PASS CSQ=T|stop_gained|{}{} {}\n", locus, gene, more_info, genotypes);
}

inline rank::RareVariants rare_variants(const std::vector<std::string>& files,
                                        const pack::Pack* pack = nullptr) {
  static const model::Model model = model::bundled_model();
  rank::RareVariants variants;
  for (uint32_t file = 0; file < files.size(); ++file) {
    io::MemorySource source("family.vcf", files[file]);
    io::LineReader lines(source);
    io::VariantReader reader(lines);
    const score::ScoreJob job{{source.name(), reader.header(), pack}, &model};
    score::Scorer scorer(job);
    rank::VariantFilter filter(job, {});
    for (io::Chunk chunk; reader.next_chunk(chunk);) {
      variants.add(file, rank::RareVariants::load(filter.filter(scorer.score(chunk)).save()));
    }
  }
  variants.finish();
  return variants;
}

}  // namespace varfed::testing::tiny_ranking
