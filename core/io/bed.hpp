#pragma once

#include <functional>

#include "io/lines.hpp"
#include "io/span.hpp"

namespace varfed::io {

struct BedRecord {
  std::string_view contig;
  Span span;
  float value = 1;        ///< NaN where a table says that it is missing
  std::string_view kind;  ///< from a table's "type" column
};

using BedVisitor = std::function<void(const BedRecord&)>;

/// BED, bedGraph, narrowPeak or broadPeak, or a table with chrom, start and end columns, which is
/// taken to count as BED does. The value is a peak's signal, else BED's score, else a number in
/// the fourth column, else 1.
void read_bed(LineReader& lines, const BedVisitor& visit);

/// An empty line, a comment, or one of the UCSC browser's settings.
bool is_bed_comment(std::string_view line);

/// An error at the current line unless these make a span.
Span checked_span(const LineReader& lines, int64_t start, int64_t end);

/// The span between two columns of the current line. `first_base` is 0 for BED and 1 for GFF.
Span parse_span(const LineReader& lines, std::string_view start, std::string_view end,
                int64_t first_base);

}  // namespace varfed::io
