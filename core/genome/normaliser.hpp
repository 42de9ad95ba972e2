#pragma once

#include <string>

#include "genome/description.hpp"
#include "genome/pack.hpp"
#include "io/allele.hpp"

namespace varfed {

/// Longer inserted sequences are structural variants, which no model here has learnt.
inline constexpr int64_t longest_insertion = 1000;

/// Drops the bases that the alleles share, at the end first so that the change stays to the left.
void trim_shared_bases(Variant& variant);

/// Checks alleles against the genome and gives each its one spelling.
class Normaliser {
 public:
  /// Without a genome, alleles are only trimmed.
  explicit Normaliser(PackCursor* genome) : genome_(genome) {}

  /// Sets the variant, or else the obstacle and its note. The views last until the next call.
  void normalise(const Allele& allele, Description& description);
  /// Of the last variant.
  ContigId contig() const { return contig_; }

 private:
  Obstacle read_span(const Allele& allele, Variant& variant);
  Obstacle read_bases(const Allele& allele, Variant& variant);
  Obstacle locate(std::string_view chrom, Variant& variant);
  Obstacle check_reference(const Variant& variant, bool needs_sequence);
  void align_left(Variant& variant);
  Obstacle refuse(Obstacle obstacle, std::string_view note);

  PackCursor* genome_;
  ContigId contig_ = 0;
  std::string ref_;
  std::string alt_;
  std::string genome_bases_;
  std::string note_;
};

}  // namespace varfed
