#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rank/rare_variants.hpp"

namespace varfed::rank {

enum class Mode : uint8_t {
  de_novo,
  homozygous,
  compound_heterozygous,
  x_linked_recessive,
  x_linked_dominant,
  dominant,
  incomplete_penetrance,  ///< heterozygous, as an unaffected relative is
  carrier,                ///< heterozygous, where the disease needs both copies
  mitochondrial,
  y_linked,
};
inline constexpr size_t mode_count = 10;

std::string_view name_of(Mode mode);

/// Sentences for and against a candidate.
struct Reasons {
  std::vector<std::string> supporting;
  std::vector<std::string> against;
};

/// How one allele, or a pair, runs in the family.
struct Segregation : Reasons {
  Mode mode = Mode::dominant;
  /// The log of how much likelier the relatives' genotypes are if this is the cause.
  float weight = 0;
  bool is_in_trans = false;       ///< shown, not assumed
  bool is_certainly_new = false;  ///< by trusted genotypes of the parents
};

/// An allele with each person's genotype, in the family's order.
struct FamilyAllele {
  const RareAllele* allele = nullptr;
  std::vector<Genotype> genotypes;
  std::vector<Zygosity> zygosities;

  /// `samples` has each person's place among the allele's genotypes.
  FamilyAllele(const RareAllele& rare, const Family& family, const std::vector<size_t>& samples);
  /// Whether it lies within a deletion of the proband's other copy, and so looks homozygous.
  bool is_unmasked_by(const FamilyAllele& deletion) const;
};

/// For an allele that the proband carries. Nothing if a trusted genotype rules it out.
std::optional<Segregation> segregate(const FamilyAllele& one, const Family& family);
/// For two in one gene. Nothing if they cannot be a compound heterozygote.
std::optional<Segregation> segregate(const FamilyAllele& one, const FamilyAllele& other,
                                     const Family& family);

}  // namespace varfed::rank
