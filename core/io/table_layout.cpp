#include "io/table_layout.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_set>

#include "base/strings.hpp"
#include "io/written_number.hpp"

namespace varfed::io {
namespace {

using Row = std::vector<std::string>;

constexpr size_t rows_examined = 500;
constexpr size_t bytes_examined = size_t{8} << 20;

std::vector<Row> split_rows(std::string_view lines, char separator) {
  std::vector<Row> rows;
  std::vector<std::string_view> cells;
  lines = lines.substr(0, bytes_examined);
  while (!lines.empty() && rows.size() < rows_examined) {
    std::string line(take_until(lines, '\n'));
    split_row(line, separator, cells);
    rows.emplace_back(cells.begin(), cells.end());
  }
  return rows;
}

size_t filled_cells(const Row& row) {
  return static_cast<size_t>(std::ranges::count_if(row, [](auto& cell) { return !cell.empty(); }));
}

bool is_comment(const Row& row) { return !row.empty() && row[0].starts_with('#'); }

/// The commonest width, and how many rows have it.
std::pair<size_t, size_t> usual_width(const std::vector<Row>& rows) {
  std::map<size_t, size_t> counts;
  for (const Row& row : rows) {
    if (filled_cells(row) > 0 && !is_comment(row)) ++counts[row.size()];
  }
  std::pair<size_t, size_t> usual{1, 0};
  for (const auto& entry : counts) {
    if (entry.second >= usual.second) usual = entry;
  }
  return usual;
}

/// Without a closing remark in brackets, or the name of a build.
std::string_view without_remark(std::string_view heading) {
  if (heading.ends_with(')') || heading.ends_with(']')) {
    return heading.substr(0, heading.find_first_of("(["));
  }
  if (heading.empty() || !is_digit(heading.back())) return heading;
  for (const std::string_view build : {"GRCh37", "GRCh38", "hg19", "hg38"}) {
    const size_t length = heading.size() - std::min(heading.size(), build.size());
    if (equal_ignoring_case(heading.substr(length), build)) return heading.substr(0, length);
  }
  return heading;
}

using NameKeys = std::unordered_multiset<std::string>;

/// How many of the names have a heading in the row.
size_t count_matches(const Row& row, const NameKeys& names) {
  std::set<std::string> matched;
  for (const std::string_view cell : row) {
    const auto add = [&](std::string key) {
      if (names.contains(key)) matched.insert(std::move(key));
    };
    add(name_key(cell));
    if (const auto bare = without_remark(cell); bare.size() < cell.size()) add(name_key(bare));
  }
  size_t count = 0;
  for (const std::string& key : matched) count += names.count(key);
  return count;
}

void find_header(const std::vector<Row>& rows, const NameKeys& expected, size_t width,
                 TableLayout& layout) {
  bool found = false;
  for (size_t index = 0; index < rows.size(); ++index) {
    const Row& row = rows[index];
    // A title fills one cell, even where a spreadsheet has padded it to the table's width.
    const bool is_full = row.size() >= width && 2 * filled_cells(row) > width;
    size_t matches =
        filled_cells(row) >= std::min<size_t>(width, 2) ? count_matches(row, expected) : 0;
    // ANNOVAR's header is far narrower than its rows.
    if (2 * row.size() <= width && matches < 4) matches = 0;
    if (matches > layout.names_matched || (is_full && !found)) {
      layout.header_line = index;
      layout.names_matched = matches;
      found = true;
    }
  }
}

char find_decimal_mark(const std::vector<Row>& rows, size_t header_line) {
  bool points = false;
  bool commas = false;
  for (size_t index = header_line + 1; index < rows.size() && !points; ++index) {
    for (const std::string& cell : rows[index]) {
      const WrittenNumber number = read_written_number(cell);
      points |= number.with_point && !number.with_comma;
      commas |= number.with_comma && !number.with_point;
    }
  }
  if (points) return '.';
  return commas ? ',' : 0;
}

bool is_name_character(char c) {
  return is_digit(c) || to_lower(c) != to_upper(c) || static_cast<uint8_t>(c) >= 0x80;
}

/// Moves the quoted cell at `read` down to `write`. False if its quote never closes.
bool unquote(std::string& row, size_t& read, size_t& write) {
  for (++read; read < row.size(); ++read) {
    if (row[read] == '"') {
      ++read;
      if (row[read] != '"') return true;
    }
    row[write++] = row[read];
  }
  return false;
}

}  // namespace

TableLayout find_table_layout(std::string_view first_lines,
                              const std::vector<std::string_view>& expected_names) {
  NameKeys expected;
  for (const std::string_view name : expected_names) expected.insert(name_key(name));
  TableLayout best;
  std::tuple<size_t, size_t> best_fit{};
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    if (first_lines.find(separator) == std::string_view::npos && separator != '\t') continue;
    // Blanks also part the words of a title, so they are the last resort.
    if (separator == ' ' && best.names_matched > 0) break;
    const std::vector<Row> rows = split_rows(first_lines, separator);
    const auto [width, regular_rows] = usual_width(rows);
    TableLayout layout{.separator = separator};
    find_header(rows, expected, width, layout);
    const std::tuple fit{layout.names_matched, width > 1 ? regular_rows : 0};
    if (separator == '\t' || fit > best_fit) {
      best = layout;
      best_fit = fit;
      best.decimal_mark = find_decimal_mark(rows, layout.header_line);
    }
  }
  return best;
}

bool split_row(std::string& row, char separator, std::vector<std::string_view>& cells) {
  const auto ends_cell = [separator](char c) {
    return c == separator || (separator == ' ' && c == '\t');
  };
  cells.clear();
  for (size_t read = 0;; ++read) {
    while (row[read] == ' ' || (separator == ' ' && row[read] == '\t')) ++read;
    const size_t start = read;
    size_t write = read;
    const bool closed = row[read] != '"' || unquote(row, read, write);
    while (read < row.size() && !ends_cell(row[read])) row[write++] = row[read++];
    cells.push_back(trim(std::string_view(row).substr(start, write - start)));
    if (read >= row.size() || cells.size() > most_table_columns) return closed;
  }
}

bool same_name(std::string_view a, std::string_view b) {
  const auto next = [](std::string_view& name) {
    while (!name.empty()) {
      const char c = name.front();
      name.remove_prefix(1);
      if (is_name_character(c)) return to_lower(c);
    }
    return '\0';
  };
  for (char c = next(a); c == next(b); c = next(a)) {
    if (c == '\0') return true;
  }
  return false;
}

std::string name_key(std::string_view name) {
  std::string key = to_lower(name);
  std::erase_if(key, [](char c) { return !is_name_character(c); });
  return key;
}

bool is_heading_for(std::string_view heading, std::string_view name) {
  return same_name(heading, name) || same_name(without_remark(heading), name);
}

}  // namespace varfed::io
