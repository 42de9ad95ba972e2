#pragma once

#include <string>

#include "annotate/annotated_allele.hpp"
#include "io/allele.hpp"
#include "pack/pack.hpp"

namespace varfed::annotate {

/// Longer inserted sequences are structural variants, which no model here has learnt.
inline constexpr int64_t longest_insertion = 1000;

inline constexpr std::string_view no_sequence_note = "the pack has no sequence here";

/// Drops the bases that the alleles share, at the end first so that the change stays to the left.
void trim_shared_bases(Variant& variant);

/// Checks alleles against the genome and gives each its one spelling.
class Normaliser {
 public:
  /// Without a genome, alleles are only trimmed.
  explicit Normaliser(pack::PackCursor* genome) : genome_(genome) {}

  /// Sets the variant, or else the problem and its note. The views last until the next call.
  void normalise(const io::Allele& allele, AnnotatedAllele& annotated);
  /// Of the last variant.
  pack::ContigId contig() const { return contig_; }

 private:
  Problem read_span(const io::Allele& allele, Variant& variant);
  Problem read_bases(const io::Allele& allele, Variant& variant);
  Problem locate(std::string_view chrom, Variant& variant);
  Problem check_reference(const Variant& variant, bool needs_sequence);
  void align_left(Variant& variant);
  Problem refuse(Problem problem, std::string_view note);

  pack::PackCursor* genome_;
  pack::ContigId contig_ = 0;
  std::string ref_;
  std::string alt_;
  std::string genome_bases_;
  std::string note_;
};

}  // namespace varfed::annotate
