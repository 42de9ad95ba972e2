#pragma once

#include <optional>
#include <string_view>

// Numbers as people and spreadsheets write them: "0,5", "1,234.5", "20 915 172", "−3".
namespace varfed::io {

struct WrittenNumber {
  std::optional<double> with_point;  ///< its value where the decimal mark is a point
  std::optional<double> with_comma;

  bool is_ambiguous() const { return with_point && with_comma && *with_point != *with_comma; }
};

WrittenNumber read_written_number(std::string_view written);

}  // namespace varfed::io
