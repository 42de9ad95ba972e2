#pragma once

#include <optional>
#include <vector>

#include "annotate/consequence.hpp"
#include "io/vcf_record.hpp"
#include "model/model.hpp"
#include "score/tally.hpp"

namespace varfed::score {

/// The answer for one ALT allele. Texts are empty where there is nothing to say.
struct Result {
  uint32_t record = 0;  ///< its place in ScoredChunk::records
  Outcome outcome = Outcome::scored;
  std::string_view note;  ///< why it has no score, or why its call is uncertain

  std::string_view gene;  ///< for a large deletion, all of them, joined by "&"
  std::string_view transcript;
  std::string_view hgvs_coding;
  std::string_view hgvs_protein;
  annotate::Terms terms = 0;

  const model::Submodel* submodel =
      nullptr;  ///< what scored it; the two below mean nothing without one
  float score = 0;
  model::Verdict verdict;

  std::string_view genotype;
  std::string_view depth;
  io::Carried carried = io::Carried::unknown;
  std::optional<double> frequency;  ///< in a reference population, never in the file's own cohort
  char base_before = 'N';           ///< for an allele written as "-", which a VCF must anchor
};

/// Its views point into the Chunk and the Scorer, and last until either changes.
struct ScoredChunk {
  std::vector<io::VcfRecord> records;  ///< every line, with or without variants
  std::vector<io::Allele> alleles;     ///< in input order
  std::vector<Result> results;         ///< one for each allele
  Tally tally;
};

}  // namespace varfed::score
