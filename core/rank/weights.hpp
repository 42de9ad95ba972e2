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
  shared_disease,  ///< the log of the number of genes that cause it
  one_of_two,      ///< one allele for a recessive disease
  two_of_one,      ///< two for a dominant one
  homozygous,
  compound,
  hemizygous,
  family,  ///< Segregation::weight
  // The alleles.
  effect,             ///< the mean log likelihood ratio of the model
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
  Factors factors = {1.09F, -0.20F, -4.25F, -0.07F, -3.18F, -1.00F, 1.94F,  1.56F, 2.46F,
                     1.00F, 1.16F,  -0.36F, -0.93F, 0.82F,  2.25F,  -1.84F, 1.00F};
};

}  // namespace varfed::rank
