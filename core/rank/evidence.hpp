#pragma once

#include "rank/ranking.hpp"

namespace varfed::rank {

/// Dosage sensitivity above which Collins et al. 2022 call a gene haploinsufficient, and
/// triplosensitive.
inline constexpr float haploinsufficient = 0.86F;
inline constexpr float triplosensitive = 0.94F;

/// The log likelihood ratio that an allele harms this gene.
float effect_of(const RareAllele& allele, const GeneFacts& gene);
bool is_loss(const RareAllele& allele);
/// The same from what is known of it and from its genotype, apart from any prediction.
float reasoned_evidence(const FamilyAllele& one, bool is_recessive);

/// Whether the proband has no normal copy of the gene.
bool is_biallelic(const Candidate& candidate);

/// Scores the candidates in one gene against its diseases.
class GeneJudge {
 public:
  /// `rare_alleles` counts those that the proband has in the gene.
  GeneJudge(const Ontology& ontology, const PhenotypeMatcher& matcher, const Weights& weights,
            std::string_view symbol, size_t rare_alleles);

  /// Given its alleles and segregation, fills in its disease, factors and score.
  void judge(Candidate& candidate) const;

 private:
  struct Known {
    const Disease* disease;
    uint8_t traits;
    float match;
    float contradiction;
  };

  const Known* carried_disease(const Candidate& candidate) const;
  void weigh_alleles(Candidate& candidate) const;
  float sum(const Factors& factors) const;

  const Weights& weights_;
  std::vector<Known> diseases_;
  size_t rare_alleles_;
};

/// In a clinician's words, with those of the segregation.
Reasons reasons_for(const Candidate& candidate, const Ranking& ranking);

}  // namespace varfed::rank
