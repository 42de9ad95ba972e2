#pragma once

#include <array>
#include <string_view>

#include "rank/matching.hpp"

namespace varfed::rank {

/// What a candidate's score is made of. The score is the sum of each value times its weight, and is
/// in natural log odds.
namespace factor {
enum : size_t {
  // The phenotype.
  disease_match,
  contradiction,  ///< the disease's frequent signs that were excluded
  // The gene and its disease.
  unknown_gene,
  gene_diseases,  ///< the log of their number: the best of many fits better by chance
  one_of_two,     ///< one allele for a recessive disease
  two_of_one,     ///< two for a dominant one
  homozygous,
  compound,
  hemizygous,
  family,  ///< Segregation::weight
  // The alleles.
  effect,             ///< the mean log likelihood ratio of the model
  gene_offset,        ///< the part of it that is the gene's, and lifts its harmless alleles too
  effect_gap,         ///< how far the weaker of a pair is below that mean
  loss,               ///< the share that are a predicted loss of function
  constraint,         ///< minus the log of LOEUF, where one allele is to suffice
  constrained_loss,   ///< the product of those two
  crowding,           ///< the log of one more than the proband's other rare alleles in the gene
  reasoned_evidence,  ///< frequency, ClinVar, the lab's class and the genotype's quality
  count
};
}  // namespace factor

using Factors = std::array<float, factor::count>;

struct Weights {
  MatchWeights match;
  /// `./dev ranking --fit` prints these. It leaves as they are those that published cases
  /// cannot teach: `contradiction`, `two_of_one`, `family` and `reasoned_evidence`.
  Factors factors = {
      0.92F,  -0.20F,                                               // the phenotype
      -3.87F, -0.12F, -3.00F, -1.00F, 2.30F, 1.86F, 1.56F,  1.00F,  // the gene and its disease
      1.23F,  -1.47F, -0.04F, -2.20F, 0.58F, 2.67F, -0.92F, 1.00F,  // the alleles
  };
};

}  // namespace varfed::rank
