#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "score/result.hpp"

namespace varfed::score {

/// One thing that every output says of an allele.
struct Field {
  /// A word is one of ours, and needs no escaping.
  enum class Kind : uint8_t { number, word, free_text };

  std::string_view column;    ///< in a table
  std::string_view info_key;  ///< in a VCF; empty for what the record already says
  Kind kind;
  std::string_view description;
};

inline constexpr std::array<Field, 22> fields{{
    {"chrom", "", Field::Kind::free_text, ""},
    {"pos", "", Field::Kind::number, ""},
    {"ref", "", Field::Kind::free_text, ""},
    {"alt", "", Field::Kind::free_text, ""},
    {"gene", "VARFED_GENE", Field::Kind::free_text, "Gene"},
    {"consequence", "VARFED_CONSEQUENCE", Field::Kind::word, "Sequence Ontology terms"},
    {"score", "VARFED_SCORE", Field::Kind::number, "Pathogenicity score, from 0 to 1"},
    {"call", "VARFED_CALL", Field::Kind::word,
     "damaging, tolerated or uncertain: a prediction, not a classification"},
    {"note", "VARFED_NOTE", Field::Kind::free_text,
     "Why there is no score, or why the call is uncertain"},
    {"confidence", "VARFED_CONFIDENCE", Field::Kind::word,
     "high, for a call beyond the cautious threshold"},
    {"likelihood_ratio", "VARFED_LR", Field::Kind::number,
     "Calibrated likelihood ratio of pathogenic to benign"},
    {"evidence", "VARFED_EVIDENCE", Field::Kind::word,
     "ACMG PP3 or BP4 with its strength, or predicted_LoF"},
    {"impact", "VARFED_IMPACT", Field::Kind::word, "HIGH, MODERATE, LOW or MODIFIER"},
    {"transcript", "VARFED_TRANSCRIPT", Field::Kind::free_text, "The transcript reported"},
    {"hgvs_c", "VARFED_HGVSC", Field::Kind::free_text, "HGVS on the transcript"},
    {"hgvs_p", "VARFED_HGVSP", Field::Kind::free_text, "HGVS on the protein"},
    {"model", "VARFED_MODEL", Field::Kind::free_text, "The part of the model that gave the score"},
    {"genotype", "", Field::Kind::free_text, ""},
    {"carried", "", Field::Kind::word, ""},
    {"depth", "", Field::Kind::number, ""},
    {"filter", "", Field::Kind::free_text, ""},
    {"population_af", "VARFED_AF", Field::Kind::number,
     "Highest allele frequency in a reference population"},
}};

std::string_view evidence_of(const model::Verdict& verdict);
std::string_view name_of(io::Carried carried);

consteval size_t field_named(std::string_view column) {
  return std::ranges::find(fields, column, &Field::column) - fields.begin();
}

/// What decides the text of most fields of a scored allele. Few differ in a whole genome.
struct ResultKind {
  const model::Submodel* submodel = nullptr;
  annotate::Terms terms = 0;
  model::Verdict verdict;
  bool operator==(const ResultKind&) const = default;

  static constexpr bool decides(size_t field) {
    return field == field_named("consequence") || field == field_named("model") ||
           (field >= field_named("call") && field <= field_named("impact"));
  }
};

/// The text of each of `fields` for one allele: empty where there is none, and not yet escaped.
class FieldValues {
 public:
  FieldValues(const ScoredChunk& chunk, size_t index)
      : result_(chunk.results[index]),
        record_(chunk.records[result_.record]),
        allele_(chunk.alleles[index]) {}

  /// Valid until the next call. Inlined, so that an unrolled loop over the fields has no switch.
  [[gnu::always_inline]] std::string_view operator[](size_t field) {
    constexpr std::string_view none;
    const model::Verdict& verdict = result_.verdict;
    const bool scored = result_.submodel != nullptr;
    const bool calibrated = scored && verdict.caveat != model::Caveat::not_calibrated;
    // clang-format off
    switch (field) {
      case field_named("chrom"): return record_.chrom;
      case field_named("pos"): return record_.pos;
      case field_named("ref"): return record_.ref;
      case field_named("alt"): return allele_.alt;
      case field_named("gene"): return result_.gene;
      case field_named("consequence"): return write_terms(result_.terms);
      case field_named("score"): return scored ? write_score(result_.score) : none;
      case field_named("call"): return scored ? name_of(verdict.call) : none;
      case field_named("note"): return result_.note;
      case field_named("confidence"): return scored && verdict.high_confidence ? "high" : none;
      case field_named("likelihood_ratio"):
        return calibrated ? write_three_digits(verdict.likelihood_ratio) : none;
      case field_named("evidence"): return scored ? evidence_of(verdict) : none;
      case field_named("impact"):
        return result_.terms != 0 ? annotate::impact_name(annotate::impact_of(result_.terms)) : none;
      case field_named("transcript"): return result_.transcript;
      case field_named("hgvs_c"): return result_.hgvs_coding;
      case field_named("hgvs_p"): return result_.hgvs_protein;
      case field_named("model"): return scored ? std::string_view(result_.submodel->name) : none;
      case field_named("genotype"): return result_.genotype;
      case field_named("carried"): return name_of(result_.carried);
      case field_named("depth"): return result_.depth;
      case field_named("filter"): return record_.filter;
      default: return result_.known.frequency ? write_three_digits(*result_.known.frequency) : none;
    }
    // clang-format on
  }

 private:
  std::string_view write_score(float score);
  std::string_view write_decimal(double value, int decimals);
  std::string_view write_three_digits(double value);
  std::string_view write_terms(annotate::Terms terms);

  const Result& result_;
  const io::VcfRecord& record_;
  const io::Allele& allele_;
  std::array<char, 1280> written_;  ///< room for all 40 terms
};

}  // namespace varfed::score
