#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace varfed::annotate {

/// Deletions of this many bases or more are judged by what they remove, not by their sequence.
inline constexpr int64_t large_deletion = 50;

/// A change in its one spelling: upper case, without the bases that REF and ALT share and, where
/// the genome is at hand, as far to the left as it can lie.
struct Variant {
  std::string_view contig;  ///< canonical, such as "17" or "MT"
  int64_t start = 0;        ///< the bases replaced, 0-based and half-open; none for an insertion
  int64_t end = 0;
  std::string_view ref;  ///< empty for an insertion, and for a large deletion
  std::string_view alt;

  int64_t length_change() const { return static_cast<int64_t>(alt.size()) - (end - start); }
  /// False for a change that is known by its protein alone, which has at most a contig.
  bool is_placed() const { return start != end || !alt.empty(); }
  bool is_snv() const { return end - start == 1 && alt.size() == 1; }
  bool is_insertion() const { return start == end; }
  bool is_deletion() const { return alt.empty(); }
  bool is_large_deletion() const { return length_change() <= -large_deletion; }
  /// A hash that is the same for every spelling of the variant, on every platform.
  uint64_t identity() const;
};

}  // namespace varfed::annotate
