#include "io/wiggle.hpp"

#include "base/strings.hpp"

namespace varfed::io {
namespace {

bool is_declaration(std::string_view line) {
  return line.starts_with("fixedStep") || line.starts_with("variableStep");
}

std::string_view take_word(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
  rest = trim(rest.substr(word.size()));
  return word;
}

int64_t parse_count(const LineReader& lines, std::string_view digits) {
  const int64_t number = parse_integer(digits).value_or(0);
  if (number < 1 || number > longest_contig) lines.fail("{} is not a position", quote(digits));
  return number;
}

struct Declaration {
  std::string contig;
  bool fixed = false;
  int64_t start = 0;  ///< from 1
  int64_t step = 1;
  int64_t span = 1;
};

Declaration parse_declaration(const LineReader& lines, std::string_view line) {
  Declaration declared{.fixed = take_word(line) == "fixedStep"};
  while (!line.empty()) {
    std::string_view value = take_word(line);
    const std::string_view key = take_until(value, '=');
    if (key == "chrom") declared.contig = value;
    if (key == "start") declared.start = parse_count(lines, value);
    if (key == "step") declared.step = parse_count(lines, value);
    if (key == "span") declared.span = parse_count(lines, value);
  }
  if (declared.contig.empty()) lines.fail("this declaration has no chrom");
  if (declared.fixed && declared.start == 0) lines.fail("this declaration has no start");
  return declared;
}

}  // namespace

bool is_wiggle(LineReader& lines) {
  const std::string name = to_lower(lines.name());
  for (const std::string_view ending : {".bedgraph", ".bdg", ".bg"}) {
    if (name.ends_with(ending) || name.ends_with(text("{}.gz", ending))) return true;
  }
  for (std::string_view rest = lines.preview(); !rest.empty();) {
    const std::string_view line = trim(take_until(rest, '\n'));
    if (!is_bed_comment(line)) return is_declaration(line);
    if (line.find("type=bedGraph") != std::string_view::npos) return true;
  }
  return false;
}

void read_wiggle(LineReader& lines, const BedVisitor& visit) {
  Declaration declared;
  for (std::string_view line; lines.next(line);) {
    line = trim(line);
    if (is_bed_comment(line)) continue;
    if (is_declaration(line)) {
      declared = parse_declaration(lines, line);
      continue;
    }
    BedRecord record{.contig = declared.contig};
    if (declared.contig.empty()) {
      record.contig = take_word(line);
      const std::string_view start = take_word(line);
      record.span = parse_span(lines, start, take_word(line), 0);
    } else {
      if (!declared.fixed) declared.start = parse_count(lines, take_word(line));
      const int64_t end = declared.start - 1 + declared.span;
      if (end > longest_contig) lines.fail("{} is past the limit of {}", end, longest_contig);
      record.span = {static_cast<int32_t>(declared.start - 1), static_cast<int32_t>(end)};
      declared.start += declared.step;
    }
    const auto value = parse_number(line);
    if (!value) lines.fail("{} is not a number", quote(line));
    record.value = static_cast<float>(*value);
    visit(record);
  }
}

}  // namespace varfed::io
