#pragma once

#include "genome/spliced.hpp"

namespace varfed {

/// A position weight matrix for one end of an intron, in tenths of a bit.
struct SpliceMotif {
  int before;  ///< bases on either side of the junction
  int after;
  int core;  ///< where its GT or AG starts, from the junction
  std::string_view core_bases;
  std::span<const std::array<int8_t, 5>> weights;  ///< by place, then by base_index

  int score(const char* junction) const {
    int sum = 0;
    const char* base = junction - before;
    for (const auto& place : weights) sum += place[base_index(*base++)];
    return sum;
  }
};

extern const SpliceMotif donor_motif;
extern const SpliceMotif acceptor_motif;

/// The splice sites at the two ends of the exon or intron where a change starts.
struct SpliceNeighbours {
  struct Junction {
    int64_t position = 0;  ///< of the first base after it
    /// As in HGVS, 1 at the intron's end; -1 at the exon's; 0 for a change that spans it.
    int64_t distance = 0;
    size_t intron = 0;  ///< from 0
  };

  SpliceNeighbours(const Spliced& spliced, const Range& change);
  bool donor_is_nearer() const {
    return donor && (!acceptor || std::abs(donor->distance) <= std::abs(acceptor->distance));
  }
  const std::optional<Junction>& nearest() const { return donor_is_nearer() ? donor : acceptor; }

  std::optional<Junction> donor;
  std::optional<Junction> acceptor;
};

}  // namespace varfed
