#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace varfed::pack {
class Pack;
}

namespace varfed::score {

enum class Outcome : uint8_t {
  scored,
  unsupported,
  invalid_allele,
  unknown_contig,
  no_sequence,
  ref_mismatch,
  no_annotation,
  no_model,
};
inline constexpr size_t outcome_count = 8;

/// Completes "12 alleles were not scored: …".
std::string_view describe(Outcome outcome);

/// Counts for a summary. It is plain data, so workers may send it as its bytes.
struct Tally {
  std::array<uint64_t, outcome_count> by_outcome{};
  std::array<uint64_t, 3> by_call{};  ///< indexed by Call
  uint64_t reference_blocks = 0;      ///< records whose ALTs are all placeholders
  uint64_t not_carried = 0;
  /// Alleles whose REF was compared with the genome, and those that differed. MT is left out,
  /// since hg19's differs from GRCh37's.
  uint64_t refs_checked = 0;
  uint64_t refs_wrong = 0;

  uint64_t count(Outcome outcome) const { return by_outcome[static_cast<size_t>(outcome)]; }
  uint64_t alleles() const;
  void add(const Tally& other);

  /// Whether enough REFs were compared for results to be shown before the input ends.
  bool settles_build() const { return refs_checked >= 200; }
  /// Throws, naming the likely build, if too many REFs differ. Call it on the running total.
  void check_build(const std::string& input_name, const pack::Pack& pack) const;

  std::vector<std::string> summary_lines() const;
};

}  // namespace varfed::score
