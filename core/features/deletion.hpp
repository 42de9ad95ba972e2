#pragma once

#include <algorithm>

#include "features/group.hpp"
#include "pack/pack.hpp"

namespace varfed::features {

/// What a deletion takes from a protein-coding gene's main transcript: its MANE Select, else its
/// canonical one, else that with the longest coding sequence. Gene models agree on these far better
/// than on the rest.
struct GeneLoss {
  const pack::Gene* gene = nullptr;
  const pack::Transcript* transcript = nullptr;  ///< null for a bare gene
  int64_t exons = 0;
  int64_t exonic_bases = 0;
  int64_t coding_bases = 0;
  int64_t coding_length = 0;
  bool whole = false;
  bool loses_start = false;  ///< its first base or its start codon

  bool shifts_frame() const { return coding_bases < coding_length && coding_bases % 3 != 0; }
  /// A bare gene's exons are not known, so any loss may reach one.
  bool loses_exon() const { return transcript == nullptr || exons > 0; }
  /// A tenth of a protein is where the ClinGen rule for loss of function (PVS1) draws its line.
  bool is_disrupted() const {
    return whole || loses_start || shifts_frame() || coding_bases * 10 > coding_length;
  }
};

/// A deletion's place in a pack.
struct Deletion {
  explicit Deletion(const Locus& locus);

  int64_t length() const { return end - start; }
  int64_t overlap(int64_t from, int64_t to) const {
    return std::max<int64_t>(std::min(to, end) - std::max(from, start), 0);
  }
  /// The bases between it and a span; 0 if they touch or overlap.
  int64_t distance(int64_t from, int64_t to) const {
    return std::max<int64_t>({from - end, start - to, 0});
  }

  /// Protein-coding genes that lie within `reach` of it, in order of start.
  std::vector<const pack::Gene*> coding_genes(int64_t reach = 0) const;
  std::vector<GeneLoss> losses() const;
  /// False where the pack's genes are a panel's, and may well lack some that lie here.
  bool has_all_genes() const;

  pack::PackCursor& cursor;
  pack::ContigId contig;
  int64_t start;
  int64_t end;
};

}  // namespace varfed::features
