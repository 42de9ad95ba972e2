#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "annotate/variant.hpp"
#include "io/allele.hpp"

// How annotators spell the allele that an entry is about.
namespace varfed::annotate {

/// The names by which an entry's allele field may call one ALT.
class AlleleNames {
 public:
  static constexpr int no_match = 3;

  /// VEP drops the first base of an indel's alleles, where SnpEff does not.
  AlleleNames(const io::Allele& allele, const Variant& variant, bool drops_first_base);
  /// From 0, for the name that the tool usually writes, to `no_match`.
  int distance(std::string_view name) const;

 private:
  std::array<std::optional<std::string_view>, no_match> names_;
};

/// Whether bcftools' "41244388C>A" is this variant.
bool is_same_change(std::string_view dna_change, const Variant& variant);

/// Whether the record has no other ALT, or only SNVs.
bool alts_share_place(const io::Allele& allele);

}  // namespace varfed::annotate
