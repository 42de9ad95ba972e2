#pragma once

#include <array>
#include <string>

#include "score/result.hpp"

namespace varfed {

/// One thing that every output says of an allele.
struct Field {
  std::string_view column;    ///< in a table
  std::string_view info_key;  ///< in a VCF; empty for what the record already says
  bool is_number;
  std::string_view description;
};

inline constexpr std::array<Field, 22> fields{{
    {"chrom", "", false, ""},
    {"pos", "", true, ""},
    {"ref", "", false, ""},
    {"alt", "", false, ""},
    {"gene", "VARFED_GENE", false, "Gene"},
    {"consequence", "VARFED_CONSEQUENCE", false, "Sequence Ontology terms"},
    {"score", "VARFED_SCORE", true, "Pathogenicity score, from 0 to 1"},
    {"call", "VARFED_CALL", false,
     "damaging, tolerated or uncertain: a prediction, not a classification"},
    {"note", "VARFED_NOTE", false, "Why there is no score, or why the call is uncertain"},
    {"confidence", "VARFED_CONFIDENCE", false, "high, for a call beyond the cautious threshold"},
    {"likelihood_ratio", "VARFED_LR", true, "Calibrated likelihood ratio of pathogenic to benign"},
    {"evidence", "VARFED_EVIDENCE", false, "ACMG PP3 or BP4 with its strength, or predicted_LoF"},
    {"impact", "VARFED_IMPACT", false, "HIGH, MODERATE, LOW or MODIFIER"},
    {"transcript", "VARFED_TRANSCRIPT", false, "The transcript reported"},
    {"hgvs_c", "VARFED_HGVSC", false, "HGVS on the transcript"},
    {"hgvs_p", "VARFED_HGVSP", false, "HGVS on the protein"},
    {"model", "VARFED_MODEL", false, "The part of the model that gave the score"},
    {"genotype", "", false, ""},
    {"carried", "", false, ""},
    {"depth", "", true, ""},
    {"filter", "", false, ""},
    {"population_af", "VARFED_AF", true, "Highest allele frequency in a reference population"},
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
