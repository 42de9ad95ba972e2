#pragma once

#include <optional>

#include "rank/inheritance.hpp"
#include "rank/panel.hpp"
#include "rank/weights.hpp"

namespace varfed::rank {

/// What is asked of a family's variants.
struct Question {
  Family family;
  Phenotype phenotype;
  std::optional<Panel> panel;
  bool keeps_doubtful = false;  ///< whether the proband's genotypes with a Flaw are ranked too
};

/// One allele, or a pair, that may explain the proband's disease.
struct Candidate {
  uint32_t rank = 0;  ///< of its gene, from 1
  const ChangedGene* gene = nullptr;
  const Disease* disease = nullptr;  ///< the gene's that fits best; null if it has none
  std::vector<const FamilyAllele*> alleles;
  Segregation segregation;
  Factors factors{};
  float score = 0;
};

/// What became of the rare alleles that the proband has.
struct ProbandCounts {
  uint64_t carried = 0;
  std::array<uint64_t, flaw_count> by_flaw{};
  uint64_t off_panel = 0;
  uint64_t ranked = 0;
  std::array<uint64_t, mode_count> by_mode{};
};

/// It points into the variants and the ontology, which must outlive it.
class Ranking {
 public:
  Ranking(const RareVariants& variants, const Ontology& ontology, Question asked,
          const Weights& weights = {});
  Ranking(const Ranking&) = delete;
  Ranking& operator=(const Ranking&) = delete;

  /// With the roles settled and each sex filled in.
  const Question& question() const { return question_; }
  const Ontology& ontology() const { return ontology_; }
  const PhenotypeMatcher& matcher() const { return matcher_; }
  const FamilyCheck& check() const { return check_; }
  const AlleleCounts& allele_counts() const { return variants_.counts; }
  const ProbandCounts& counts() const { return counts_; }
  /// Best first, with each gene's together.
  const std::vector<Candidate>& candidates() const { return candidates_; }

 private:
  struct GeneAlleles;

  std::vector<GeneAlleles> group_by_gene();
  void add_gene(const GeneAlleles& gene);
  void order();
  void count();

  const RareVariants& variants_;
  const Ontology& ontology_;
  Question question_;
  Weights weights_;
  PhenotypeMatcher matcher_;
  FamilyCheck check_;
  ProbandCounts counts_;
  std::vector<FamilyAllele> carried_;
  std::vector<Candidate> candidates_;
};

}  // namespace varfed::rank
