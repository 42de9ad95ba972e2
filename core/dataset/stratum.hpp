#pragma once

#include <cstdint>
#include <string_view>

#include "dataset/dataset.hpp"

namespace varfed::dataset {

/// Kinds of variant that are calibrated and reported apart, because a score means something else
/// in each. The numbers are stored in model files.
enum class Stratum : uint8_t {
  other = 0,  ///< none of those below, or the consequence is not known
  missense = 1,
  synonymous = 2,
  truncating = 3,  ///< nonsense or frameshift
  canonical_splice = 4,
  start_or_stop_lost = 5,
  inframe = 6,
  splice_region = 7,  ///< near an exon's edge, and otherwise silent
  deep_intronic = 8,  ///< in an intron, past its splice regions
  utr = 9,
  promoter = 10,  ///< upstream of a gene
  rna_gene = 11,
  intergenic = 12,  ///< downstream of a gene, or near none
  deletion_under_1kb = 13,
  deletion_under_10kb = 14,
  deletion_under_100kb = 15,
  deletion_under_1mb = 16,
  deletion_under_10mb = 17,
  deletion_over_10mb = 18,
};
inline constexpr size_t stratum_count = 19;

/// `consequences` has a bit for each term of the reported effect; `length` is the REF's or the
/// deleted span's, and matters for deletions alone.
Stratum stratum_of(features::VariantClass variant_class, uint64_t consequences, int64_t length);
Stratum stratum_of(const Dataset& data, size_t row);

/// Such as "deep intronic".
std::string_view name_of(Stratum stratum);

/// Nonsense, frameshift and canonical splice variants, which ACMG's PVS1 covers in place of PP3.
constexpr bool is_loss_of_function(Stratum stratum) {
  return stratum == Stratum::truncating || stratum == Stratum::canonical_splice;
}

}  // namespace varfed::dataset
