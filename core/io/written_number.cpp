#include "io/written_number.hpp"

#include <algorithm>
#include <string>

#include "base/strings.hpp"

namespace varfed::io {
namespace {

/// With the typographic minus as '-', and each space or apostrophe that groups digits as ' '.
std::string in_ascii(std::string_view written) {
  constexpr std::pair<std::string_view, char> signs[] = {
      {"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2019", ' '}, {"'", ' '}};
  std::string ascii(written);
  for (const auto& [sign, plain] : signs) {
    for (size_t at = 0; (at = ascii.find(sign, at)) != std::string::npos;) {
      ascii.replace(at, sign.size(), 1, plain);
    }
  }
  return ascii;
}

std::optional<double> read_with(char decimal_mark, std::string number) {
  std::ranges::replace(number, decimal_mark == '.' ? ',' : '.', ' ');
  std::ranges::replace(number, decimal_mark, '.');
  const size_t start = number.starts_with('-') || number.starts_with('+') ? 1 : 0;
  const size_t end = std::min(number.find_first_of(".eE"), number.size());
  if (number.find(' ', end) != std::string::npos) return std::nullopt;
  const auto groups = split(std::string_view(number).substr(start, end - start), ' ');
  for (size_t index = 0; groups.size() > 1 && index < groups.size(); ++index) {
    const std::string_view group = groups[index];
    const bool leads = index == 0 && !group.empty() && group.size() <= 3 && group[0] != '0';
    if (index == 0 ? !leads : group.size() != 3) return std::nullopt;
  }
  std::erase(number, ' ');
  return parse_number(number);
}

}  // namespace

WrittenNumber read_written_number(std::string_view written) {
  constexpr size_t longest = 64;
  if (written.size() > longest || std::ranges::none_of(written, is_digit)) return {};
  const std::string ascii = in_ascii(written);
  return {read_with('.', ascii), read_with(',', ascii)};
}

}  // namespace varfed::io
