#include "base/strings.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace varfed {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view digits) {
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  Number value{};
  const char* begin = digits.data();
  const auto [end, error] = fast_float::from_chars(begin, begin + digits.size(), value);
  if (error != std::errc{} || end != begin + digits.size()) return std::nullopt;
  return value;
}

}  // namespace

void split(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  // More than any reader accepts or looks at. The last field keeps the rest, so memory is bounded.
  constexpr size_t most_fields = 2'000'000;
  fields.clear();
  for (size_t end = 0;
       fields.size() < most_fields && (end = line.find(separator)) != std::string_view::npos;) {
    fields.push_back(line.substr(0, end));
    line.remove_prefix(end + 1);
  }
  fields.push_back(line);
}

std::vector<std::string_view> split(std::string_view line, char separator) {
  std::vector<std::string_view> fields;
  split(line, separator, fields);
  return fields;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (size_t index = 0; index < parts.size(); ++index) {
    if (index > 0) joined += separator;
    joined += parts[index];
  }
  return joined;
}

std::string to_lower(std::string_view characters) {
  std::string lower(characters);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return to_lower(x) == to_lower(y); });
}

std::optional<int64_t> parse_integer(std::string_view digits) {
  // Positions and rsIDs: too short to overflow, and quicker without the library's generality.
  constexpr size_t most_plain_digits = 18;
  if (digits.empty() || digits.size() > most_plain_digits) return parse_whole<int64_t>(digits);
  int64_t value = 0;
  for (const char digit : digits) {
    if (!is_digit(digit)) return parse_whole<int64_t>(digits);
    value = value * 10 + (digit - '0');
  }
  return value;
}

std::optional<double> parse_number(std::string_view digits) {
  const auto value = parse_whole<double>(digits);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

void append_integer(std::string& out, int64_t value) {
  std::array<char, 20> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  out.append(digits.data(), static_cast<size_t>(end - digits.data()));
}

std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (const std::string_view item : split(list, ',')) {
      if (!trim(item).empty()) items.emplace_back(trim(item));
    }
  }
  return items;
}

std::string quote(std::string_view characters) {
  constexpr size_t longest = 60;
  std::string quoted = "'";
  for (const char c : characters) {
    const bool continues_character = (static_cast<uint8_t>(c) & 0xc0) == 0x80;
    if (quoted.size() > longest + (continues_character ? 3 : 0)) return quoted + "...'";
    quoted += static_cast<uint8_t>(c) < 0x20 || c == 0x7f ? ' ' : c;
  }
  return quoted + "'";
}

}  // namespace varfed
