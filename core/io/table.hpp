#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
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
  /// The column called by the first of `aliases` that the table has, or else by one of them and a
  /// remark, as in "Position (GRCh37)". Two of one name are an error.
  std::optional<size_t> find(const Names& aliases) const;
  /// The same, and an error that lists the table's columns if it has none of them.
  size_t require(const Names& aliases) const;

  /// A row that is wider than the header is then no error, and `misfit` tells of it.
  void keep_misfits() { keeps_misfits_ = true; }
  /// A number such as 1,234 is then an error where other rows say that its mark groups digits, so
  /// that no row can change another's value.
  void refuse_grouped_digits() { refuses_grouped_digits_ = true; }

  /// Moves to the next row that is not empty.
  bool next();
  /// Why this row is none of the table's: it is too wide, or a total. Else empty.
  const std::string& misfit() const { return misfit_; }
  /// Trimmed and unquoted, valid until `next`.
  std::string_view cell(size_t column) const { return cells_[column]; }
  /// Nothing if the cell is not a number. One that could mean two numbers is an error.
  std::optional<double> try_number(size_t column) const;
  /// NaN for a missing value; an error for text.
  double number(size_t column) const;
  /// A whole number such as a position, with or without thousands separators.
  int64_t integer(size_t column) const;

  LineReader& lines() const { return lines_; }
  /// "column 'C' holds 'V', CAUSE".
  std::string describe_cell(size_t column, std::string_view cause) const;
  /// Throws that, with the file and the line.
  [[noreturn]] void fail_cell(size_t column, std::string_view cause) const;

 private:
  bool read_row();
  size_t only_one(const std::vector<size_t>& alike, std::string_view alias) const;

  LineReader& lines_;
  char separator_ = '\t';
  char decimal_mark_ = 0;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::vector<size_t>> columns_by_key_;
  size_t widest_row_ = 0;  ///< the header's cells, with the empty ones at its end
  bool keeps_misfits_ = false;
  bool refuses_grouped_digits_ = false;
  std::string misfit_;
  std::string row_;
  std::vector<std::string_view> cells_;
};

}  // namespace varfed::io
