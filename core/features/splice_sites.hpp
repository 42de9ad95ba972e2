#pragma once

#include "annotate/spliced.hpp"

namespace varfed::features {

/// A position weight matrix for one end of an intron, in tenths of a bit.
template <int Before, int After>
struct SpliceMotif {
  static constexpr int before = Before;  ///< bases on either side of the junction
  static constexpr int after = After;
  int core;  ///< where its GT or AG starts, from the junction
  char core_bases[3];
  int8_t weights[Before + After][5];  ///< by place, then by base_index

  int score(const char* junction) const {
    int sum = 0;
#pragma GCC unroll 23
    for (int place = 0; place < Before + After; ++place) {
      sum += weights[place][annotate::base_index(junction[place - Before])];
    }
    return sum;
  }
};

// 10 log2(4 x frequency) of A, C, G and T, not below -80, over some 16,000 introns of LRG and
// RefSeq transcripts. No variant went into them. An unknown base counts nothing.
inline constexpr SpliceMotif<3, 6> donor_motif = {0,
                                                  "GT",
                                                  {{4, 5, -4, -11},
                                                   {13, -11, -12, -9},
                                                   {-13, -30, 17, -18},
                                                   {-80, -80, 20, -80},
                                                   {-80, -50, -80, 20},
                                                   {12, -31, 5, -32},
                                                   {15, -16, -11, -12},
                                                   {-16, -21, 17, -19},
                                                   {-6, -7, -3, 9}}};
inline constexpr SpliceMotif<20, 3> acceptor_motif = {
    -2, "AG", {{-4, 1, -7, 6},    {-5, 2, -7, 7},    {-7, 2, -8, 7},      {-8, 2, -8, 8},
               {-9, 2, -8, 8},    {-11, 3, -10, 9},  {-13, 2, -10, 9},    {-13, 2, -11, 10},
               {-14, 2, -12, 10}, {-16, 1, -12, 11}, {-15, 2, -12, 10},   {-14, 3, -12, 10},
               {-13, 4, -12, 9},  {-13, 5, -15, 9},  {-16, 5, -20, 10},   {-17, 3, -20, 11},
               {-1, 2, -2, 1},    {-22, 14, -66, 1}, {20, -80, -80, -80}, {-80, -80, 20, -80},
               {0, -8, 10, -12},  {-1, -4, -3, 5},   {0, 0, -1, 1}}};

/// The splice sites at the two ends of the exon or intron where a change starts.
struct SpliceNeighbours {
  struct Junction {
    int64_t position = 0;  ///< of the first base after it
    /// As in HGVS, 1 at the intron's end; -1 at the exon's; 0 for a change that spans it.
    int64_t distance = 0;
    size_t intron = 0;  ///< from 0
  };

  SpliceNeighbours(const annotate::Spliced& spliced, const annotate::Range& change);
  bool donor_is_nearer() const {
    return donor && (!acceptor || std::abs(donor->distance) <= std::abs(acceptor->distance));
  }
  const std::optional<Junction>& nearest() const { return donor_is_nearer() ? donor : acceptor; }

  std::optional<Junction> donor;
  std::optional<Junction> acceptor;
};

}  // namespace varfed::features
