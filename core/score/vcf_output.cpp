#include "score/vcf_output.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace varfed::score {
namespace {

constexpr std::string_view own_prefix = "VARFED_";
constexpr size_t columns_to_info = 8;
constexpr int kind_bits = 11;

bool is_own_meta_line(std::string_view line) {
  return line.starts_with("##varfed_") || line.starts_with("##INFO=<ID=VARFED_");
}

/// Percent-encodes what has a meaning in INFO (VCF 4.3, section 1.2), so it writes up to three
/// characters for one. Spaces become underscores.
char* write_escaped(std::string_view value, char* next) {
  static constexpr auto written_as = [] {
    std::array<char, 256> table{};
    for (size_t code = 0; code < table.size(); ++code) table[code] = static_cast<char>(code);
    table[';'] = table['='] = table[','] = table['%'] = 0;
    table[' '] = '_';
    return table;
  }();
  for (const char c : value) {
    const char plain = written_as[static_cast<uint8_t>(c)];
    *next++ = plain != 0 ? plain : '%';
    if (plain != 0) continue;
    *next++ = "0123456789ABCDEF"[c >> 4];
    *next++ = "0123456789ABCDEF"[c & 15];
  }
  return next;
}

void append_escaped(std::string_view value, QuickText& out) {
  out.append_at_most(3 * value.size(), [value](char* next) { return write_escaped(value, next); });
}

/// Of the columns that are shared by verdict, or of the others. Each entry ends with ';'.
template <bool OfKind>
void append_entries(Row& row, QuickText& out) {
  for_each_column([&](auto place) {
    constexpr const Column& column = columns[place];
    constexpr std::string_view key = column.info_key;
    if (key.empty() || (column.shared == Column::Shared::by_verdict) != OfKind) return;
    const std::string_view value = column.text(row);
    if (value.empty()) return;
    out.append_at_most(key.size() + 3 * value.size() + 2, [&](char* next) {
      next = write_text(key, next);
      *next++ = '=';
      const bool escapes = column.kind == Column::Kind::text;
      next = escapes ? write_escaped(value, next) : write_text(value, next);
      *next = ';';
      return next + 1;
    });
  });
}

void append_columns(std::initializer_list<std::string_view> cells, QuickText& out) {
  for (const std::string_view cell : cells) (out += cell.empty() ? "." : cell) += '\t';
}

/// CHROM to ALT for an allele written as "-": a VCF needs the base before it.
void append_anchored(const io::VcfRecord& record, const io::Allele& allele, char base,
                     QuickText& out) {
  const auto bases = [](std::string_view written) { return written == "-" ? "" : written; };
  out += text("{}\t{}\t{}\t{}{}\t{}{}\t", record.chrom, allele.pos - (allele.ref == "-" ? 0 : 1),
              record.id, base, bases(allele.ref), base, bases(allele.alt));
}

}  // namespace

VcfOutput::VcfOutput(const io::VcfHeader& input)
    : input_(input),
      scored_before_(input.info_keys.empty() ||
                     std::ranges::any_of(input.meta_lines, is_own_meta_line)),
      undeclared_(input),
      lists_(columns.size()),
      kinds_(size_t{1} << kind_bits) {}

std::string VcfOutput::header(const std::vector<std::pair<std::string, std::string>>& provenance,
                              const Declarations& undeclared) const {
  io::VcfHeader output = input_;
  std::vector<std::string>& lines = output.meta_lines;
  std::erase_if(lines, is_own_meta_line);
  if (lines.empty() || !lines[0].starts_with("##fileformat=VCF")) {
    lines.insert(lines.begin(), "##fileformat=VCFv4.2");
  }
  lines.insert(lines.end(), undeclared.begin(), undeclared.end());
  for (const Column& column : columns) {
    if (column.info_key.empty()) continue;
    lines.push_back(text("##INFO=<ID={},Number=A,Type={},Description=\"{}\">", column.info_key,
                         column.is_numeric() ? "Float" : "String", column.description));
  }
  for (const auto& [name, value] : provenance) lines.push_back(text("##varfed_{}={}", name, value));
  output.columns = std::max(output.columns, columns_to_info);
  return output.lines();
}

void VcfOutput::append(const ScoredChunk& chunk, std::span<const uint8_t> chosen, QuickText& out) {
  for (size_t record = 0; record < chunk.records.size(); ++record) {
    const size_t first = chunk.starts[record];
    const size_t end = chunk.starts[record + 1];
    if (any_chosen(chosen, first, end))
      append_record(chunk, chunk.records[record], first, end, out);
  }
}

void VcfOutput::append_record(const ScoredChunk& chunk, const io::VcfRecord& record, size_t first,
                              size_t end, QuickText& out) {
  undeclared_.examine(record);
  if (end == first + 1 && (record.ref == "-" || record.alts == "-")) {
    append_anchored(record, chunk.alleles[first], chunk.results[first].base_before, out);
    append_columns({record.quality, record.filter}, out);
  } else if (!record.tidy_start.empty()) {
    out += record.tidy_start;
  } else {
    append_columns({record.chrom, record.pos, record.id, record.ref, record.alts, record.quality,
                    record.filter},
                   out);
  }
  if (scored_before_ && record.info.find(own_prefix) != std::string_view::npos) {
    for (std::string_view rest = record.info; !rest.empty();) {
      const std::string_view entry = take_until(rest, ';');
      if (!entry.starts_with(own_prefix)) (out += entry) += ';';
    }
  } else if (!record.info.empty() && record.info != ".") {
    (out += record.info) += ';';
  }
  if (first < end) append_results(chunk, first, end, out);
  if (!out.remove_ending(';')) out += '.';
  if (input_.columns > columns_to_info) {
    (out += '\t') +=
        record.line.substr(static_cast<size_t>(record.format.data() - record.line.data()));
  }
  out += '\n';
}

void VcfOutput::append_results(const ScoredChunk& chunk, size_t first, size_t end, QuickText& out) {
  const size_t alt_count = count_of(',', chunk.alleles[first].all_alts) + 1;
  if (alt_count == 1) {
    Row row(chunk, first);
    append_entries<false>(row, out);
    append_entries_of_kind(row, out);
    return;
  }
  // Placeholders such as "*" have no result, but keep their place in each list.
  for (QuickText& list : lists_) list.clear();
  for (size_t alt = 0, index = first; alt < alt_count; ++alt) {
    std::optional<Row> row;
    if (index < end && chunk.alleles[index].alt_index == alt) row.emplace(chunk, index++);
    for (size_t column = 0; column < columns.size(); ++column) {
      if (columns[column].info_key.empty()) continue;
      const std::string_view value = row ? columns[column].text(*row) : "";
      append_escaped(value.empty() ? "." : value, lists_[column] += alt == 0 ? '=' : ',');
    }
  }
  for (size_t column = 0; column < columns.size(); ++column) {
    if (lists_[column].view().find_first_not_of("=.,") == std::string_view::npos) continue;
    ((out += columns[column].info_key) += lists_[column].view()) += ';';
  }
}

void VcfOutput::append_entries_of_kind(Row& row, QuickText& out) {
  const std::optional<ResultKind> kind = ResultKind::of(row.result);
  if (!kind) return append_entries<true>(row, out);
  auto& [known, entries] = kinds_[kind->hash(kind_bits)];
  if (known != *kind) {
    known = *kind;
    entries.clear();
    append_entries<true>(row, entries);
  }
  out += entries.view();
}

}  // namespace varfed::score
