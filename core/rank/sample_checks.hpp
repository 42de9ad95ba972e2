#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rank/genotype.hpp"
#include "rank/reference_runs.hpp"

namespace varfed::rank {

/// What all of a sample's variants, common ones too, say about who it is.
struct Sample {
  static constexpr size_t most_markers = 20'000;

  std::string name;
  /// Whether its files list small variants, and structural ones. If not, their absence says
  /// nothing.
  bool has_small = false;
  bool has_structural = false;
  /// Trusted SNVs on X outside the pseudoautosomal regions, with reads of one allele and of two.
  uint32_t x_single = 0;
  uint32_t x_mixed = 0;
  /// The autosomal SNVs with the lowest hashes, so that separate files choose the same loci. The
  /// lowest two bits are the trusted Copies.
  std::vector<uint64_t> markers;
  ReferenceRuns reference;

  void add(const Sample& more);
  /// Sorts the markers and keeps `most_markers`. `kinship` needs that.
  void trim();
};

/// Unknown with too few variants on X.
Sex apparent_sex(const Sample& sample);

/// KING's estimate (Manichaikul et al. 2010): 0.5 for one person, 0.25 for a parent or a sibling,
/// and 0 or less for strangers. Nothing with too few variants.
std::optional<double> kinship(const Sample& one, const Sample& other);

struct FamilyCheck {
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  bool has_confirmed_parents = false;
};

/// Compares each person with their sample, in `samples`. A sex that was not stated is filled in.
FamilyCheck check_family(Family& family, const std::vector<const Sample*>& samples);

}  // namespace varfed::rank
