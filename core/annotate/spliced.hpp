#pragma once

#include <memory>
#include <string>
#include <vector>

#include "annotate/annotated_allele.hpp"
#include "annotate/genetic_code.hpp"
#include "pack/pack.hpp"

// Everything here reads in the gene's direction. On the reverse strand, the range [start, end)
// becomes [-end, -start) and bases are complemented, so one piece of code serves both strands.
namespace varfed::annotate {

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
  pack::PackCursor* genome = nullptr;
  pack::ContigId contig = 0;
  bool reverse = false;

  void read(int64_t start, std::span<char> bases) const;
  char base(int64_t position) const {
    const char forward = genome->base(contig, reverse ? -position - 1 : position);
    return reverse ? complement(forward) : forward;
  }
};

/// A variant as a strand reads it.
struct Change : Range {
  std::string_view alt;
  char snv_ref = 0;  ///< the base that an SNV replaces; 0 for any other change
};

std::string_view reversed_alt(std::string_view alt, std::string& storage);

/// `storage` holds the result's bases.
inline Change oriented(const Variant& variant, bool reverse, std::string& storage) {
  Change change = {oriented(variant.start, variant.end, reverse), variant.alt};
  if (variant.is_snv()) change.snv_ref = reverse ? complement(variant.ref[0]) : variant.ref[0];
  if (!reverse || variant.alt.empty()) return change;
  change.alt = variant.alt.size() == 1 ? base_letters.substr(3 - base_index(variant.alt[0]), 1)
                                       : reversed_alt(variant.alt, storage);
  return change;
}

/// A transcript with its exons joined. An offset counts bases of the mRNA from 0.
class Spliced {
 public:
  struct Exon : Range {
    int64_t offset = 0;
  };

  void assign(const pack::Transcript& model, const Strand& model_strand, GeneticCode model_code);

  /// The first exon that ends after `position`; their count if there is none.
  size_t exon_after(int64_t position) const {
    const bool as_before = last_exon_ < exons.size() && position < exons[last_exon_].end &&
                           (last_exon_ == 0 || position >= exons[last_exon_ - 1].end);
    return as_before ? last_exon_ : search_exons(position);
  }
  /// Nothing outside the exons.
  std::optional<int64_t> offset_of(int64_t position) const;
  /// The reverse. It counts on through the genome beyond the ends of the transcript.
  int64_t position_at(int64_t offset) const;
  /// The offsets of a range that starts and ends in exons, or of an insertion in or beside one.
  std::optional<Range> offsets_of(const Range& range) const;
  int64_t length() const { return exons.back().offset + exons.back().length(); }
  int64_t protein_length() const;

  /// Read from the pack when first asked for, since most variants lie in introns.
  const std::string& mrna() const {
    if (mrna_.empty()) read_mrna();
    return mrna_;
  }
  /// With its stop.
  const std::string& protein() const {
    if (protein_.empty()) read_protein();
    return protein_;
  }
  /// False if the pack lacks some of the coding sequence.
  bool protein_is_known() const { return !protein().empty() && !has_gap_; }
  /// Whether the coding sequence begins with a codon that can start a protein.
  bool has_start_codon() const;
  bool has_stop_codon() const { return protein().ends_with('*'); }
  /// Whether the gene model has lost or gained bases, as in one mapped from another build.
  bool frame_is_broken() const { return !protein().empty() && frame_is_broken_; }

  /// An offset in the published transcript, which may have bases that the genome lacks.
  /// Nothing for a base that only the genome has.
  std::optional<int64_t> published_offset(int64_t offset) const;
  Range published_cds() const;
  /// The number of a residue in the published protein.
  int64_t residue_number(int64_t place) const;

  const pack::Transcript* transcript = nullptr;
  Strand strand;
  GeneticCode code = GeneticCode::standard;
  std::vector<Exon> exons;
  Range extent;
  Range coding_extent;
  Range cds;  ///< offsets, from the first base of a codon; an incomplete first one is padded
  int64_t coding_exons = 0;

  // Working memory for the last change, so that predicting one allocates nothing.
  mutable std::vector<Change> pieces;
  mutable std::string changed_protein;

 private:
  size_t search_exons(int64_t position) const;
  int64_t extra_bases_before(int64_t offset) const;
  void read_mrna() const;
  void read_protein() const;

  mutable size_t last_exon_ = 0;  ///< the last answer of exon_after, which is usually the next
  mutable bool has_gap_ = false;
  mutable bool frame_is_broken_ = false;
  mutable std::string mrna_;
  mutable std::string protein_;
};

/// The transcripts last used. A reference lasts until the next call.
class SplicedCache {
 public:
  const Spliced& get(const pack::Transcript& transcript, pack::PackCursor& genome,
                     pack::ContigId contig) {
    std::unique_ptr<Spliced>& slot = slots_[transcript.number % slots_.size()];
    if (!slot || slot->transcript != &transcript) fill(slot, transcript, genome, contig);
    return *slot;
  }

 private:
  static void fill(std::unique_ptr<Spliced>& slot, const pack::Transcript& transcript,
                   pack::PackCursor& genome, pack::ContigId contig);

  std::array<std::unique_ptr<Spliced>, 2048> slots_;
};

}  // namespace varfed::annotate
