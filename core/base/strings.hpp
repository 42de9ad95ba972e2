#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace varfed {

/// Removes and returns the text before the first `separator`, or all of it.
inline std::string_view take_until(std::string_view& rest, char separator) {
  const size_t end = rest.find(separator);
  const std::string_view taken = rest.substr(0, end);
  rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + 1);
  return taken;
}

/// Splits into `fields`, reusing its memory.
void split(std::string_view line, char separator, std::vector<std::string_view>& fields);
std::vector<std::string_view> split(std::string_view line, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
std::string to_lower(std::string_view characters);
bool equal_ignoring_case(std::string_view a, std::string_view b);

constexpr std::string_view trim(std::string_view characters) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!characters.empty() && is_blank(characters.front())) characters.remove_prefix(1);
  while (!characters.empty() && is_blank(characters.back())) characters.remove_suffix(1);
  return characters;
}

/// Nothing unless the whole text is the number.
std::optional<int64_t> parse_integer(std::string_view digits);
std::optional<double> parse_number(std::string_view digits);

void append_integer(std::string& out, int64_t value);

/// Whether a spreadsheet would take a cell for a formula, or its quote for the start of a string.
constexpr bool needs_spreadsheet_guard(std::string_view cell) {
  return cell.starts_with('=') || cell.starts_with('@') || cell.starts_with('"') ||
         (cell.size() > 1 && (cell[0] == '+' || cell[0] == '-'));
}

/// The trimmed items of some comma-separated lists, without the empty ones.
std::vector<std::string> split_lists(const std::vector<std::string>& lists);

/// A user's text, safe to show in a message: quoted, shortened, without control characters.
std::string quote(std::string_view characters);

}  // namespace varfed
