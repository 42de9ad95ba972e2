#pragma once

#include <memory>
#include <string>
#include <vector>

#include "genome/genetic_code.hpp"
#include "genome/pack.hpp"
#include "genome/variant.hpp"

// Everything here reads in the gene's direction. On the reverse strand, the range [start, end)
// becomes [-end, -start) and bases are complemented, so one piece of code serves both strands.
namespace varfed {

struct Range {
  int64_t start = 0;
  int64_t end = 0;

  int64_t length() const { return end - start; }
  /// An empty range, which is an insertion, overlaps only what lies on both its sides.
  bool overlaps(int64_t from, int64_t to) const { return start < to && end > from; }
  /// The same, counting an insertion at either edge.
  bool touches(int64_t from, int64_t to) const {
    return start == end ? start >= from && end <= to : overlaps(from, to);
  }
};

constexpr Range oriented(int64_t start, int64_t end, bool reverse) {
  return reverse ? Range{-end, -start} : Range{start, end};
}

/// One strand of a contig.
struct Strand {
  PackCursor* genome = nullptr;
  ContigId contig = 0;
  bool reverse = false;

  void read(int64_t start, std::span<char> bases) const;
  char base(int64_t position) const;
};

/// A variant as a strand reads it.
struct Change : Range {
  std::string_view alt;
  char snv_ref = 0;  ///< the base that an SNV replaces; 0 for any other change
};

/// `storage` holds the result's bases.
Change oriented(const Variant& variant, bool reverse, std::string& storage);

/// A transcript with its exons joined. An offset counts bases of the mRNA from 0.
class Spliced {
 public:
  struct Exon : Range {
    int64_t offset = 0;
  };

  void assign(const Transcript& model, const Strand& model_strand, GeneticCode model_code);

  /// The first exon that ends after `position`; their count if there is none.
  size_t exon_after(int64_t position) const;
  /// Nothing outside the exons.
  std::optional<int64_t> offset_of(int64_t position) const;
  /// The offsets of a range that starts and ends in exons, or of an insertion in or beside one.
  std::optional<Range> offsets_of(const Range& range) const;
  int64_t length() const { return exons.back().offset + exons.back().length(); }
  int64_t protein_length() const;

  /// Read from the pack when first asked for, since most variants lie in introns.
  const std::string& mrna() const;
  /// With its stop.
  const std::string& protein() const;
  /// False if the pack lacks some of the coding sequence.
  bool protein_is_known() const { return !protein().empty() && !has_gap_; }

  const Transcript* transcript = nullptr;
  Strand strand;
  GeneticCode code = GeneticCode::standard;
  std::vector<Exon> exons;
  Range extent;
  Range coding_extent;
  Range cds;  ///< offsets, from the first base of a codon; an incomplete first one is padded

 private:
  mutable size_t last_exon_ = 0;  ///< the last answer of exon_after, which is usually the next
  mutable bool has_gap_ = false;
  mutable std::string mrna_;
  mutable std::string protein_;
};

/// The transcripts last used. A reference lasts until the next call.
class SplicedCache {
 public:
  const Spliced& get(const Transcript& transcript, PackCursor& genome, ContigId contig);

 private:
  std::array<std::unique_ptr<Spliced>, 2048> slots_;
};

}  // namespace varfed
