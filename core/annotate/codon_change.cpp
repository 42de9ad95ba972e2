#include "annotate/codon_change.hpp"

#include <algorithm>

namespace varfed::annotate {

bool CodonChange::assign(const Spliced& spliced, const Change& change) {
  const Range& cds = spliced.cds;
  const std::optional<Range> found = spliced.offsets_of(change);
  if (!found || found->start < cds.start || found->end > cds.end) return false;
  if (!found->overlaps(cds.start, cds.end)) return false;
  offsets = *found;
  first_codon = (offsets.start - cds.start) / 3;
  shifts_frame = (std::ssize(change.alt) - offsets.length()) % 3 != 0;

  const int64_t from = cds.start + first_codon * 3;
  const int64_t to = std::min(cds.start + (offsets.end - cds.start + 2) / 3 * 3, cds.end);
  ref_codons.assign(spliced.mrna(), from, to - from);
  alt_codons = ref_codons;
  alt_codons.replace(offsets.start - from, offsets.length(), change.alt);
  translate(ref_codons, spliced.code, ref_peptide);
  translate(alt_codons, spliced.code, alt_peptide);
  return true;
}

}  // namespace varfed::annotate
