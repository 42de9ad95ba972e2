#pragma once

#include <array>
#include <string>

#include "score/result.hpp"

namespace varfed {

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

/// The text of each of `fields` for one allele: empty where there is none, and not yet escaped.
class FieldValues {
 public:
  FieldValues(const ScoredChunk& chunk, size_t index);
  FieldValues(const FieldValues&) = delete;
  FieldValues& operator=(const FieldValues&) = delete;

  std::string_view operator[](size_t field) const { return values_[field]; }

 private:
  std::string_view write_decimal(double value, int decimals);
  std::string_view write_three_digits(double value);
  std::string_view write_terms(Terms terms);

  std::array<char, 1280> written_;  ///< room for all 40 terms and three numbers
  size_t used_ = 0;
  std::array<std::string_view, fields.size()> values_;
};

}  // namespace varfed
