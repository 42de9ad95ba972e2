#pragma once

#include <optional>
#include <span>

#include "io/table.hpp"

// Whether a span is lost: the one rule for VCFs, tables and BED files.
namespace varfed::io {

inline constexpr std::string_view duplication_note = "duplications are not scored";

enum class SpanChange : uint8_t {
  unstated,  ///< "CNV", or nothing at all
  loss,
  gain,
  no_loss,  ///< normal, copy-neutral, or said to be two things
  inversion,
  insertion,
  breakend,
};

/// What a whole wording such as "Gain", "DEL" or "heterozygous deletion" says; nothing for any
/// other text.
std::optional<SpanChange> parse_span_change(std::string_view wording);

/// The change that a stated kind and a number of copies show together. One copy of X or Y may be
/// normal, so there it is a loss only if `stated` says so.
SpanChange judge_span(SpanChange stated, std::optional<double> copies, std::string_view chrom);

/// The ALT by which a VCF says the same, such as "<DUP>".
std::string_view symbolic_alt(SpanChange change);

/// A BED line is a deletion unless the `columns` after its end say otherwise. Throws, at the
/// current line of `lines`, for a number there that may.
SpanChange bed_change(std::span<const std::string_view> columns, std::string_view chrom,
                      const LineReader& lines);

/// The columns of a table that say what became of each row's span.
class CopyNumberColumns {
 public:
  explicit CopyNumberColumns(const TableReader& table);

  /// Of the current row; nothing if the table has no word on it. Throws for a cell that may deny a
  /// loss and is not understood.
  std::optional<SpanChange> change(std::string_view chrom) const;
  std::vector<size_t> columns() const;

 private:
  std::optional<double> copies() const;
  SpanChange stated() const;

  const TableReader& table_;
  std::vector<size_t> kinds_, copies_, log_ratios_, ratios_;
  std::optional<size_t> doubtful_;  ///< its heading speaks of copy number in some other way
};

}  // namespace varfed::io
