#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// What an experiment reports. All text is plain, and NaN is a figure that could not be had.
// Each passes over NaNs, and gives NaN if too few values are left.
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

/// An <svg> element, with classes for the style sheet of findings_html.
std::string plot_svg(const Plot& plot);

/// Text that stays text in HTML and SVG.
std::string escape_markup(std::string_view plain);

/// Between the two nearest values, as NumPy and R do it.
double quantile(std::span<const double> values, double share);
inline double median(std::span<const double> values) { return quantile(values, 0.5); }

/// Wilcoxon's two-sided rank-sum test, by the normal approximation with corrections for ties and
/// continuity.
double rank_sum_p(std::span<const double> one, std::span<const double> other);

/// Spearman's, of two lists of one length without NaNs.
double rank_correlation(std::span<const float> one, std::span<const float> other);

}  // namespace varfed::research
