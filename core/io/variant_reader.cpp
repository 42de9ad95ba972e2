#include "io/variant_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "io/prose.hpp"
#include "io/table_layout.hpp"
#include "io/variant_columns.hpp"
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
    if (line < layout.header_line) continue;
    // Nor is a sentence that does, and its words are not as many as the next line's.
    const auto words = [](std::string_view row) {
      return std::ranges::count_if(split(row, ' '), [](auto word) { return !trim(word).empty(); });
    };
    const bool is_sentence =
        trim(content).ends_with(':') || (layout.separator == ' ' && layout.names_matched < 3 &&
                                         words(content) != words(take_until(preview, '\n')));
    return (layout.names_matched > 1 || !is_remark(content)) && !is_sentence &&
           !mentions_variant(content);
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
    const std::string_view build = columns.emplace(*table).build();
    if (!build.empty()) header.meta_lines.push_back(text("##reference={}", build));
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
    if (!table->next()) return require_variant();
    const std::string flaw = columns->append_row(converted);
    has_variant |= flaw.empty();
    if (!flaw.empty()) add_unread(flaw);
  }

  void convert_line() {
    for (std::string_view line; converted.empty();) {
      if (!lines.next(line)) return require_variant();
      if (is_remark(line)) continue;
      if (append_listed_variants(line, lines, converted, heading)) {
        has_variant = heading_is_used = true;
        continue;
      }
      if (std::exchange(heading_is_used, false)) heading = {};
      const bool is_labelled = add_heading(line, heading) && line.find(':') != line.npos;
      is_letter |= is_courtesy(trim(line));
      const std::string flaw =
          text("{} is not a variant such as 1-20915172-C-T or BRCA1 c.181T>G", quote(line));
      if (first_flaw.empty()) first_flaw = text("line {}: {}", lines.line_number(), flaw);
      if (!is_labelled && (!is_letter || may_tell_of_variant(line))) add_unread(flaw);
    }
  }

  void add_unread(std::string_view flaw) {
    constexpr size_t most_before_a_variant = 1000;
    const std::string reason = text("line {}: {}", lines.line_number(), flaw);
    if (first_flaw.empty()) first_flaw = reason;
    if (!table && ++unread_lines == most_before_a_variant) require_variant();
    append_unread(reason, converted);
  }

  /// A file without any is the wrong file.
  void require_variant() const {
    if (has_variant || first_flaw.empty()) return;
    throw Error(
        "{}, {}{}", lines.name(), first_flaw,
        table ? "" : ", nor the header of a VCF or of a table with chrom, pos, ref and alt");
  }

  LineReader& lines;
  VcfHeader header;
  VcfParser parser;
  std::optional<TableReader> table;
  std::optional<VariantColumns> columns;
  std::string converted;      ///< the VCF lines for one row or line of the input
  std::string_view unparsed;  ///< the last of them
  bool has_variant = false;
  bool is_letter = false;  ///< whose greetings and signature need no rows
  VariantName heading;     ///< the gene and transcript of the lines above
  bool heading_is_used = false;
  size_t unread_lines = 0;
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
