#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pack/contigs.hpp"

// What public databases say of an allele. It is shown beside a score, and never reaches a feature.
namespace varfed::pack {

/// ClinVar's germline class. The numbers are stored in packs.
enum class Significance : uint8_t {
  none = 0,
  benign = 1,
  benign_or_likely = 2,
  likely_benign = 3,
  other = 4,
  drug_response = 5,
  uncertain = 6,
  conflicting = 7,
  conflicting_with_pathogenic = 8,  ///< some of the submitters call it pathogenic
  risk_factor = 9,
  likely_pathogenic = 10,
  pathogenic_or_likely = 11,
  pathogenic = 12,
};

constexpr bool is_pathogenic(Significance value) {
  return value >= Significance::likely_pathogenic;
}
constexpr bool is_benign(Significance value) {
  return value >= Significance::benign && value <= Significance::likely_benign;
}

/// From CLNSIG, from CLNSIGCONF, or from the list of classes that an annotator writes.
Significance parse_significance(std::string_view written);
/// In ClinVar's words, such as "Likely_pathogenic"; empty for none.
std::string_view name_of(Significance significance);
/// From 0 to 4, for a CLNREVSTAT.
uint8_t stars_of(std::string_view review_status);
/// The first disease of a CLNDN that is not a placeholder such as "not_provided".
std::string disease_of(std::string_view written);
/// The first rsID of a list, with or without its "rs" where `bare` allows; 0 for none.
uint32_t parse_rsid(std::string_view list, bool bare = false);

struct ClinvarRecord {
  Significance significance = Significance::none;
  uint8_t stars = 0;
  uint32_t id = 0;  ///< its Variation ID
  std::string_view disease;

  /// Whether a submitter has given its criteria, or a panel has reviewed it.
  bool is_reviewed() const { return stars > 0; }
};

struct KnownFacts {
  uint32_t rsid = 0;
  std::optional<float> frequency;
  ClinvarRecord clinvar;
  /// Of the bases that it replaces, where ClinVar classifies those.
  Significance reference_class = Significance::none;
};

/// An allele without the bases that REF and ALT share, where its source put it.
struct KnownVariant {
  int32_t start = 0;
  int32_t end = 0;
  std::string_view alt;
  /// ClinVar classifies the reference's own bases here, as for factor V Leiden on GRCh37.
  bool is_reference = false;
  KnownFacts facts;
};

/// One of the alleles that share an rsID.
struct RsidAllele {
  ContigId contig = 0;
  int32_t start = 0;
  int32_t end = 0;
  std::string alt;

  auto operator<=>(const RsidAllele&) const = default;
};

}  // namespace varfed::pack
