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
  while (cells_.size() > 1 && cells_.back().empty()) cells_.pop_back();
  names_.assign(cells_.begin(), cells_.end());
  if (names_[0].starts_with('#')) names_[0] = std::string(trim(cells_[0].substr(1)));
}

std::optional<size_t> TableReader::find(const Names& aliases) const {
  for (const std::string_view alias : aliases) {
    std::vector<size_t> alike;
    for (size_t column = 0; column < names_.size(); ++column) {
      if (same_name(names_[column], alias)) alike.push_back(column);
    }
    if (alike.size() > 1 && std::ranges::count(names_, alias) == 1) {
      return static_cast<size_t>(std::ranges::find(names_, alias) - names_.begin());
    }
    if (alike.size() > 1) {
      throw Error("{}: columns {} and {} are both called {}; remove or rename one", lines_.name(),
                  alike[0] + 1, alike[1] + 1, quote(alias));
    }
    if (!alike.empty()) return alike[0];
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
  std::string joined(line);
  for (int count = 1; count < most_lines_in_a_row && lines_.next(line); ++count) {
    if (joined.size() + line.size() > longest_broken_row) break;
    (joined += ' ') += line;
    if (is_complete(joined)) return true;
  }
  fail_at(lines_.name(), first_line, "a quote opens a cell and never closes");
}

bool TableReader::next() {
  while (read_row()) {
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (cells_.empty() || (cells_.size() == 1 && cells_[0].starts_with('#'))) continue;
    // Joined files repeat the header.
    if (std::ranges::equal(cells_, names_, same_name)) continue;
    if (cells_.size() > names_.size()) {
      lines_.fail("the row has {} cells and the header {}; a cell may hold an unquoted {}",
                  cells_.size(), names_.size(),
                  separator_ == '\t' ? "tab" : quote({&separator_, 1}));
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
  if (decimal_mark_ == 0) {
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

void TableReader::fail_cell(size_t column, std::string_view cause) const {
  lines_.fail("column {} holds {}, {}", quote(names_[column]), quote(cells_[column]), cause);
}

}  // namespace varfed::io
