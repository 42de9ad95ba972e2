#include "research/framework/findings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/format.hpp"

namespace varfed::research {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view page_head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; padding-top: 1rem; border-top: 1px solid #8884 }
p { max-width: 48rem }
.plots { display: grid; gap: 1rem 2rem; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)) }
figure { margin: 0 }
figcaption, caption { font-weight: 600; text-align: left; padding: .4rem 0 }
svg { font-size: 11.5px; fill: currentColor }
polyline { fill: none; stroke-width: 1.8 }
.grid { stroke: #8883 }
.ink { stroke: currentColor; stroke-width: 1.3 }
.mark { stroke: #d55e00; stroke-dasharray: 4 3 }
.box { fill: #8cc8ec; stroke: #0072b2 }
.table { overflow-x: auto; margin-top: 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #8884; text-align: left }
.number { text-align: right }
td.number { white-space: nowrap }
</style>
)";

std::string shown(double value) {
  if (std::isnan(value)) return "–";
  if (value == std::floor(value)) return text("{:.0f}", value);
  return std::abs(value) < 0.001 ? text("{:.1e}", value) : text("{:.3f}", value);
}

std::string table_html(const FindingsTable& table) {
  const auto element = [](std::string_view name, bool is_number, const std::string& content) {
    return text("<{0}{1}>{2}</{0}>", name, is_number ? " class=number" : "",
                escape_markup(content));
  };
  std::string html = "<div class=table><table>" + element("caption", false, table.title) + "<tr>";
  for (size_t column = 0; column < table.header.size(); ++column) {
    const bool is_number = !table.rows.empty() && column < table.rows[0].size() &&
                           std::holds_alternative<double>(table.rows[0][column]);
    html += element("th", is_number, table.header[column]);
  }
  for (const std::vector<FindingsTable::Cell>& row : table.rows) {
    html += "\n<tr>";
    for (const FindingsTable::Cell& cell : row) {
      const double* number = std::get_if<double>(&cell);
      html += element("td", number != nullptr,
                      number != nullptr ? shown(*number) : std::get<std::string>(cell));
    }
  }
  return html + "</table></div>\n";
}

Json table_json(const FindingsTable& table) {
  Json rows = Json::array();
  for (const std::vector<FindingsTable::Cell>& row : table.rows) {
    rows.push_back(Json::array());
    for (const FindingsTable::Cell& cell : row) {
      std::visit([&](const auto& value) { rows.back().push_back(value); }, cell);
    }
  }
  return {{"title", table.title}, {"header", table.header}, {"rows", rows}};
}

Json plot_json(const Plot& plot) {
  constexpr std::array kinds = {"lines", "boxes", "histogram"};
  Json json = {{"kind", kinds[static_cast<size_t>(plot.kind)]},
               {"title", plot.title},
               {"x_label", plot.x_label},
               {"y_label", plot.y_label},
               {"series", Json::array()}};
  for (const Series& series : plot.series) {
    json["series"].push_back({{"name", series.name}, {"x", series.x}, {"y", series.y}});
  }
  if (plot.mark) json["mark"] = {{"label", plot.mark_label}, {"value", *plot.mark}};
  return json;
}

}  // namespace

std::string findings_json(const Findings& findings) {
  Json sections = Json::array();
  for (const Section& section : findings.sections) {
    Json json = {{"title", section.title},
                 {"text", section.text},
                 {"tables", Json::array()},
                 {"plots", Json::array()}};
    for (const FindingsTable& table : section.tables) json["tables"].push_back(table_json(table));
    for (const Plot& plot : section.plots) json["plots"].push_back(plot_json(plot));
    sections.push_back(std::move(json));
  }
  const Json all = {{"version", 1},
                    {"varfed", VARFED_VERSION},
                    {"title", findings.title},
                    {"text", findings.text},
                    {"sections", sections}};
  return all.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string findings_html(const Findings& findings) {
  std::string contents;
  std::string body;
  size_t number = 0;
  for (const Section& section : findings.sections) {
    const std::string title = escape_markup(section.title);
    contents += text("<li><a href=\"#part{}\">{}</a>\n", ++number, title);
    body += text("<h2 id=part{0}>{0}. {1}</h2>\n<p>{2}</p>\n<div class=plots>\n", number, title,
                 escape_markup(section.text));
    for (const Plot& plot : section.plots) {
      body += text("<figure><figcaption>{}</figcaption>{}</figure>\n", escape_markup(plot.title),
                   plot_svg(plot));
    }
    body += "</div>\n";
    for (const FindingsTable& table : section.tables) body += table_html(table);
  }
  return text(
      "{0}<title>{1}</title>\n<h1>{1}</h1>\n<p>{2}</p>\n<ol>\n{3}</ol>\n{4}"
      "<p>Made by varfed " VARFED_VERSION ".</p>\n</html>\n",
      page_head, escape_markup(findings.title), escape_markup(findings.text), contents, body);
}

namespace {

std::vector<double> without_nans(std::span<const double> values) {
  std::vector<double> kept;
  std::ranges::copy_if(values, std::back_inserter(kept), [](double x) { return !std::isnan(x); });
  return kept;
}

/// Each value's rank less the mean rank. Ties share theirs.
std::vector<double> centred_ranks(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  ranks.reserve(values.size());
  for (const double value : values) {
    const auto tied = std::ranges::equal_range(sorted, value);
    ranks.push_back(((tied.begin() - sorted.begin()) - (sorted.end() - tied.end())) / 2.0);
  }
  return ranks;
}

double dot(const std::vector<double>& one, const std::vector<double>& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

}  // namespace

double quantile(std::span<const double> values, double share) {
  std::vector<double> sorted = without_nans(values);
  if (sorted.empty()) return NAN;
  std::ranges::sort(sorted);
  const double place = share * (sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - below);
}

double rank_sum_p(std::span<const double> one, std::span<const double> other) {
  std::vector<double> all = without_nans(one);
  const size_t first = all.size();
  std::ranges::copy(without_nans(other), std::back_inserter(all));
  if (first < 2 || all.size() - first < 2) return NAN;
  const std::vector<double> ranks = centred_ranks(all);
  const double count = all.size();
  const double variance = first * (count - first) * dot(ranks, ranks) / (count * (count - 1));
  const double excess = std::abs(std::accumulate(ranks.begin(), ranks.begin() + first, 0.0)) - 0.5;
  return excess <= 0 ? 1 : std::erfc(excess / std::sqrt(2 * variance));
}

double rank_correlation(std::span<const float> one, std::span<const float> other) {
  const std::vector<double> first = centred_ranks({one.begin(), one.end()});
  const std::vector<double> second = centred_ranks({other.begin(), other.end()});
  return dot(first, second) / std::sqrt(dot(first, first) * dot(second, second));
}

}  // namespace varfed::research
