#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"
#include "research/framework/findings.hpp"

namespace varfed::research {
namespace {

constexpr double width = 480;
constexpr double right = width - 16;
constexpr double top = 22;
constexpr double chart_bottom = 250;
constexpr double line_height = 18;
constexpr double letter_width = 6.4;
constexpr size_t longest_name = 34;

// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                "#e69f00", "#56b4e9", "#777777"};

/// Maps values to a span of the picture.
class Axis {
 public:
  Axis(std::vector<double> values, double from, double to, bool logarithmic = false)
      : from_(from), to_(to), logarithmic_(logarithmic) {
    for (double& value : values) value = scaled(value);
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) values = {0, 1};
    const auto [least, most] = std::ranges::minmax(values);
    const double margin = std::max((most - least) * 0.04, 1e-4 * std::max(1.0, std::abs(most)));
    low_ = least - margin;
    high_ = most + margin;
  }

  double place(double value) const {
    return from_ + (scaled(value) - low_) / (high_ - low_) * (to_ - from_);
  }

  /// Round values: 1, 2 or 5 times a power of ten apart, or on a logarithmic axis 1, 3, 10, ….
  std::vector<double> ticks() const {
    std::vector<double> values;
    const double rough = (high_ - low_) / 6;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = logarithmic_ ? 0.5
                                     : power * (rough > 5 * power   ? 10
                                                : rough > 2 * power ? 5
                                                                    : 2);
    for (auto index = std::llround(std::ceil(low_ / step)); index * step <= high_; ++index) {
      values.push_back(logarithmic_
                           ? std::pow(10, std::floor(index * step)) * (index % 2 != 0 ? 3 : 1)
                           : index * step);
    }
    return values;
  }

 private:
  double scaled(double value) const { return logarithmic_ ? std::log10(value) : value; }

  double from_;
  double to_;
  bool logarithmic_;
  double low_;
  double high_;
};

class Canvas {
 public:
  void line(double x1, double y1, double x2, double y2, std::string_view style) {
    body_ += text(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", style, x1, y1, x2, y2);
  }
  void box(double x1, double y1, double x2, double y2) {
    body_ += text(R"(<path class="box" d="M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}Z"/>)", x1, y1,
                  x2, y2);
  }
  void dot(double x, double y, std::string_view colour) {
    body_ += text(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.2" fill="{}"/>)", x, y, colour);
  }
  /// Series past the last colour take the colours again, dashed.
  void curve(const std::string& points, size_t series) {
    body_ += text(R"(<polyline points="{}" stroke="{}" stroke-dasharray="{}"/>)", points,
                  colours[series % colours.size()], series < colours.size() ? "none" : "5 3");
  }
  void label(double x, double y, std::string_view anchor, std::string_view words) {
    body_ += text(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                  escape_markup(words));
  }

  void x_axis(const Axis& axis, double left, double bottom, std::string_view name) {
    for (const double tick : axis.ticks()) {
      line(axis.place(tick), top, axis.place(tick), bottom, "grid");
      label(axis.place(tick), bottom + 15, "middle", text("{:.6g}", tick));
    }
    label((left + right) / 2, bottom + 32, "middle", name);
  }
  void y_axis(const Axis& axis, double left, std::string_view name) {
    for (const double tick : axis.ticks()) {
      line(left, axis.place(tick), right, axis.place(tick), "grid");
      label(left - 6, axis.place(tick) + 4, "end", text("{:.6g}", tick));
    }
    label(4, 12, "start", name);
  }
  void upright_mark(const Plot& plot, const Axis& axis, double bottom) {
    if (!plot.mark || !std::isfinite(*plot.mark)) return;
    const double x = axis.place(*plot.mark);
    line(x, top - 4, x, bottom, "mark");
    const double half = plot.mark_label.size() * letter_width / 2;
    label(std::min(x, width - half), 12, "middle", plot.mark_label);
  }

  std::string svg(double height, std::string_view title) const {
    return text(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", width, height,
                escape_markup(title), body_);
  }

 private:
  std::string body_;
};

std::vector<double> all_values(const Plot& plot, std::vector<double> Series::* which, bool marked) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    values.insert(values.end(), (series.*which).begin(), (series.*which).end());
  }
  if (marked && plot.mark) values.push_back(*plot.mark);
  return values;
}

std::string shortened(const std::string& name) {
  if (name.size() <= longest_name) return name;
  size_t end = longest_name - 1;
  while (end > 0 && (name[end] & 0xc0) == 0x80) --end;  // not inside a character
  return name.substr(0, end) + "…";
}

double draw_lines(const Plot& plot, Canvas& canvas) {
  constexpr double left = 52;
  const Axis across(all_values(plot, &Series::x, false), left, right, plot.log_x);
  const Axis up(all_values(plot, &Series::y, true), chart_bottom, top);
  canvas.x_axis(across, left, chart_bottom, plot.x_label);
  canvas.y_axis(up, left, plot.y_label);
  if (plot.mark && std::isfinite(*plot.mark)) {
    canvas.line(left, up.place(*plot.mark), right, up.place(*plot.mark), "mark");
    canvas.label(right, up.place(*plot.mark) - 5, "end", plot.mark_label);
  }
  double legend = chart_bottom + 34;
  for (size_t index = 0; index < plot.series.size(); ++index) {
    const Series& series = plot.series[index];
    std::string points;
    for (size_t at = 0; at < series.y.size(); ++at) {
      const double x = across.place(series.x[at]);
      const double y = up.place(series.y[at]);
      if (!std::isfinite(x + y)) continue;
      points += text("{:.1f},{:.1f} ", x, y);
      if (series.y.size() <= 20) canvas.dot(x, y, colours[index % colours.size()]);
    }
    canvas.curve(points, index);
    const double x = index % 2 == 0 ? 8 : width / 2 + 4;
    if (index % 2 == 0) legend += line_height;
    canvas.curve(text("{0},{1} {2},{1}", x, legend - 4, x + 16), index);
    canvas.label(x + 20, legend, "start", shortened(series.name));
  }
  return legend + 8;
}

/// Tukey's: the quartiles, whiskers to the last values within 1.5 boxes of them, then dots.
void draw_box(const std::vector<double>& sample, const Axis& axis, double y, Canvas& canvas) {
  const double first = quantile(sample, 0.25);
  const double third = quantile(sample, 0.75);
  if (std::isnan(first)) return;
  double least = first;
  double most = third;
  for (const double value : sample) {
    if (std::max(first - value, value - third) > 1.5 * (third - first)) {
      canvas.dot(axis.place(value), y, colours[0]);
    } else if (!std::isnan(value)) {
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }
  canvas.line(axis.place(least), y, axis.place(most), y, "ink");
  canvas.box(axis.place(first), y - 6, axis.place(third), y + 6);
  canvas.line(axis.place(median(sample)), y - 7, axis.place(median(sample)), y + 7, "ink");
}

double draw_boxes(const Plot& plot, Canvas& canvas) {
  size_t letters = 0;
  for (const Series& series : plot.series)
    letters = std::max(letters, shortened(series.name).size());
  const double left = 14 + letters * letter_width;
  const double bottom = top + plot.series.size() * line_height;
  const Axis across(all_values(plot, &Series::x, true), left, right);
  canvas.x_axis(across, left, bottom, plot.x_label);
  canvas.upright_mark(plot, across, bottom);
  double y = top + line_height / 2;
  for (const Series& series : plot.series) {
    canvas.label(left - 8, y + 4, "end", shortened(series.name));
    draw_box(series.x, across, y, canvas);
    y += line_height;
  }
  return bottom + 40;
}

double draw_histogram(const Plot& plot, Canvas& canvas) {
  constexpr double left = 52;
  constexpr size_t bars = 30;
  constexpr double bar_width = (right - left) / bars;
  const Axis across(all_values(plot, &Series::x, true), left, right);
  std::vector<double> counts(bars + 1);  // the last stays 0, so that the axis starts there
  for (const double value : all_values(plot, &Series::x, false)) {
    if (std::isfinite(value))
      ++counts[static_cast<size_t>((across.place(value) - left) / bar_width)];
  }
  const Axis up(counts, chart_bottom, top);
  canvas.x_axis(across, left, chart_bottom, plot.x_label);
  canvas.y_axis(up, left, plot.y_label);
  for (size_t bar = 0; bar < bars; ++bar) {
    const double x = left + bar * bar_width;
    if (counts[bar] > 0) canvas.box(x, up.place(0), x + bar_width, up.place(counts[bar]));
  }
  canvas.upright_mark(plot, across, chart_bottom);
  return chart_bottom + 40;
}

}  // namespace

std::string plot_svg(const Plot& plot) {
  Canvas canvas;
  const auto draw = plot.kind == Plot::Kind::lines   ? draw_lines
                    : plot.kind == Plot::Kind::boxes ? draw_boxes
                                                     : draw_histogram;
  const double height = draw(plot, canvas);
  return canvas.svg(height, plot.title);
}

std::string escape_markup(std::string_view plain) {
  std::string escaped;
  for (const char character : plain) {
    if (std::string_view("&<>\"'").find(character) == std::string_view::npos) {
      escaped += character;
    } else {
      escaped += text("&#{};", int{character});
    }
  }
  return escaped;
}

}  // namespace varfed::research
