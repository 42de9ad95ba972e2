#pragma once

#include <array>
#include <cstdint>
#include <functional>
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

/// Adds up a run, and holds its results back while the file may yet prove to be of another build.
class Holdback {
 public:
  using Release = std::function<void(std::string_view part)>;

  /// Nothing is released before `least_held` bytes have come, or the input has ended.
  Holdback(const annotate::Input& input, Release release, size_t least_held = 0);

  /// Takes each chunk's tally and output, in the input's order. Throws if the build is wrong.
  void add(const Tally& tally, std::string_view part);
  /// Call it when the input has ended.
  void release_all();
  const Tally& total() const { return total_; }

 private:
  const annotate::Input& input_;
  Release release_;
  size_t least_held_;
  Tally total_;
  std::vector<std::string> held_;
  size_t size_ = 0;
  bool released_ = false;
};

}  // namespace varfed::score
