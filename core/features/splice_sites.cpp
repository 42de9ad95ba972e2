#include "features/splice_sites.hpp"

namespace varfed::features {
namespace {

/// Positive after the junction and negative before it.
int64_t distance_from(int64_t junction, const annotate::Range& change) {
  if (change.start >= junction) return change.start - junction + (change.length() > 0);
  return change.end <= junction ? change.end - junction - (change.length() > 0) : 0;
}

}  // namespace

SpliceNeighbours::SpliceNeighbours(const annotate::Spliced& spliced,
                                   const annotate::Range& change) {
  if (!change.overlaps(spliced.extent.start, spliced.extent.end)) return;
  const auto& exons = spliced.exons;
  const size_t next = spliced.exon_after(change.start);
  const bool in_intron = next > 0 && change.start < exons[next].start;
  if (const size_t intron = next - in_intron; intron + 1 < exons.size()) {
    donor = {exons[intron].end, distance_from(exons[intron].end, change), intron};
  }
  if (next > 0) acceptor = {exons[next].start, -distance_from(exons[next].start, change), next - 1};
}

}  // namespace varfed::features
