#include "io/variant_reader.hpp"

#include "base/strings.hpp"
#include "io/table_layout.hpp"
#include "io/variant_text.hpp"
#include "io/vcf_record.hpp"

namespace varfed::io {
namespace {

bool is_remark(std::string_view line) {
  return line.find_first_not_of(" \t,;") == std::string_view::npos || line.starts_with('#') ||
         line.starts_with("track ") || line.starts_with("browser ");
}

/// Whether column names come before the first variant.
bool has_column_names(std::string_view preview) {
  const TableLayout layout = find_table_layout(preview, VariantColumns::expected_names());
  for (size_t line = 0; line <= layout.header_line && layout.names_matched > 0; ++line) {
    const std::string_view content = take_until(preview, '\n');
    if (!is_remark(content) && starts_with_variant(content)) return false;
    // A comment that mentions one name is no header.
    if (line == layout.header_line) return layout.names_matched > 1 || !is_remark(content);
  }
  return false;
}

}  // namespace

struct VariantReader::State {
  explicit State(LineReader& source)
      : lines(source),
        header(is_vcf(source) ? read_vcf_header(source) : VcfHeader{}),
        parser(source.name(), header) {
    if (header.columns > 0) return;
    if (trim(lines.preview()).empty()) throw Error("{} is empty", lines.name());
    if (!has_column_names(lines.preview())) return;
    table.emplace(lines, VariantColumns::expected_names()).keep_misfits();
    columns.emplace(*table);
  }

  bool next_vcf_line(std::string_view& line) {
    if (header.columns > 0) return lines.next(line);
    if (unparsed.empty()) {
      converted.clear();
      table ? convert_row() : convert_line();
      unparsed = converted;
    }
    line = take_until(unparsed, '\n');
    return !line.empty();
  }

  void convert_row() {
    if (!table->next()) {
      if (!has_variant && !first_flaw.empty()) throw Error("{}, {}", lines.name(), first_flaw);
      return;
    }
    const std::string flaw = columns->append_row(converted);
    has_variant |= flaw.empty();
    if (flaw.empty()) return;
    const std::string reason = text("line {}: {}", lines.line_number(), flaw);
    if (first_flaw.empty()) first_flaw = reason;
    append_unread(reason, converted);
  }

  void convert_line() {
    for (std::string_view line; converted.empty() && lines.next(line);) {
      if (is_remark(line) || append_listed_variants(line, lines, converted)) continue;
      lines.fail(
          "{} is not a variant such as 1-20915172-C-T, a VCF's header, or a table's with the "
          "columns chrom, pos, ref and alt",
          quote(line));
    }
  }

  LineReader& lines;
  VcfHeader header;
  VcfParser parser;
  std::optional<TableReader> table;
  std::optional<VariantColumns> columns;
  std::string converted;      ///< the VCF lines for one row or line of the input
  std::string_view unparsed;  ///< the last of them
  bool has_variant = false;
  std::string first_flaw;
  VcfRecord record;
  std::vector<Allele> alleles;
};

VariantReader::VariantReader(LineReader& lines) : state_(std::make_unique<State>(lines)) {}
VariantReader::~VariantReader() = default;

const VcfHeader& VariantReader::header() const { return state_->header; }
TableReader* VariantReader::table() const { return state_->table ? &*state_->table : nullptr; }
std::vector<size_t> VariantReader::locating_columns() const {
  return state_->columns ? state_->columns->columns() : std::vector<size_t>{};
}
std::span<const Allele> VariantReader::alleles() const { return state_->alleles; }
std::string_view VariantReader::id() const { return state_->record.id; }
std::string_view VariantReader::info() const { return state_->record.info; }

bool VariantReader::next() {
  State& state = *state_;
  state.alleles.clear();
  for (std::string_view line; state.next_vcf_line(line);) {
    if (state.parser.parse(line, state.lines.line_number(), state.record, state.alleles))
      return true;
  }
  return false;
}

bool VariantReader::next_chunk(Chunk& chunk) {
  if (state_->header.columns > 0) return state_->lines.next_chunk(chunk);
  // Each line is checked here, where its number in the user's file is still known.
  constexpr size_t chunk_size = size_t{32} << 10;
  chunk.text.clear();
  chunk.first_line = state_->lines.line_number() + 1;
  while (chunk.text.size() < chunk_size && next()) (chunk.text += state_->record.line) += '\n';
  return !chunk.text.empty();
}

}  // namespace varfed::io
