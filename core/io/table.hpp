#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/lines.hpp"

namespace varfed::io {

using Names = std::vector<std::string_view>;

/// Whether a cell says "no value": empty, NA, N/A, NaN, null, "." and the like.
bool is_missing(std::string_view cell);

/// A table as people and spreadsheets save it: tabs, commas, semicolons, bars or spaces between
/// cells; quotes; titles above the header; empty rows; decimal commas.
class TableReader {
 public:
  /// The header is the first row that holds one of `expected`, or else the first that is as wide
  /// as the rows below it. Names match whatever their case, spaces and punctuation.
  explicit TableReader(LineReader& lines, const Names& expected = {});

  const std::vector<std::string>& names() const { return names_; }
  /// The column called by the first of `aliases` that the table has. Two of one name are an error.
  std::optional<size_t> find(const Names& aliases) const;
  /// The same, and an error that lists the table's columns if it has none of them.
  size_t require(const Names& aliases) const;

  /// Moves to the next row that is not empty.
  bool next();
  /// Trimmed and unquoted, valid until `next`.
  std::string_view cell(size_t column) const { return cells_[column]; }
  /// Nothing if the cell is not a number. One that could mean two numbers is an error.
  std::optional<double> try_number(size_t column) const;
  /// NaN for a missing value; an error for text.
  double number(size_t column) const;
  /// A whole number such as a position, with or without thousands separators.
  int64_t integer(size_t column) const;

  LineReader& lines() const { return lines_; }
  /// Throws "NAME, line N: column 'C' holds 'V', CAUSE".
  [[noreturn]] void fail_cell(size_t column, std::string_view cause) const;

 private:
  bool read_row();

  LineReader& lines_;
  char separator_ = '\t';
  char decimal_mark_ = 0;
  std::vector<std::string> names_;
  std::string row_;
  std::vector<std::string_view> cells_;
};

}  // namespace varfed::io
