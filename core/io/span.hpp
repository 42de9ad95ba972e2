#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace varfed::io {

/// Positions are stored in 32 bits. The longest human chromosome has 249 million bases.
inline constexpr int64_t longest_contig = 2'000'000'000;

/// Bases of a contig, 0-based and half-open.
struct Span {
  int32_t start = 0;
  int32_t end = 0;
  bool operator==(const Span&) const = default;
};

/// Where a published transcript differs in length from the genome's exons. The bases from `offset`
/// on, counted through the exons from the 5' end, lie `bases` further along in the transcript.
/// Below 0, it lacks that many of those before `offset`.
struct AlignmentGap {
  int32_t offset = 0;
  int32_t bases = 0;
};

/// Sorts spans, and joins those that overlap or touch.
inline void merge_spans(std::vector<Span>& spans) {
  std::ranges::sort(spans, {}, &Span::start);
  size_t kept = 0;
  for (const Span span : spans) {
    if (kept > 0 && span.start <= spans[kept - 1].end) {
      spans[kept - 1].end = std::max(spans[kept - 1].end, span.end);
    } else {
      spans[kept++] = span;
    }
  }
  spans.resize(kept);
}

}  // namespace varfed::io
