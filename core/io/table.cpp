#include "io/table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/strings.hpp"
#include "io/table_layout.hpp"
#include "io/written_number.hpp"

namespace varfed::io {
namespace {

constexpr int most_lines_in_a_row = 100;
constexpr size_t longest_broken_row = size_t{1} << 20;

bool is_whole(std::optional<double> value) {
  return value && std::abs(*value) < 0x1p53 && *value == std::floor(*value);
}

/// Whether a line inside a quoted cell is rather a row, like the `first` line of that cell. So it
/// is after a ditto mark, or a quote that was never closed.
bool is_like_row(std::string_view line, std::string_view first, char separator, size_t width) {
  const std::vector<std::string_view> above = split(first, separator);
  if (width > 1 && above.size() == width && count_of(separator, line) + 1 == width) return true;
  const std::vector<std::string_view> cells = split(line.substr(0, line.find('"')), separator);
  for (size_t column = 0; cells.size() > 2 && column < std::min(cells.size(), above.size());
       ++column) {
    if (parse_integer(cells[column]) && parse_integer(above[column])) return true;
  }
  return false;
}

bool is_total(std::span<const std::string_view> cells) {
  const std::string_view first = *std::ranges::find_if(cells, [](auto c) { return !c.empty(); });
  constexpr std::string_view words[] = {"total", "totals", "subtotal", "grand total"};
  return std::ranges::any_of(words, [&](auto word) { return same_name(first, word); });
}

}  // namespace

bool is_missing(std::string_view cell) {
  if (!cell.empty() && is_digit(cell.back())) return false;
  constexpr std::string_view spellings[] = {"",    "NA",   ".",    "-", "N/A",    "#N/A",
                                            "NaN", "null", "None", "?", "\u2013", "\u2014"};
  return std::ranges::any_of(spellings, [&](auto word) { return equal_ignoring_case(cell, word); });
}

TableReader::TableReader(LineReader& lines, const Names& expected) : lines_(lines) {
  const TableLayout layout = find_table_layout(lines.preview(), expected);
  separator_ = layout.separator;
  decimal_mark_ = layout.decimal_mark;
  std::string_view title;
  for (size_t line = 0; line < layout.header_line; ++line) lines.next(title);
  if (!read_row()) throw Error("{} is empty", lines.name());
  widest_row_ = cells_.size();
  while (cells_.size() > 1 && cells_.back().empty()) cells_.pop_back();
  names_.assign(cells_.begin(), cells_.end());
  if (names_[0].starts_with('#')) names_[0] = std::string(trim(cells_[0].substr(1)));
  // ANNOVAR puts all of its input's further columns under this one heading.
  if (same_name(names_.back(), "Otherinfo")) widest_row_ = most_table_columns;
  for (size_t column = 0; column < names_.size(); ++column) {
    columns_by_key_[name_key(names_[column])].push_back(column);
  }
}

size_t TableReader::only_one(const std::vector<size_t>& alike, std::string_view alias) const {
  if (alike.size() == 1) return alike[0];
  const auto is_exact = [&](size_t column) { return names_[column] == alias; };
  if (std::ranges::count_if(alike, is_exact) == 1) return *std::ranges::find_if(alike, is_exact);
  throw Error("{}: columns {} and {} are both called {}; remove or rename one", lines_.name(),
              alike[0] + 1, alike[1] + 1, quote(alias));
}

std::optional<size_t> TableReader::find(const Names& aliases) const {
  for (const std::string_view alias : aliases) {
    const auto alike = columns_by_key_.find(name_key(alias));
    if (alike != columns_by_key_.end()) return only_one(alike->second, alias);
  }
  for (const std::string_view alias : aliases) {
    std::vector<size_t> alike;
    for (size_t column = 0; column < names_.size(); ++column) {
      if (is_heading_for(names_[column], alias)) alike.push_back(column);
    }
    if (!alike.empty()) return only_one(alike, alias);
  }
  return std::nullopt;
}

size_t TableReader::require(const Names& aliases) const {
  if (const auto column = find(aliases)) return *column;
  constexpr size_t most_listed = 30;
  std::vector<std::string> listed;
  for (const std::string& name : names_) {
    if (listed.size() < most_listed) listed.push_back(quote(name));
  }
  throw Error("{} has no column called {}; it has {}{}", lines_.name(), quote(aliases.front()),
              join(listed, ", "), names_.size() > most_listed ? " and more" : "");
}

bool TableReader::read_row() {
  std::string_view line;
  if (!lines_.next(line)) return false;
  const auto is_complete = [this](std::string_view written) {
    row_ = written;
    const bool closed = split_row(row_, separator_, cells_);
    if (cells_.size() > most_table_columns) {
      lines_.fail("the row is over the limit of {} columns", most_table_columns);
    }
    return closed;
  };
  if (is_complete(line)) return true;
  // A quoted cell goes on over a line break.
  const uint64_t first_line = lines_.line_number();
  const std::string first(line);
  std::string joined(line);
  for (int count = 1; count < most_lines_in_a_row && lines_.next(line); ++count) {
    if (joined.size() + line.size() > longest_broken_row) break;
    if (is_like_row(line, first, separator_, names_.size())) {
      fail_at(lines_.name(), first_line,
              text("a quote opens a cell and takes in the row on line {}; remove or close it",
                   lines_.line_number()));
    }
    (joined += ' ') += line;
    if (is_complete(joined)) return true;
  }
  fail_at(lines_.name(), first_line, "a quote opens a cell and never closes");
}

bool TableReader::next() {
  while (read_row()) {
    const size_t written = cells_.size();
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (cells_.empty() || (cells_.size() == 1 && cells_[0].starts_with('#'))) continue;
    // Joined files repeat the header.
    if (std::ranges::equal(cells_, names_, same_name)) continue;
    misfit_ = is_total(cells_) ? "the row is a total" : "";
    // A spreadsheet pads the header to reach a note that stands beside the table.
    if (cells_.size() > names_.size() && written > widest_row_) {
      misfit_ =
          text("the row has {} cells and the header {}; a cell may hold an unquoted {}",
               cells_.size(), names_.size(), separator_ == '\t' ? "tab" : quote({&separator_, 1}));
      if (!keeps_misfits_) lines_.fail("{}", misfit_);
    }
    cells_.resize(names_.size());
    return true;
  }
  return false;
}

std::optional<double> TableReader::try_number(size_t column) const {
  const std::string_view written = cells_[column];
  // Where nothing points to decimal commas, "1.234" is what programs mean by it.
  if (decimal_mark_ != ',') {
    if (const auto plain = parse_number(written)) return plain;
  }
  const WrittenNumber number = read_written_number(written);
  if (!number.is_ambiguous()) return number.with_point ? number.with_point : number.with_comma;
  const bool is_grouped = written.find(decimal_mark_) == std::string_view::npos;
  if (decimal_mark_ == 0 || (is_grouped && refuses_grouped_digits_)) {
    fail_cell(column, text("which could be {} or {}; write it with a decimal point",
                           *number.with_point, *number.with_comma));
  }
  return decimal_mark_ == '.' ? number.with_point : number.with_comma;
}

double TableReader::number(size_t column) const {
  if (is_missing(cells_[column])) return std::numeric_limits<double>::quiet_NaN();
  const auto value = try_number(column);
  if (!value) fail_cell(column, "which is not a number");
  return *value;
}

int64_t TableReader::integer(size_t column) const {
  const std::string_view written = cells_[column];
  if (const auto plain = parse_integer(written)) return *plain;
  const WrittenNumber number = read_written_number(written);
  if (!is_whole(number.with_point) && !is_whole(number.with_comma)) {
    fail_cell(column, "which is not a whole number");
  }
  auto value = is_whole(number.with_point) ? number.with_point : number.with_comma;
  if (is_whole(number.with_point) && is_whole(number.with_comma)) value = try_number(column);
  const size_t exponent = written.find_first_of("eE");
  if (exponent != std::string_view::npos &&
      std::ranges::count_if(written.substr(0, exponent), is_digit) <
          std::ssize(std::to_string(static_cast<int64_t>(std::abs(*value))))) {
    fail_cell(column, "which may have lost digits; save the column as whole numbers");
  }
  return static_cast<int64_t>(*value);
}

std::string TableReader::describe_cell(size_t column, std::string_view cause) const {
  if (cells_[column].empty()) return text("column {} is empty", quote(names_[column]));
  return text("column {} holds {}, {}", quote(names_[column]), quote(cells_[column]), cause);
}

void TableReader::fail_cell(size_t column, std::string_view cause) const {
  lines_.fail("column {} holds {}, {}", quote(names_[column]), quote(cells_[column]), cause);
}

}  // namespace varfed::io
