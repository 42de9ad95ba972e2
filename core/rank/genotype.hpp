#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rank/family.hpp"

namespace varfed::rank {

/// How a locus is inherited. The pseudoautosomal regions are autosomal.
enum class Linkage : uint8_t { autosomal, x, y, mitochondrial };

/// `contig` is canonical and `position` counts from 0.
Linkage linkage_of(std::string_view build, std::string_view contig, int64_t position);

enum class AlleleKind : uint8_t { small, deletion, duplication };

/// `all` is homozygous, hemizygous or, in mitochondria, homoplasmic.
enum class Copies : uint8_t { unknown, none, one, all };

/// What a file says of one allele in one person. A negative number is one that it does not give.
struct Genotype {
  bool is_listed = false;  ///< false where no record or block of the person's own file has it
  bool is_filtered = false;
  Copies copies = Copies::unknown;
  int8_t haplotype = -1;  ///< 0 or 1 for a phased heterozygote
  uint32_t phase_set = 0;
  float depth = -1;
  float quality = -1;
  float balance = -1;  ///< the share of reads that have the allele
  float copy_number = -1;
};

/// From a record's FORMAT and one sample's column.
Genotype read_genotype(std::string_view format, std::string_view values, uint32_t alt_index);

/// Why a genotype is not trusted. The limits are those of Pedersen et al. 2021.
enum class Flaw : uint8_t { none, filter, depth, quality, balance };
inline constexpr size_t flaw_count = 5;

/// Completes "12 genotypes were set aside for …".
std::string_view describe(Flaw flaw);

/// A genotype in the light of the person's sex.
struct Zygosity {
  Copies copies = Copies::unknown;
  Flaw flaw = Flaw::none;
  bool is_haploid = false;

  bool carries() const { return copies == Copies::one || copies == Copies::all; }
  /// Unknown if there is a flaw.
  Copies trusted() const { return flaw == Flaw::none ? copies : Copies::unknown; }
};

Zygosity judge(const Genotype& genotype, AlleleKind kind, Linkage linkage, Sex sex);

/// Such as "heterozygous", "hemizygous" or "heteroplasmic (34%)".
std::string describe(const Genotype& genotype, const Zygosity& zygosity, Linkage linkage);

}  // namespace varfed::rank
