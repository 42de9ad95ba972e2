#pragma once

#include <stdexcept>

#include "base/format.hpp"

namespace varfed {

/// A failure that the user reads: it names the cause and the place.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(std::format_string<const Args&...> pattern, const Args&... arguments)
      : std::runtime_error(text(pattern, arguments...)) {}
};

/// Wrong options, as opposed to wrong data. The command exits with 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace varfed
