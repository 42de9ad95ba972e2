#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "annotate/allele_stream.hpp"

namespace varfed::score {

inline constexpr size_t problem_count = static_cast<size_t>(annotate::Problem::no_model) + 1;

/// Completes "12 alleles were not scored: …".
std::string_view describe(annotate::Problem problem);

/// Counts for a summary, of the alleles that the sample carries or may carry. It is plain data, so
/// workers may send it as its bytes.
struct Tally {
  std::array<uint64_t, problem_count> by_problem{};  ///< the first counts the scored
  std::array<uint64_t, 3> by_call{};                 ///< indexed by Call
  uint64_t reference_blocks = 0;                     ///< records whose ALTs are all placeholders
  uint64_t not_carried = 0;
  annotate::RefCounts refs;

  uint64_t count(annotate::Problem problem) const {
    return by_problem[static_cast<size_t>(problem)];
  }
  uint64_t alleles() const;
  void add(const Tally& other);
  std::vector<std::string> summary_lines() const;
};

/// Adds up a run, and says when its results may be shown: not while the file may yet prove to be of
/// another build. Until then, or until the input ends, the caller holds them back.
class RunTotal {
 public:
  /// Nothing may be shown before `least_held` bytes of results have come.
  explicit RunTotal(const annotate::Input& input, size_t least_held = 0)
      : input_(input), least_held_(least_held) {}

  /// Takes each chunk's tally and the size of its results, in the input's order. Returns whether
  /// all so far may be shown, and throws if the build is wrong.
  bool add(const Tally& tally, size_t size);
  const Tally& tally() const { return tally_; }

 private:
  const annotate::Input& input_;
  size_t least_held_;
  Tally tally_;
  uint64_t size_ = 0;
};

}  // namespace varfed::score
