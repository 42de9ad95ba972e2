#pragma once

#include <string>
#include <vector>

#include "annotate/spliced.hpp"

namespace varfed::annotate {

/// Gene models bridge an error in the genome with a gap this short. It is never spliced.
inline constexpr int64_t longest_false_intron = 12;

/// How far towards the 3' or the 5' end an insertion or a deletion can move and give the same
/// sequence.
int64_t room_ahead(const Strand& strand, const Change& change);
int64_t room_behind(const Strand& strand, const Change& change);
/// Without the bases at its ends that it leaves as they are.
Change trimmed(const Strand& strand, Change change);
/// The change moved by `shift` bases through its repeat. `storage` holds the result's bases.
Change shifted(Change change, int64_t shift, std::string& storage);
/// Whether it replaces, or inserts between, the first or the last two bases of an intron.
bool breaks_splice_site(const Spliced& spliced, const Range& change);

/// How a transcript reads a change, which depends on the resulting sequence and not on its
/// spelling. An indel in a repeat lies as far 3' as it can while sparing the splice sites and the
/// whole coding sequence, if any place does. Bases that a replacement leaves as they were are not
/// part of it.
class Placement {
 public:
  Placement(const Spliced& spliced, const Change& given);
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

  Change change;
  /// The parts of `change` that alter something, in order. They last until the transcript's next.
  std::vector<Change>& pieces;
  bool spares_start = false;  ///< it lies in the 5' UTR, though it could be spelt in the CDS
  bool duplicates_exon = false;

 private:
  void place_indel(const Spliced& spliced);
  void split_at_equal_bases(const Strand& strand);
  void split_at_splice_site(const Spliced& spliced);
  void add_trimmed(const Strand& strand, const Change& piece);

  std::string inserted_;
};

}  // namespace varfed::annotate
