#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "features/group.hpp"

// The feature groups of small variants. research/features.md describes their columns.
// A model names each group's version: raise it whenever a value changes.
namespace varfed::features {

// From the alleles and the reported effect, which an annotated VCF has as well as a pack.
Group consequence_group();
Group allele_group();
Group substitution_group();
Group profile_residue_group();
Group profile_region_group();
Group profile_protein_group();
/// It has data for missense and in-frame changes alone, so a model with it scores nothing else.
Group residue_change_group();

// From the sequence and the reported transcript.
Group context_group();
Group transcript_group();
Group splicing_group();
Group transcript_ends_group();
Group neighbourhood_group();
Group protein_group();

/// Whether the change costs the splice site that it lies in two bits or more. It needs a pack.
bool weakens_splice_site(const Locus& locus);

// FATHMM-XF's (Rogers et al. 2018, supplement, section 3).
Group consequence_flags_group();
Group amino_acid_counts_group();
Group spectrum_group(int longest_kmer, int flank);
Group distance_group(int64_t window);
inline constexpr int longest_spectrum_kmer = 5;
inline constexpr int widest_spectrum_flank = 10;
inline constexpr int64_t widest_distance_window = 1'000'000;

// The federated paper's.
inline constexpr std::string_view window_places[] = {"m2", "m1", "0", "p1", "p2"};
Group base_window_group();
Group track_window_group(const pack::Pack& pack, uint32_t track);

Group track_site_group(const pack::Pack& pack, uint32_t track);
Group interval_group(const pack::Pack& pack, uint32_t set);
Group gene_column_group(const pack::Pack& pack, uint32_t column);

inline std::vector<VariantClass> snv_classes() {
  return {VariantClass::coding, VariantClass::noncoding};
}
inline std::vector<VariantClass> small_classes() {
  return {VariantClass::coding, VariantClass::noncoding, VariantClass::indel};
}

/// log2(1 + |x|) with the sign of x, exact at powers of two and straight between them.
/// It is read from the bits of a float, so it is quick and the same on every platform.
inline float log_scale(int64_t x) {
  const auto bits = std::bit_cast<int32_t>(static_cast<float>(1 + std::abs(x)));
  const float scaled = static_cast<float>(bits - (127 << 23)) * 0x1p-23F;
  return std::copysign(scaled, static_cast<float>(x));
}

/// Writes a group's values in the order of its columns.
class ValueWriter {
 public:
  explicit ValueWriter(float* values) : next_(values) {}
  template <class... Values>
  void put(Values... values) {
    ((*next_++ = static_cast<float>(values)), ...);
  }
  void put_missing(size_t count) { next_ = std::fill_n(next_, count, missing); }

 private:
  float* next_;
};

}  // namespace varfed::features
