#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// What an experiment reports. All text is plain, and NaN is a figure that could not be had.
namespace varfed::research {

struct FindingsTable {
  using Cell = std::variant<std::string, double>;
  std::string title;
  std::vector<std::string> header;
  std::vector<std::vector<Cell>> rows;
};

struct Series {
  std::string name;
  std::vector<double> x;  ///< for boxes and histograms, the sample
  std::vector<double> y;  ///< for lines alone
};

struct Plot {
  enum class Kind : uint8_t { lines, boxes, histogram };
  Kind kind = Kind::lines;
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;  ///< a histogram has one
  /// A dashed line at this y for lines, and at this x otherwise.
  std::optional<double> mark;
  std::string mark_label;
  bool log_x = false;
};

struct Section {
  std::string title;
  std::string text;  ///< what was done, and what came of it
  std::vector<Plot> plots;
  std::vector<FindingsTable> tables;
};

struct Findings {
  std::string title;
  std::string text;
  std::vector<Section> sections;
};

std::string findings_json(const Findings& findings);
/// One page that loads nothing and runs no script.
std::string findings_html(const Findings& findings);

}  // namespace varfed::research
