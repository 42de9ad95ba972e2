#include "io/vcf_header.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"

namespace varfed::io {
namespace {

constexpr std::array<std::string_view, 9> column_names{"#CHROM", "POS",    "ID",   "REF",   "ALT",
                                                       "QUAL",   "FILTER", "INFO", "FORMAT"};
constexpr size_t least_columns = 5;
constexpr size_t most_samples = 1'000'000;
constexpr size_t largest_header = size_t{64} << 20;
constexpr size_t most_header_lines = 2'000'000;

/// How many of a line's first columns have a VCF's names.
size_t standard_columns(std::string_view line) {
  size_t count = 0;
  while (count < column_names.size() &&
         equal_ignoring_case(trim(take_until(line, '\t')), column_names[count])) {
    ++count;
  }
  return count;
}

/// A table may also start "#CHROM POS ID REF ALT", and go on with columns of its own.
bool is_column_line(std::string_view line) {
  const size_t count = standard_columns(line);
  return count == column_names.size() ||
         (count >= least_columns && count == count_of('\t', trim(line)) + 1);
}

bool has_format_line(std::string_view lines) {
  return lines.starts_with("##fileformat=VCF") ||
         lines.find("\n##fileformat=VCF") != std::string_view::npos;
}

void add_meta_line(std::string_view line, VcfHeader& header) {
  header.meta_lines.emplace_back(line);
  if (line.starts_with("##contig=<")) {
    header.contigs.push_back({std::string(meta_value(line, "ID")),
                              parse_integer(meta_value(line, "length")).value_or(0)});
  } else if (line.starts_with("##INFO=<")) {
    header.info_keys.push_back({std::string(meta_value(line, "ID")),
                                std::string(meta_value(line, "Number")),
                                std::string(meta_value(line, "Description"))});
  }
}

}  // namespace

const VcfHeader::InfoKey* VcfHeader::find_info(std::string_view id) const {
  const auto found = std::ranges::find(info_keys, id, &InfoKey::id);
  return found == info_keys.end() ? nullptr : &*found;
}

std::string VcfHeader::lines() const {
  std::string all;
  for (const std::string& line : meta_lines) (all += line) += '\n';
  for (size_t column = 0; column < columns; ++column) {
    all += column < column_names.size() ? column_names[column]
                                        : std::string_view(samples[column - column_names.size()]);
    all += column + 1 < columns ? '\t' : '\n';
  }
  return all;
}

std::string_view meta_value(std::string_view line, std::string_view key) {
  take_until(line, '<');
  while (!line.empty()) {
    const bool wanted = trim(take_until(line, '=')) == key;
    const bool quoted = line.starts_with('"');
    size_t end = quoted ? 1 : std::min(line.find_first_of(",>"), line.size());
    while (quoted && end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
    if (wanted) return quoted ? line.substr(1, end - 1) : line.substr(0, end);
    line.remove_prefix(std::min(end, line.size()));
    take_until(line, ',');
  }
  return {};
}

bool is_vcf(LineReader& lines) {
  std::string_view rest = lines.preview();
  bool declared = false;
  while (!rest.empty()) {
    const std::string_view line = trim(take_until(rest, '\n'));
    if (is_column_line(line)) return true;
    // Pasted text often has spaces for tabs, and is then read as a table.
    if (line.starts_with("#CHROM ")) return false;
    if (!line.empty() && !line.starts_with('#')) break;
    declared |= line.starts_with("##fileformat=VCF") || line.starts_with("##contig=<") ||
                line.starts_with("##INFO=<");
  }
  // Read as a table under a title, a VCF under a tool's log would lose its genotypes and
  // annotations.
  return declared || has_format_line(rest);
}

VcfHeader read_vcf_header(LineReader& lines) {
  VcfHeader header;
  const bool declares_format = has_format_line(lines.preview());
  size_t size = 0;
  for (std::string_view line; lines.next(line);) {
    size += line.size() + 1;
    if (size > largest_header) {
      lines.fail("the header is over the limit of {} MiB", largest_header >> 20);
    }
    if (lines.line_number() > most_header_lines) {
      lines.fail("the header is over the limit of {} lines", most_header_lines);
    }
    line = trim(line);
    if (line.starts_with("##")) {
      add_meta_line(line, header);
    } else if (is_column_line(line)) {
      header.columns = count_of('\t', line) + 1;
      if (header.columns > column_names.size() + most_samples) {
        lines.fail("the file is over the limit of {} samples", most_samples);
      }
      const auto names = split(line, '\t');
      for (size_t column = column_names.size(); column < names.size(); ++column) {
        header.samples.emplace_back(trim(names[column]));
      }
      return header;
    } else if (!line.empty() && (!line.starts_with('#') || standard_columns(line) > 0)) {
      if (declares_format && header.meta_lines.empty()) {
        lines.fail("{} stands above the VCF's ##fileformat line; delete what is above that line",
                   quote(line));
      }
      lines.fail(
          "expected the column names #CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO with "
          "tabs between them, and found {}",
          quote(line));
    }
  }
  lines.fail("the file ends before its #CHROM line, so it is truncated");
}

std::string_view info_value(std::string_view info, std::string_view key) {
  for (size_t at = 0; (at = info.find(key, at)) != std::string_view::npos; ++at) {
    std::string_view rest = info.substr(at + key.size());
    if ((at == 0 || info[at - 1] == ';') && rest.starts_with('=')) {
      rest.remove_prefix(1);
      return take_until(rest, ';');
    }
  }
  return {};
}

}  // namespace varfed::io
