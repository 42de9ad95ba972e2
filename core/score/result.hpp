#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <vector>

#include "annotate/allele_stream.hpp"
#include "base/short_text.hpp"
#include "model/model.hpp"
#include "score/loss_of_function.hpp"
#include "score/tally.hpp"

namespace varfed::score {

/// What a lab's own sheet says of one allele.
struct LabFacts {
  int8_t acmg_class = 0;        ///< the latest, from 1 for benign to 5; 0 for none
  std::string_view history;     ///< such as "classified 4 here in March 2023; 3 in June 2019"
  std::string_view same_codon;  ///< the lab's other changes of its residue, joined by "&"
};

/// The answer for one ALT allele. Texts are empty where there is nothing to say.
struct Result {
  uint32_t record = 0;  ///< its place in ScoredChunk::records
  annotate::Problem problem = annotate::Problem::none;
  std::string_view note;  ///< why it has no score, or why its call is uncertain

  annotate::Variant variant;  ///< only its contig, start and end, where there is a problem

  std::string_view gene;  ///< for a large deletion or an unscored allele, several joined by "&"
  std::string_view other_genes;  ///< that it overlaps too, joined by "&"
  std::string_view transcript;
  std::string_view hgvs_coding;
  std::string_view hgvs_protein;
  annotate::Terms terms = 0;
  LossOfFunction loss_of_function;
  /// No tag or list chose its transcript, so its names may not be those of the literature.
  bool has_fallback_transcript = false;
  bool deletes_coding_sequence = false;  ///< a large deletion that does

  /// What scored it. The two below mean nothing without one.
  const model::Submodel* submodel = nullptr;
  float score = 0;
  model::Verdict verdict;

  std::string_view genotype;
  io::Carried carried = io::Carried::unknown;
  annotate::Known known;
  LabFacts lab;
  char base_before = 'N';  ///< for an allele written as "-", which a VCF must anchor
};

/// The kind of variant as which a scored result was calibrated.
inline dataset::Stratum stratum_of(const Result& result) {
  return dataset::stratum_of(result.submodel->variant_class, result.terms,
                             result.variant.end - result.variant.start);
}

/// What decides the columns that are shared by verdict. Few differ in a whole genome, so those who
/// write them remember their text.
struct ResultKind {
  const model::Submodel* submodel = nullptr;
  annotate::Terms terms = 0;
  model::Verdict verdict;
  bool operator==(const ResultKind&) const = default;

  /// Nothing for a result with no score, or with a note of its own.
  static std::optional<ResultKind> of(const Result& result) {
    if (result.submodel == nullptr || !same_text(result.note, note_for(result.verdict.caveat)))
      return {};
    return ResultKind{result.submodel, result.terms, result.verdict};
  }
  size_t hash(int bits) const {
    const uint64_t sum = terms + std::bit_cast<uint32_t>(verdict.likelihood_ratio);
    return static_cast<size_t>(sum * 0x9e3779b97f4a7c15 >> (64 - bits));
  }
};

/// Its views point into the Chunk and the Scorer, and last until either changes.
struct ScoredChunk : annotate::ParsedChunk {
  std::vector<Result> results;  ///< one for each allele
  Tally tally;
};

/// Whether any allele from `first` up to `end` is wanted. `chosen` has a byte for each allele of a
/// chunk, or none for all.
inline bool any_chosen(std::span<const uint8_t> chosen, size_t first, size_t end) {
  for (size_t index = first; index < std::min(end, chosen.size()); ++index) {
    if (chosen[index] != 0) return true;
  }
  return chosen.empty();
}

inline bool is_chosen(std::span<const uint8_t> chosen, size_t index) {
  return any_chosen(chosen, index, index + 1);
}

}  // namespace varfed::score
