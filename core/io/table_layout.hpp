#pragma once

#include <string>
#include <string_view>
#include <vector>

// Works out from a table's first lines how it is written.
namespace varfed::io {

inline constexpr size_t most_table_columns = 100'000;

struct TableLayout {
  char separator = '\t';     ///< ' ' stands for any run of blanks
  char decimal_mark = 0;     ///< 0 where no number settles it
  size_t header_line = 0;    ///< among the lines given, from 0
  size_t names_matched = 0;  ///< how many of the expected names the header holds
};

TableLayout find_table_layout(std::string_view first_lines,
                              const std::vector<std::string_view>& expected_names);

/// Unquotes `row` in place and points `cells` into it. False if a quote is still open at its end.
/// It stops at one cell more than a table may have.
bool split_row(std::string& row, char separator, std::vector<std::string_view>& cells);

/// Whether two column names are equal but for case, spaces and punctuation.
bool same_name(std::string_view a, std::string_view b);
/// What such names have in common.
std::string name_key(std::string_view name);

/// The same, and also for a heading with a remark or a build after it, such as "Position (GRCh37)".
bool is_heading_for(std::string_view heading, std::string_view name);

}  // namespace varfed::io
