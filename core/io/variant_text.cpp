#include "io/variant_text.hpp"

#include <algorithm>
#include <vector>

#include "base/strings.hpp"
#include "io/vcf_record.hpp"
#include "io/written_number.hpp"

namespace varfed::io {
namespace {

const Names variant_names{"variant", "variant_id", "gnomAD_ID"};

struct Fields {
  std::string_view chrom;
  int64_t pos = 0;
  std::string_view ref = "N";
  std::string alt;  ///< empty for a BED line, until its other columns are read
  std::optional<int64_t> end;
  char separator = 0;  ///< what follows the chromosome in a list
};

void append_line(const Fields& fields, std::string& out) {
  (out += fields.chrom) += '\t';
  append_integer(out, fields.pos);
  (((out += "\t.\t") += fields.ref) += '\t') += fields.alt;
  out += fields.end ? "\t.\t.\tEND=" : "\t.\t.\t.";
  if (fields.end) append_integer(out, *fields.end);
  out += '\n';
}

bool is_allele(std::string_view word) {
  return !word.empty() && word.find_first_not_of("ACGTNacgtn-*") == std::string_view::npos;
}

void skip(std::string_view& rest, std::string_view characters) {
  rest.remove_prefix(std::min(rest.find_first_not_of(characters), rest.size()));
}

/// The next word, which may be a symbolic allele such as <DEL:ME>.
std::string_view take_word(std::string_view& rest, std::string_view separators) {
  skip(rest, separators);
  size_t end = rest.find_first_of(separators);
  if (rest.starts_with('<')) {
    end = rest.find_first_of("> \t");
    if (end != std::string_view::npos && rest[end] == '>') ++end;
  }
  const std::string_view word = rest.substr(0, end);
  rest.remove_prefix(word.size());
  return word;
}

/// Reads REF and ALT, which may be several, as in "C T,G" and "C/T/G".
bool take_alleles(std::string_view& line, char separator, Fields& fields) {
  const std::string separators = std::string(" \t\"/,;>") + separator;
  std::string_view rest = line;
  const std::string_view ref = take_word(rest, separators);
  if (!is_allele(ref)) return false;
  std::string alts;
  do {
    const bool follows = alts.empty() || (rest.size() > 1 && rest[1] != ' ' && rest[1] != '\t');
    const std::string_view alt = take_word(rest, separators);
    if (!follows || !(is_allele(alt) || alt.starts_with('<')) || rest.starts_with('>')) break;
    (alts += alts.empty() ? "" : ",") += alt;
    line = rest;
  } while (rest.starts_with('/') || (rest.starts_with(',') && separator != ','));
  if (alts.empty()) return false;
  fields.ref = ref;
  fields.alt = std::move(alts);
  return true;
}

/// Reads what follows the position: REF and ALT, perhaps after an ID or an end, or an end alone.
bool take_change(std::string_view& rest, Fields& fields) {
  // "1:100-C-T" changes its separator.
  const char separator = fields.separator == ':' && rest.starts_with('-') ? '-' : fields.separator;
  if (take_alleles(rest, separator, fields)) return true;
  const std::string separators = std::string(" \t\"") + separator;
  const std::string_view word = take_word(rest, separators);
  if (take_alleles(rest, separator, fields)) return true;
  // "1:100-200" counts from 1, unlike BED, and names no change.
  if (fields.separator == ':' || fields.separator == '-') return false;
  fields.end = parse_integer(word.substr(0, word.find_last_not_of(",;") + 1));
  std::string_view ahead = rest;
  const std::string_view fourth = take_word(ahead, separators);
  const std::string_view fifth = take_word(ahead, separators);
  if (fourth == "0" && fifth == "-") {  // ANNOVAR's deletion, which counts from 1
    --fields.pos;
    fields.alt = "<DEL>";
  }
  // A line such as "1 100 200 A R" is a mistyped small variant, not a deletion.
  return fields.end && !(is_allele(fourth) && fourth != "-" && !fifth.empty());
}

/// The variant at the start of `rest`, which is moved past it.
std::optional<Fields> take_variant(std::string_view& rest) {
  skip(rest, " \t\"");
  Fields fields{.chrom = rest.substr(0, rest.find_first_of(" \t\",;:-|"))};
  rest.remove_prefix(fields.chrom.size());
  skip(rest, "\"");
  if (fields.chrom.empty() || rest.empty()) return std::nullopt;
  fields.separator = rest.front();
  rest.remove_prefix(1);
  skip(rest, " \t\"");
  if (rest.starts_with("g.") || rest.starts_with("m.")) rest.remove_prefix(2);

  constexpr size_t most_digits = 20;
  std::string digits;
  for (; !rest.empty() && digits.size() < most_digits; rest.remove_prefix(1)) {
    const bool groups_digits =
        rest[0] == ',' && fields.separator != ',' && rest.size() > 1 && is_digit(rest[1]);
    if (!is_digit(rest[0]) && !groups_digits) break;
    if (!groups_digits) digits += rest[0];
  }
  const auto pos = parse_integer(digits);
  if (!pos || rest.starts_with('.')) return std::nullopt;
  fields.pos = *pos;
  if (!take_change(rest, fields)) return std::nullopt;
  return fields;
}

/// The next variant on the line after `last`. `between` gets the text that comes before it.
std::optional<Fields> take_later_variant(std::string_view& rest, const Fields& last,
                                         std::string_view& between) {
  constexpr std::string_view gaps = " \t,;";
  between = rest;
  for (size_t at = 0; (at = between.find_first_of(gaps, at)) != std::string_view::npos;) {
    at = std::min(between.find_first_not_of(gaps, at), between.size());
    // The last variant's own end may hold the comma, as in "1 100 200, 2 300 400".
    const char before = trim({between.data() - 1, at + 1}).back();
    const bool is_listed = before == ',' || before == ';';
    rest = between.substr(at);
    std::optional<Fields> next = take_variant(rest);
    // The further columns of a row are often three numbers, or the same variant in other words.
    if (next && next->alt.empty() && !(is_listed && next->separator == ' ')) next.reset();
    if (next && next->separator == '\t') next.reset();
    if (!next && is_listed && last.separator == ':') {  // "1:100 A>C, A>G"
      rest = between.substr(at);
      next = last;
      if (!take_alleles(rest, ':', *next) || next->ref != last.ref) next.reset();
    }
    if (!next) continue;
    between = between.substr(0, at);
    return next;
  }
  return std::nullopt;
}

/// Reads the columns that follow a symbolic allele or a BED line's end.
void read_later_columns(std::string_view rest, const LineReader& lines, Fields& fields) {
  constexpr size_t most_columns = 12;
  const std::string separators = fields.separator == '\t' && rest.starts_with('\t')
                                     ? "\t"
                                     : std::string(" \t\"") + fields.separator;
  std::vector<std::string_view> columns;
  while (!rest.empty() && columns.size() < most_columns) {
    columns.push_back(trim(take_word(rest, separators)));
    if (!fields.end) fields.end = parse_integer(info_value(columns.back(), "END"));
  }
  if (fields.alt.empty()) fields.alt = symbolic_alt(bed_change(columns, fields.chrom, lines));
}

bool is_alt_cell(std::string_view cell) {
  return std::ranges::all_of(split(cell, ','), [](auto alt) { return is_vcf_allele(trim(alt)); });
}

}  // namespace

bool starts_with_variant(std::string_view line) { return take_variant(line).has_value(); }

bool append_listed_variants(std::string_view line, const LineReader& lines, std::string& out) {
  std::optional<Fields> variant = take_variant(line);
  if (!variant) return false;
  while (variant) {
    std::string_view columns;
    std::optional<Fields> next = take_later_variant(line, *variant, columns);
    if (variant->alt.empty() || variant->alt.ends_with('>')) {
      read_later_columns(columns, lines, *variant);
    }
    append_line(*variant, out);
    variant = std::move(next);
  }
  return true;
}

void append_unread(std::string_view reason, std::string& out) {
  out += text(".\t0\t.\tN\t{}\t.\t.\t{}=", unread_alt, unread_key);
  for (const char c : reason) out += c == ';' ? ',' : c;
  out += '\n';
}

Names VariantColumns::expected_names() {
  Names all{"loc.start", "loc.end"};
  for (const Names* names :
       {&chrom_names, &pos_names, &end_names, &ref_names, &alt_names, &variant_names}) {
    all.insert(all.end(), names->begin(), names->end());
  }
  return all;
}

VariantColumns::VariantColumns(const TableReader& table) : table_(table), copy_number_(table) {
  if (!table.find(chrom_names)) whole_variant_ = table.find(variant_names);
  if (whole_variant_) return;
  chrom_ = table.require(chrom_names);
  end_ = table.find(end_names);
  if (end_ && !table.find(ref_names) && !table.find(alt_names)) {
    pos_ = table.require(start_names);
    // The columns that tell ExomeDepth's, DECoN's and DNAcopy's tables.
    spans_count_from_one_ =
        table.find({"start.p", "start.b", "reads.expected", "loc.start"}).has_value();
    return;
  }
  pos_ = table.require(pos_names);
  ref_ = table.require(ref_names);
  alt_ = table.require(alt_names);
  spans_count_from_one_ = true;  // ANNOVAR's, whose REF is 0
}

std::vector<size_t> VariantColumns::columns() const {
  std::vector<size_t> read;
  for (const auto& column : {whole_variant_, chrom_, pos_, end_, ref_, alt_}) {
    if (column) read.push_back(*column);
  }
  return read;
}

std::string VariantColumns::first_flaw(bool is_span) const {
  const std::string_view chrom = table_.cell(*chrom_);
  if (chrom.empty() || chrom.starts_with('#') || chrom.find('\t') != std::string_view::npos) {
    return table_.describe_cell(*chrom_, "which is no chromosome");
  }
  const bool needs_end = is_span || (end_ && table_.cell(*alt_).starts_with('<'));
  for (const size_t column : {*pos_, needs_end ? *end_ : *pos_}) {
    const WrittenNumber number = read_written_number(table_.cell(column));
    if (number.with_point.value_or(number.with_comma.value_or(-1)) < 0) {
      return table_.describe_cell(column, "which is no position");
    }
  }
  constexpr std::string_view no_allele = "which is no allele (for no bases, write '-')";
  if (is_span) return "";
  if (!is_sequence(table_.cell(*ref_))) return table_.describe_cell(*ref_, no_allele);
  return is_alt_cell(table_.cell(*alt_)) ? "" : table_.describe_cell(*alt_, no_allele);
}

std::string VariantColumns::append_row(std::string& out) const {
  if (!table_.misfit().empty()) return table_.misfit();
  if (whole_variant_) {
    if (append_listed_variants(table_.cell(*whole_variant_), table_.lines(), out)) return "";
    return table_.describe_cell(*whole_variant_, "which is not a variant such as 1-20915172-C-T");
  }
  const std::string_view alt = alt_ ? table_.cell(*alt_) : "";
  const bool is_span = !alt_ || (end_ && table_.cell(*ref_) == "0" && (alt == "-" || alt == "0"));
  if (std::string flaw = first_flaw(is_span); !flaw.empty()) return flaw;

  Fields fields{.chrom = table_.cell(*chrom_), .pos = table_.integer(*pos_)};
  if (is_span && spans_count_from_one_) fields.pos = std::max<int64_t>(fields.pos - 1, 0);
  if (!is_span) fields.ref = table_.cell(*ref_);
  if (!alt_) {
    fields.alt = symbolic_alt(copy_number_.change(fields.chrom).value_or(SpanChange::loss));
  } else if (alt == "0" || alt == "<CNV>") {
    fields.alt = symbolic_alt(copy_number_.change(fields.chrom).value_or(SpanChange::unstated));
  } else {
    fields.alt = is_span ? "<DEL>" : alt;
  }
  if (end_ && fields.alt.starts_with('<')) fields.end = table_.integer(*end_);
  append_line(fields, out);
  return "";
}

}  // namespace varfed::io
