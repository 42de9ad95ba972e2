#pragma once

#include <format>
#include <string>

namespace varfed {

std::string format_erased(std::string_view pattern, std::format_args arguments);

/// std::format with its machinery compiled once, not in every file that has a message.
template <class... Args>
std::string text(std::format_string<const Args&...> pattern, const Args&... arguments) {
  return format_erased(pattern.get(), std::make_format_args(arguments...));
}

}  // namespace varfed
