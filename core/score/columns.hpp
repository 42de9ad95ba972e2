#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "score/result.hpp"

// The one list of result columns. The TSV, the VCF, the page's table, filters and panel, the xlsx
// and the TypeScript types all follow it. New columns go at its end.
namespace varfed::score {

/// One allele of a scored chunk, as a column reads it. The texts that it writes last until it
/// writes another.
class Row {
 public:
  Row(const ScoredChunk& chunk, size_t index)
      : result(chunk.results[index]),
        record(chunk.records[result.record]),
        allele(chunk.alleles[index]) {}

  const Result& result;
  const io::VcfRecord& record;
  const io::Allele& allele;

  bool is_scored() const { return result.submodel != nullptr; }
  bool is_calibrated() const {
    return is_scored() && result.verdict.caveat != model::Caveat::not_calibrated;
  }
  const pack::ClinvarRecord& clinvar() const { return result.known.clinvar; }
  std::string_view evidence() const;
  std::string_view zygosity() const;
  std::string_view depth() const;
  /// Of a structural variant, as the input gives them.
  std::optional<int64_t> end() const;
  std::optional<int64_t> size() const;

  std::string_view four_decimals(float share);
  std::string_view three_digits(std::optional<double> value);
  std::string_view integer(std::optional<int64_t> value);
  /// Empty for 0.
  std::string_view identifier(std::string_view prefix, uint32_t number);
  std::string_view terms(annotate::Terms terms);

 private:
  std::string_view decimal(double value, int decimals);

  std::array<char, 1280> written_;  ///< room for all 40 terms
};

struct Column {
  /// A word is one of ours and needs no escaping. Several words or texts are joined by "&".
  enum class Kind : uint8_t { text, word, number, integer };
  /// What few rows differ in is stored once for them all, and a filter tests it once. A `verdict`
  /// column must follow from the submodel, the terms, the verdict and the note alone.
  enum class Shared : uint8_t { by_place, by_verdict, by_the_rest, no };
  /// What the page offers. Only a shared column can be a choice. An unknown value passes `at_most`.
  enum class Filter : uint8_t { none, choice, at_least, at_most, search };

  std::string_view name;
  std::string_view title;
  std::string_view description;  ///< in ASCII, without quotes
  std::string_view info_key;     ///< empty for what a VCF's record already says
  Kind kind = Kind::text;
  std::string_view words;  ///< all that it may hold, if they are few, joined by "|"
  bool required = false;   ///< never empty
  Shared shared = Shared::no;
  Filter filter = Filter::none;
  bool in_table = false;  ///< in the page's table without being asked for, if any row has it
  std::string_view link;  ///< an address to which the page appends the value, for the user to click
  /// Empty where there is no value, and not yet escaped.
  std::string_view (*text)(Row& row) = nullptr;

  constexpr bool is_numeric() const { return kind == Kind::number || kind == Kind::integer; }
};

namespace declared {

using enum Column::Kind;
using enum Column::Shared;
using enum Column::Filter;

// clang-format off
inline constexpr auto columns = std::to_array<Column>({
  {.name = "chrom", .title = "Chromosome", .description = "As in the input",
   .required = true, .shared = by_place, .in_table = true,
   .text = [](Row& row) { return row.record.chrom; }},
  {.name = "pos", .title = "Position", .description = "As in the input",
   .kind = integer, .required = true,
   .text = [](Row& row) { return row.record.pos; }},
  {.name = "ref", .title = "REF", .description = "As in the input", .required = true,
   .text = [](Row& row) { return row.record.ref; }},
  {.name = "alt", .title = "ALT", .description = "As in the input", .required = true,
   .text = [](Row& row) { return row.allele.alt; }},
  {.name = "gene", .title = "Gene", .description = "Gene",
   .info_key = "VARFED_GENE", .shared = by_place, .in_table = true,
   .text = [](Row& row) { return row.result.gene; }},
  {.name = "consequence", .title = "Consequence", .description = "Sequence Ontology terms",
   .info_key = "VARFED_CONSEQUENCE", .kind = word, .shared = by_verdict, .filter = choice,
   .in_table = true,
   .text = [](Row& row) { return row.terms(row.result.terms); }},
  {.name = "score", .title = "Score", .description = "Pathogenicity score, from 0 to 1",
   .info_key = "VARFED_SCORE", .kind = number, .filter = at_least, .in_table = true,
   .text = [](Row& row) { return row.is_scored() ? row.four_decimals(row.result.score) : ""; }},
  {.name = "call", .title = "Call",
   .description = "damaging, tolerated or uncertain: a prediction, not a classification",
   .info_key = "VARFED_CALL", .kind = word, .words = "damaging|uncertain|tolerated",
   .shared = by_verdict, .filter = choice, .in_table = true,
   .text = [](Row& row) { return row.is_scored() ? name_of(row.result.verdict.call) : ""; }},
  {.name = "note", .title = "Note",
   .description = "Why there is no score, or why the call is uncertain",
   .info_key = "VARFED_NOTE", .shared = by_verdict,
   .text = [](Row& row) { return row.result.note; }},
  {.name = "confidence", .title = "Confidence",
   .description = "high, for a call beyond the cautious threshold",
   .info_key = "VARFED_CONFIDENCE", .kind = word, .words = "high", .shared = by_verdict,
   .text = [](Row& row) -> std::string_view {
     return row.is_scored() && row.result.verdict.high_confidence ? "high" : ""; }},
  {.name = "likelihood_ratio", .title = "Likelihood ratio",
   .description = "Calibrated likelihood ratio of pathogenic to benign",
   .info_key = "VARFED_LR", .kind = number, .shared = by_verdict, .in_table = true,
   .text = [](Row& row) {
     return row.is_calibrated() ? row.three_digits(row.result.verdict.likelihood_ratio) : ""; }},
  {.name = "evidence", .title = "Evidence",
   .description = "ACMG PP3 or BP4 with its strength, or predicted_LoF",
   .info_key = "VARFED_EVIDENCE", .kind = word, .shared = by_verdict, .filter = choice,
   .in_table = true,
   .text = [](Row& row) { return row.evidence(); }},
  {.name = "impact", .title = "Impact", .description = "HIGH, MODERATE, LOW or MODIFIER",
   .info_key = "VARFED_IMPACT", .kind = word, .words = "HIGH|MODERATE|LOW|MODIFIER",
   .shared = by_verdict,
   .text = [](Row& row) {
     return row.result.terms != 0 ? impact_name(annotate::impact_of(row.result.terms)) : ""; }},
  {.name = "transcript", .title = "Transcript", .description = "The transcript reported",
   .info_key = "VARFED_TRANSCRIPT", .shared = by_place,
   .text = [](Row& row) { return row.result.transcript; }},
  {.name = "hgvs_c", .title = "Coding change", .description = "HGVS on the transcript",
   .info_key = "VARFED_HGVSC", .filter = search,
   .text = [](Row& row) { return row.result.hgvs_coding; }},
  {.name = "hgvs_p", .title = "Protein change", .description = "HGVS on the protein",
   .info_key = "VARFED_HGVSP", .filter = search, .in_table = true,
   .text = [](Row& row) { return row.result.hgvs_protein; }},
  {.name = "model", .title = "Model", .description = "The part of the model that gave the score",
   .info_key = "VARFED_MODEL", .shared = by_verdict,
   .text = [](Row& row) {
     return row.is_scored() ? std::string_view(row.result.submodel->name) : ""; }},
  {.name = "genotype", .title = "Genotype", .description = "The sample's GT",
   .shared = by_the_rest, .in_table = true,
   .text = [](Row& row) { return row.result.genotype; }},
  {.name = "carried", .title = "Carried", .description = "Whether the sample has this allele",
   .kind = word, .words = "yes|no", .shared = by_the_rest,
   .text = [](Row& row) -> std::string_view {
     if (row.result.carried == io::Carried::unknown) return {};
     return row.result.carried == io::Carried::yes ? "yes" : "no"; }},
  {.name = "depth", .title = "Depth", .description = "The sample's DP",
   .kind = integer, .filter = at_least, .in_table = true,
   .text = [](Row& row) { return row.depth(); }},
  {.name = "filter", .title = "Filter", .description = "The record's FILTER",
   .shared = by_the_rest, .in_table = true,
   .text = [](Row& row) { return row.record.filter; }},
  {.name = "population_af", .title = "Frequency",
   .description = "Highest allele frequency in a reference population",
   .info_key = "VARFED_AF", .kind = number, .filter = at_most, .in_table = true,
   .text = [](Row& row) { return row.three_digits(row.result.known.frequency); }},
  {.name = "zygosity", .title = "Zygosity", .description = "Of an allele that the sample carries",
   .kind = word, .words = "heterozygous|homozygous|hemizygous", .shared = by_the_rest,
   .text = [](Row& row) { return row.zygosity(); }},
  {.name = "end", .title = "End", .description = "The last base of a structural variant",
   .kind = integer,
   .text = [](Row& row) { return row.integer(row.end()); }},
  {.name = "size", .title = "Size", .description = "Of a structural variant, in bases",
   .kind = integer, .filter = at_least,
   .text = [](Row& row) { return row.integer(row.size()); }},
  {.name = "other_genes", .title = "Other genes", .description = "Other genes that it overlaps",
   .info_key = "VARFED_OTHER_GENES", .shared = by_place,
   .text = [](Row& row) { return row.result.other_genes; }},
  {.name = "clinvar", .title = "ClinVar", .description = "ClinVar's class",
   .info_key = "VARFED_CLINVAR", .kind = word, .shared = by_the_rest, .filter = choice,
   .in_table = true,
   .text = [](Row& row) { return name_of(row.clinvar().significance); }},
  {.name = "clinvar_stars", .title = "ClinVar stars", .description = "Its review status, 0 to 4",
   .info_key = "VARFED_CLINVAR_STARS", .kind = integer, .filter = at_least,
   .text = [](Row& row) {
     const bool listed = row.clinvar().significance != pack::Significance::none;
     return listed ? row.integer(row.clinvar().stars) : ""; }},
  {.name = "clinvar_disease", .title = "ClinVar disease",
   .description = "One of the diseases that ClinVar names",
   .info_key = "VARFED_CLINVAR_DISEASE", .filter = search,
   .text = [](Row& row) { return row.clinvar().disease; }},
  {.name = "clinvar_id", .title = "ClinVar ID", .description = "ClinVar's Variation ID",
   .info_key = "VARFED_CLINVAR_ID", .kind = word, .filter = search,
   .link = "https://www.ncbi.nlm.nih.gov/clinvar/variation/",
   .text = [](Row& row) { return row.identifier("", row.clinvar().id); }},
  {.name = "same_residue", .title = "Pathogenic at this residue",
   .description = "Other missense variants of this residue that ClinVar calls pathogenic",
   .info_key = "VARFED_SAME_RESIDUE", .kind = word, .filter = search,
   .text = [](Row& row) { return row.result.known.same_residue; }},
  {.name = "rsid", .title = "rsID", .description = "dbSNP's name for it",
   .info_key = "VARFED_RSID", .kind = word, .filter = search,
   .link = "https://www.ncbi.nlm.nih.gov/snp/",
   .text = [](Row& row) { return row.identifier("rs", row.result.known.rsid); }},
  {.name = "revel", .title = "REVEL", .description = "From the input",
   .kind = number, .filter = at_least,
   .text = [](Row& row) { return row.three_digits(row.result.known.revel); }},
  {.name = "spliceai", .title = "SpliceAI", .description = "Its highest score, from the input",
   .kind = number, .filter = at_least,
   .text = [](Row& row) { return row.three_digits(row.result.known.spliceai); }},
  {.name = "alphamissense", .title = "AlphaMissense", .description = "From the input",
   .kind = number, .filter = at_least,
   .text = [](Row& row) { return row.three_digits(row.result.known.alphamissense); }},
  {.name = "name", .title = "Given as", .description = "The HGVS name or rsID that the input gave",
   .info_key = io::name_info_key, .filter = search, .in_table = true,
   .text = [](Row& row) { return row.allele.name; }},
  {.name = "lab_class", .title = "Lab's class",
   .description = "The latest class in the lab's own sheet, from 1 for benign to 5 for pathogenic",
   .info_key = "VARFED_LAB_CLASS", .kind = word, .words = "1|2|3|4|5", .shared = by_the_rest,
   .filter = choice, .in_table = true,
   .text = [](Row& row) {
     return row.result.lab.acmg_class != 0 ? row.integer(row.result.lab.acmg_class) : ""; }},
  {.name = "lab_history", .title = "In this lab", .description = "Its classes there, with their dates",
   .info_key = "VARFED_LAB_HISTORY",
   .text = [](Row& row) { return row.result.lab.history; }},
  {.name = "lab_same_codon", .title = "Lab's classes at this residue",
   .description = "Other variants of this residue in the lab's sheet",
   .info_key = "VARFED_LAB_SAME_CODON",
   .text = [](Row& row) { return row.result.lab.same_codon; }},
});
// clang-format on

}  // namespace declared

using declared::columns;

/// The text of each column for one allele.
using Cells = std::array<std::string_view, columns.size()>;

/// The column's place, or the count of columns if there is none of that name.
constexpr size_t find_column(std::string_view name) {
  return std::ranges::find(columns, name, &Column::name) - columns.begin();
}

consteval size_t column_named(std::string_view name) {
  return &columns.at(find_column(name)) - columns.data();
}

/// Calls `use` with each column's place as a constant, so that its text is inlined.
template <class Use>
[[gnu::always_inline]] inline void for_each_column(const Use& use) {
  [&]<size_t... Place>(std::index_sequence<Place...>) {
    (use(std::integral_constant<size_t, Place>{}), ...);
  }(std::make_index_sequence<columns.size()>{});
}

}  // namespace varfed::score
