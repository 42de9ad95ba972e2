#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "base/bytes.hpp"

namespace varfed::rank {

/// Where a gVCF's blocks show, with a trusted genotype, that a person has only the reference.
class ReferenceRuns {
 public:
  /// An exome has some hundred thousand. Further ones are left out, and so confirm nothing.
  static constexpr size_t most_runs = 2'000'000;

  /// `contig` is a hash of its canonical name. The bases are 0-based and half-open.
  void add(uint64_t contig, int32_t start, int32_t end);
  void add(const ReferenceRuns& more);
  /// Call it after the last `add`.
  void finish();
  bool covers(uint64_t contig, int64_t start, int64_t end) const;

  void save(ByteWriter& out) const { out.put_array(runs_); }
  void load(ByteReader& in) { runs_ = in.get_array<Run>(); }

 private:
  struct Run {
    uint32_t contig = 0;
    int32_t start = 0;
    int32_t end = 0;
    auto operator<=>(const Run&) const = default;
  };

  std::vector<Run> runs_;
};

}  // namespace varfed::rank
