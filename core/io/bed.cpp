#include "io/bed.hpp"

#include "base/strings.hpp"
#include "io/table.hpp"

namespace varfed::io {
namespace {

void split_columns(std::string_view line, std::vector<std::string_view>& fields) {
  const bool tabs = line.find('\t') != std::string_view::npos;
  split(trim(line), tabs ? '\t' : line.find(' ') != std::string_view::npos ? ' ' : ',', fields);
  if (!tabs) std::erase(fields, "");
  for (std::string_view& field : fields) field = trim(field);
}

bool has_header(LineReader& lines) {
  std::vector<std::string_view> fields;
  for (std::string_view rest = lines.preview(); !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    if (is_bed_comment(line)) continue;
    split_columns(line, fields);
    return fields.size() < 2 || !parse_integer(fields[1]);
  }
  return false;
}

void read_table(LineReader& lines, const BedVisitor& visit) {
  const Names contig_names = {"chrom", "chr", "chromosome", "contig", "seqnames"};
  TableReader table(lines, contig_names);
  const size_t contig = table.require(contig_names);
  const size_t start = table.require({"start", "chromStart"});
  const size_t end = table.require({"end", "chromEnd", "stop"});
  const auto kind = table.find({"type"});
  const auto named = table.find({"value", "signalValue", "score"});
  auto value = named;
  if (!value && !kind && table.names().size() == 4 && std::max({contig, start, end}) == 2)
    value = 3;
  for (bool first = true; table.next(); first = false) {
    // A fourth column that starts with text holds names.
    if (first && !named && value && !is_missing(table.cell(*value)) && !table.try_number(*value))
      value.reset();
    visit({table.cell(contig), checked_span(lines, table.integer(start), table.integer(end)),
           static_cast<float>(value ? table.number(*value) : 1), kind ? table.cell(*kind) : ""});
  }
}

float value_of(const std::vector<std::string_view>& fields) {
  // BED9 has a whole number, thickStart, where broadPeak has its signal; but it ends in a colour.
  const bool peak = fields.size() == 10 || (fields.size() == 9 && fields[7].starts_with('-')) ||
                    (fields.size() == 9 && fields[6].find('.') != std::string_view::npos);
  const size_t column = peak ? 6 : fields.size() > 4 ? 4 : 3;
  return static_cast<float>(column < fields.size() ? parse_number(fields[column]).value_or(1) : 1);
}

}  // namespace

bool is_bed_comment(std::string_view line) {
  line = trim(line);
  return line.empty() || line.front() == '#' || line.starts_with("track ") ||
         line.starts_with("browser ");
}

Span checked_span(const LineReader& lines, int64_t start, int64_t end) {
  if (start < 0) lines.fail("the start lies before the first base");
  if (end < start) lines.fail("the end, {}, comes before the start", end);
  if (end > longest_contig) lines.fail("{} is past the limit of {}", end, longest_contig);
  return {static_cast<int32_t>(start), static_cast<int32_t>(end)};
}

Span parse_span(const LineReader& lines, std::string_view start, std::string_view end,
                int64_t first_base) {
  const auto position = [&](std::string_view digits) {
    const auto number = parse_integer(trim(digits));
    if (!number || *number < 0) lines.fail("{} is not a position", quote(digits));
    return *number;
  };
  const int64_t first = position(start) - first_base;
  return checked_span(lines, first, position(end));
}

void read_bed(LineReader& lines, const BedVisitor& visit) {
  if (has_header(lines)) return read_table(lines, visit);
  std::vector<std::string_view> fields;
  for (std::string_view line; lines.next(line);) {
    if (is_bed_comment(line)) continue;
    split_columns(line, fields);
    if (fields.size() < 3) lines.fail("a BED line needs a contig, a start and an end");
    visit({fields[0], parse_span(lines, fields[1], fields[2], 0), value_of(fields)});
  }
}

}  // namespace varfed::io
