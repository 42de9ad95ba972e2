#include "base/format.hpp"

namespace varfed {

std::string format_erased(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace varfed
