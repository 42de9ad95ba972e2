#pragma once

#include <array>
#include <optional>
#include <vector>

#include "rank/phenotype.hpp"

namespace varfed::rank {

/// How a patient's term is scored against a disease's sign. research/ranking.md has the method.
struct MatchWeights {
  float term_gap = 0.4F;  ///< the cost of each unit of information that only the term has
  float sign_gap = 0.4F;  ///< and that only the sign has, unless it is a kind of the term
  float exact = 1;        ///< what a sign gains by being the term itself, or a kind of it
  float rarity = 0.7F;    ///< of the log of the sign's frequency in the disease
  float breadth = 0.7F;   ///< of the log of the number of signs that a patient with it has
  float chance = 0.5F;    ///< a match that scores less explains nothing
  float damping =
      0.5F;  ///< terms are not independent, so their count to this power divides the sum
};

struct DiseaseFit {
  float match = 0;          ///< like a log likelihood ratio, from the observed terms
  float contradiction = 0;  ///< how many of its frequent signs were excluded, each by its frequency
};

/// The sign of a disease that best explains an observed term, or that an excluded one denies.
struct TermMatch {
  enum class Kind : uint8_t { same, narrower, broader, related, unexplained, contradicted };
  TermId term = 0;
  Kind kind = Kind::unexplained;  ///< what the sign is to the term
  TermId sign = 0;
  std::optional<int> percent;  ///< of patients who have the sign, if enough were examined
};

/// Compares one phenotype with any number of diseases. The ontology must outlive it.
class PhenotypeMatcher {
 public:
  PhenotypeMatcher(const Ontology& ontology, const Phenotype& phenotype,
                   const MatchWeights& weights);

  DiseaseFit fit(const Disease& disease) const;
  /// One for each observed term, then one for each excluded term that the disease often has.
  std::vector<TermMatch> explain(const Disease& disease) const;

 private:
  /// Terms are taken eight at a time, which compilers turn into SIMD.
  static constexpr size_t lane_count = 8;
  using Lanes = std::array<float, lane_count>;
  static constexpr TermId no_term = UINT16_MAX;

  void add_block(std::span<const TermId> terms);
  float breadth_of(const Disease& disease) const;
  TermMatch::Kind relate(TermId term, TermId sign) const;

  const Ontology& ontology_;
  MatchWeights weights_;
  std::vector<TermId> observed_;
  float divisor_ = 1;
  /// For each block of observed terms, what each term of the ontology would score as a sign.
  std::vector<std::vector<Lanes>> blocks_;
  std::array<float, 101> by_percent_{};
  /// For each term of the ontology, an excluded term that it is, or is a kind of.
  std::vector<TermId> denied_by_;
};

}  // namespace varfed::rank
