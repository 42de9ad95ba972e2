#include "annotate/consequence.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/strings.hpp"

namespace varfed::annotate {
namespace {

constexpr std::array<std::string_view, term::count> names = {"transcript_ablation",
                                                             "splice_acceptor_variant",
                                                             "splice_donor_variant",
                                                             "stop_gained",
                                                             "frameshift_variant",
                                                             "stop_lost",
                                                             "start_lost",
                                                             "transcript_amplification",
                                                             "feature_elongation",
                                                             "feature_truncation",
                                                             "inframe_insertion",
                                                             "inframe_deletion",
                                                             "missense_variant",
                                                             "protein_altering_variant",
                                                             "splice_donor_5th_base_variant",
                                                             "splice_region_variant",
                                                             "splice_donor_region_variant",
                                                             "splice_polypyrimidine_tract_variant",
                                                             "incomplete_terminal_codon_variant",
                                                             "start_retained_variant",
                                                             "stop_retained_variant",
                                                             "synonymous_variant",
                                                             "coding_sequence_variant",
                                                             "mature_miRNA_variant",
                                                             "5_prime_UTR_variant",
                                                             "3_prime_UTR_variant",
                                                             "non_coding_transcript_exon_variant",
                                                             "intron_variant",
                                                             "NMD_transcript_variant",
                                                             "non_coding_transcript_variant",
                                                             "coding_transcript_variant",
                                                             "upstream_gene_variant",
                                                             "downstream_gene_variant",
                                                             "TFBS_ablation",
                                                             "TFBS_amplification",
                                                             "TF_binding_site_variant",
                                                             "regulatory_region_ablation",
                                                             "regulatory_region_amplification",
                                                             "regulatory_region_variant",
                                                             "intergenic_variant"};

struct Synonym {
  std::string_view word;
  Terms terms;
};

constexpr Synonym synonyms[] = {
    // bcftools, which otherwise writes Ensembl's names without "_variant"
    {"non_coding", term::non_coding_transcript},
    {"inframe_altering", term::protein_altering},
    // SnpEff, and VEP before release 80
    {"conservative_inframe_insertion", term::inframe_insertion},
    {"disruptive_inframe_insertion", term::inframe_insertion},
    {"conservative_inframe_deletion", term::inframe_deletion},
    {"disruptive_inframe_deletion", term::inframe_deletion},
    {"initiator_codon", term::start_lost},
    {"rare_amino_acid", term::missense},
    {"exon_loss", term::feature_truncation},
    {"feature_ablation", term::transcript_ablation},
    {"5_prime_UTR_premature_start_codon_gain", term::five_prime_utr},
    {"5_prime_UTR_truncation", term::five_prime_utr},
    {"3_prime_UTR_truncation", term::three_prime_utr},
    {"non_coding_exon", term::non_coding_exon},
    {"nc_transcript", term::non_coding_transcript},
    {"conserved_intron", term::intron},
    {"intergenic_region", term::intergenic},
    {"conserved_intergenic", term::intergenic},
    // CADD, and tables that people make
    {"non_synonymous", term::missense},
    {"nonsynonymous", term::missense},
    {"nonsense", term::stop_gained},
    {"canonical_splice", term::canonical_splice},
    {"splice_site", term::splice_region},
    {"intronic", term::intron},
    {"5prime_utr", term::five_prime_utr},
    {"3prime_utr", term::three_prime_utr},
    {"noncoding_change", term::non_coding_exon},
    {"regulatory", term::regulatory_region},
    {"upstream", term::upstream},
    {"downstream", term::downstream}};

constexpr std::string_view stem(std::string_view word) {
  constexpr std::string_view suffix = "_variant";
  if (word.ends_with(suffix)) word.remove_suffix(suffix.size());
  return word;
}

constexpr auto stems = [] {
  auto shortened = names;
  for (std::string_view& name : shortened) name = stem(name);
  return shortened;
}();

Terms parse_term(std::string_view word) {
  word = stem(word);
  const auto matches = [word](std::string_view known) {
    return known.size() == word.size() && (known == word || equal_ignoring_case(known, word));
  };
  for (size_t bit = 0; bit < stems.size(); ++bit) {
    if (matches(stems[bit])) return Terms{1} << bit;
  }
  for (const Synonym& synonym : synonyms) {
    if (matches(synonym.word)) return synonym.terms;
  }
  return 0;
}

}  // namespace

std::string_view impact_name(Impact impact) {
  constexpr std::string_view impacts[] = {"MODIFIER", "LOW", "MODERATE", "HIGH"};
  return impacts[static_cast<size_t>(impact)];
}

std::string_view term_name(Terms terms) {
  const int bit = std::countr_zero(terms);
  return bit < term::count ? names[bit] : std::string_view();
}

void append_terms(std::string& out, Terms terms) {
  while (terms != 0) {
    out += term_name(terms);
    terms &= terms - 1;
    if (terms != 0) out += '&';
  }
}

std::string terms_text(Terms terms) {
  std::string out;
  append_terms(out, terms);
  return out;
}

Terms parse_terms(std::string_view words) {
  Terms terms = 0;
  for (auto word = words.begin(); word != words.end();) {
    const auto end =
        std::find_if(word, words.end(), [](char c) { return c == '&' || c == ',' || c == '+'; });
    terms |= parse_term(trim({word, end}));
    word = end == words.end() ? end : end + 1;
  }
  return terms;
}

}  // namespace varfed::annotate
