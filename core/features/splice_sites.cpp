#include "features/splice_sites.hpp"

namespace varfed {
namespace {

// 10 log2(4 x frequency) of A, C, G and T, not below -80, over some 16,000 introns of LRG and
// RefSeq transcripts. No variant went into them. An unknown base counts nothing.
constexpr std::array<int8_t, 5> donor_weights[] = {
    {4, 5, -4, -11},     {13, -11, -12, -9},  {-13, -30, 17, -18},
    {-80, -80, 20, -80}, {-80, -50, -80, 20}, {12, -31, 5, -32},
    {15, -16, -11, -12}, {-16, -21, 17, -19}, {-6, -7, -3, 9}};
constexpr std::array<int8_t, 5> acceptor_weights[] = {
    {-4, 1, -7, 6},    {-5, 2, -7, 7},    {-7, 2, -8, 7},      {-8, 2, -8, 8},
    {-9, 2, -8, 8},    {-11, 3, -10, 9},  {-13, 2, -10, 9},    {-13, 2, -11, 10},
    {-14, 2, -12, 10}, {-16, 1, -12, 11}, {-15, 2, -12, 10},   {-14, 3, -12, 10},
    {-13, 4, -12, 9},  {-13, 5, -15, 9},  {-16, 5, -20, 10},   {-17, 3, -20, 11},
    {-1, 2, -2, 1},    {-22, 14, -66, 1}, {20, -80, -80, -80}, {-80, -80, 20, -80},
    {0, -8, 10, -12},  {-1, -4, -3, 5},   {0, 0, -1, 1}};

/// Positive after the junction and negative before it.
int64_t distance_from(int64_t junction, const Range& change) {
  if (change.start >= junction) return change.start - junction + (change.length() > 0);
  return change.end <= junction ? change.end - junction - (change.length() > 0) : 0;
}

}  // namespace

const SpliceMotif donor_motif = {3, 6, 0, "GT", donor_weights};
const SpliceMotif acceptor_motif = {20, 3, -2, "AG", acceptor_weights};

SpliceNeighbours::SpliceNeighbours(const Spliced& spliced, const Range& change) {
  if (!change.overlaps(spliced.extent.start, spliced.extent.end)) return;
  const auto& exons = spliced.exons;
  const size_t next = spliced.exon_after(change.start);
  const bool in_intron = next > 0 && change.start < exons[next].start;
  if (const size_t intron = next - in_intron; intron + 1 < exons.size()) {
    donor = {exons[intron].end, distance_from(exons[intron].end, change), intron};
  }
  if (next > 0) acceptor = {exons[next].start, -distance_from(exons[next].start, change), next - 1};
}

}  // namespace varfed
