#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace varfed::annotate {

/// Sequence Ontology terms, one bit each. Lower bits are more severe, in Ensembl's order.
using Terms = uint64_t;

namespace term {
enum : Terms {
  transcript_ablation = Terms{1} << 0,
  splice_acceptor = Terms{1} << 1,
  splice_donor = Terms{1} << 2,
  stop_gained = Terms{1} << 3,
  frameshift = Terms{1} << 4,
  stop_lost = Terms{1} << 5,
  start_lost = Terms{1} << 6,
  transcript_amplification = Terms{1} << 7,
  feature_elongation = Terms{1} << 8,
  feature_truncation = Terms{1} << 9,
  inframe_insertion = Terms{1} << 10,
  inframe_deletion = Terms{1} << 11,
  missense = Terms{1} << 12,
  protein_altering = Terms{1} << 13,
  splice_donor_5th_base = Terms{1} << 14,
  splice_region = Terms{1} << 15,
  splice_donor_region = Terms{1} << 16,
  splice_polypyrimidine_tract = Terms{1} << 17,
  incomplete_terminal_codon = Terms{1} << 18,
  start_retained = Terms{1} << 19,
  stop_retained = Terms{1} << 20,
  synonymous = Terms{1} << 21,
  coding_sequence = Terms{1} << 22,
  mature_mirna = Terms{1} << 23,
  five_prime_utr = Terms{1} << 24,
  three_prime_utr = Terms{1} << 25,
  non_coding_exon = Terms{1} << 26,
  intron = Terms{1} << 27,
  nmd_transcript = Terms{1} << 28,
  non_coding_transcript = Terms{1} << 29,
  coding_transcript = Terms{1} << 30,
  upstream = Terms{1} << 31,
  downstream = Terms{1} << 32,
  tfbs_ablation = Terms{1} << 33,
  tfbs_amplification = Terms{1} << 34,
  tf_binding_site = Terms{1} << 35,
  regulatory_region_ablation = Terms{1} << 36,
  regulatory_region_amplification = Terms{1} << 37,
  regulatory_region = Terms{1} << 38,
  intergenic = Terms{1} << 39,
};
inline constexpr int count = 40;

inline constexpr Terms canonical_splice = splice_acceptor | splice_donor;
inline constexpr Terms near_splice =
    splice_donor_5th_base | splice_region | splice_donor_region | splice_polypyrimidine_tract;
/// The terms that only a change in a coding sequence has.
inline constexpr Terms coding = stop_gained | frameshift | stop_lost | start_lost |
                                inframe_insertion | inframe_deletion | missense | protein_altering |
                                incomplete_terminal_codon | start_retained | stop_retained |
                                synonymous | coding_sequence;
}  // namespace term

enum class Impact : uint8_t { modifier, low, moderate, high };

/// The bit of the most severe term, or none.
constexpr Terms worst_term(Terms terms) { return terms & (~terms + 1); }

constexpr Impact impact_of(Terms terms) {
  const Terms worst = worst_term(terms);
  if (worst == 0 || worst > term::synonymous) return Impact::modifier;
  if (worst > term::protein_altering) return Impact::low;
  return worst > term::feature_truncation ? Impact::moderate : Impact::high;
}

/// "HIGH", "MODERATE", "LOW" or "MODIFIER".
std::string_view impact_name(Impact impact);
/// The name of the most severe term, such as "missense_variant".
std::string_view term_name(Terms terms);
/// The names joined by "&", the most severe first.
void append_terms(std::string& out, Terms terms);
std::string terms_text(Terms terms);

/// Reads terms joined by "&", "," or "+" as VEP, SnpEff, bcftools or CADD spell them, in any case.
/// Words that it does not know add nothing.
Terms parse_terms(std::string_view words);

constexpr bool is_coding(Terms terms) { return (terms & term::coding) != 0; }
constexpr bool is_missense(Terms terms) { return worst_term(terms) == term::missense; }
constexpr bool is_canonical_splice(Terms terms) { return (terms & term::canonical_splice) != 0; }
/// Nonsense, frameshift, a canonical splice site or a lost transcript: PP3 and BP4 do not apply.
constexpr bool is_loss_of_function(Terms terms) {
  return (terms & (term::transcript_ablation | term::canonical_splice | term::stop_gained |
                   term::frameshift)) != 0;
}

/// Kinds of variant whose pathogenic members are rare in training data, so each is judged apart.
enum class VariantKind : uint8_t {
  other,
  deep_intronic,  ///< in an intron, more than 8 bases from either end
  utr,
  promoter,    ///< upstream of a transcript
  synonymous,  ///< outside the splice region
  rna_gene,    ///< in an exon of a non-coding transcript, outside the splice region
  intergenic,  ///< downstream of a transcript, or near none
};

constexpr VariantKind kind_of(Terms terms) {
  // The tract reaches 17 bases into the intron, and bcftools and SnpEff have no word for it.
  const bool in_tract = (terms & term::splice_polypyrimidine_tract) != 0;
  if (in_tract) terms = (terms & ~Terms{term::splice_polypyrimidine_tract}) | term::intron;
  const Terms worst = worst_term(terms);
  if (worst == term::synonymous || worst == term::stop_retained) return VariantKind::synonymous;
  if (worst == term::five_prime_utr || worst == term::three_prime_utr) return VariantKind::utr;
  if (worst == term::intron) return VariantKind::deep_intronic;
  if (worst == term::upstream) return VariantKind::promoter;
  if ((worst & (term::mature_mirna | term::non_coding_exon | term::non_coding_transcript)) != 0) {
    return VariantKind::rna_gene;
  }
  return worst >= term::downstream ? VariantKind::intergenic : VariantKind::other;
}

}  // namespace varfed::annotate
