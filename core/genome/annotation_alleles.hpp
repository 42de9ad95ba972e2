#pragma once

#include <string_view>

#include "genome/variant.hpp"
#include "io/allele.hpp"

// How annotators spell the allele that an entry is about.
namespace varfed {

/// How well an entry's allele field names `allele`: 0 is best, and `no_match` is not at all.
/// VEP drops the first base of an indel's alleles; SnpEff, and VEP for other records, do not.
int spelling_distance(std::string_view name, const Allele& allele, const Variant& variant,
                      bool drops_first_base);
inline constexpr int no_match = 3;

/// Whether bcftools' "41244388C>A" is this variant.
bool is_same_change(std::string_view dna_change, const Variant& variant);

/// Whether the record has no other ALT, or only SNVs.
bool alts_share_place(const Allele& allele);

}  // namespace varfed
