#include "io/variant_text.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "io/vcf_header.hpp"

namespace varfed::io {
namespace {

const Names variant_names{"variant", "variant_id", "gnomAD_ID"};

struct Fields {
  std::string_view chrom;
  int64_t pos = 0;
  std::string_view ref = "N";
  std::string_view alt;
  std::optional<int64_t> end;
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
  return !word.empty() && word.find_first_not_of("ACGTNacgtn-*,") == std::string_view::npos;
}

/// The symbolic ALT for a word such as "DEL", "loss" or "Duplication"; empty if it names no kind.
std::string_view symbolic_alt(std::string_view word) {
  constexpr std::pair<std::string_view, std::string_view> kinds[] = {
      {"del", "<DEL>"},  {"deletion", "<DEL>"},     {"loss", "<DEL>"}, {"dup", "<DUP>"},
      {"gain", "<DUP>"}, {"duplication", "<DUP>"},  {"amp", "<DUP>"},  {"amplification", "<DUP>"},
      {"inv", "<INV>"},  {"inversion", "<INV>"},    {"ins", "<INS>"},  {"insertion", "<INS>"},
      {"bnd", "<BND>"},  {"translocation", "<BND>"}};
  constexpr std::string_view between_words = " _-:;=<>.0123456789";
  while (!word.empty()) {
    const std::string_view part = word.substr(0, word.find_first_of(between_words));
    for (const auto& [name, alt] : kinds) {
      if (equal_ignoring_case(part, name)) return alt;
    }
    word.remove_prefix(std::min(word.size(), part.size() + 1));
  }
  return {};
}

std::vector<std::string_view> split_words(std::string_view rest, char separator) {
  constexpr size_t most_words = 12;
  std::string separators = std::string(" \t\"/") + separator;
  if (rest.find('<') == std::string_view::npos) separators += '>';
  if (separator == ':') separators += ',';
  std::vector<std::string_view> words;
  while (!rest.empty() && words.size() < most_words) {
    const size_t end = std::min(rest.find_first_of(separators), rest.size());
    if (end > 0) words.push_back(rest.substr(0, end));
    rest.remove_prefix(std::min(rest.size(), end + 1));
  }
  return words;
}

/// Reads what follows the position: REF and ALT, perhaps after an ID or an end, or an end alone.
bool read_change(const std::vector<std::string_view>& words, bool may_be_bed, Fields& fields) {
  for (size_t ref = 0; ref < 2 && ref + 1 < words.size(); ++ref) {
    const std::string_view alt = words[ref + 1];
    if (!is_allele(words[ref]) || !(is_allele(alt) || alt.starts_with('<'))) continue;
    fields.ref = words[ref];
    fields.alt = alt;
    for (const std::string_view word : words) {
      if (!fields.end) fields.end = parse_integer(info_value(word, "END"));
    }
    return true;
  }
  if (words.empty() || !may_be_bed) return false;
  fields.end = parse_integer(words[0]);
  fields.alt = "<DEL>";
  for (const std::string_view word : words) {
    const std::string_view alt = symbolic_alt(word);
    if (!alt.empty() && alt != "<DEL>") fields.alt = alt;
  }
  // A line such as "1 100 200 A R" is a mistyped small variant, not a deletion.
  return fields.end && !(words.size() > 2 && is_allele(words[1]) && words[1] != "-");
}

}  // namespace

bool append_listed_variant(std::string_view line, std::string& out) {
  const auto skip = [&line](std::string_view characters) {
    line.remove_prefix(std::min(line.find_first_not_of(characters), line.size()));
  };
  skip(" \t\"");
  Fields fields{.chrom = line.substr(0, line.find_first_of(" \t\",;:-|"))};
  line.remove_prefix(fields.chrom.size());
  skip("\"");
  if (fields.chrom.empty() || line.empty()) return false;
  const char separator = line.front();
  line.remove_prefix(1);
  skip(" \t\"");
  if (line.starts_with("g.") || line.starts_with("m.")) line.remove_prefix(2);

  std::string digits;
  for (; !line.empty(); line.remove_prefix(1)) {
    const bool groups_digits =
        line[0] == ',' && separator != ',' && line.size() > 1 && is_digit(line[1]);
    if (!is_digit(line[0]) && !groups_digits) break;
    if (!groups_digits) digits += line[0];
  }
  const auto pos = parse_integer(digits);
  if (!pos || line.starts_with('.')) return false;
  fields.pos = *pos;
  // "1:100-C-T" changes its separator. "1:100-200" counts from 1, unlike BED, and names no change.
  const char later_separator = separator == ':' && line.starts_with('-') ? '-' : separator;
  if (!read_change(split_words(line, later_separator), separator != ':' && separator != '-',
                   fields)) {
    return false;
  }
  append_line(fields, out);
  return true;
}

Names VariantColumns::expected_names() {
  Names all;
  for (const Names* names :
       {&chrom_names, &pos_names, &end_names, &ref_names, &alt_names, &variant_names}) {
    all.insert(all.end(), names->begin(), names->end());
  }
  return all;
}

VariantColumns::VariantColumns(const TableReader& table) : table_(table) {
  if (!table.find(chrom_names)) whole_variant_ = table.find(variant_names);
  if (whole_variant_) return;
  chrom_ = table.require(chrom_names);
  end_ = table.find(end_names);
  if (end_ && !table.find(ref_names) && !table.find(alt_names)) {
    pos_ = table.require(start_names);
    type_ = table.find({"svtype", "cnv_type", "variant_type", "type"});
    copies_ = table.find({"copy_number", "cn"});
    return;
  }
  pos_ = table.require(pos_names);
  ref_ = table.require(ref_names);
  alt_ = table.require(alt_names);
}

std::string_view VariantColumns::filled_cell(size_t column) const {
  const std::string_view cell = table_.cell(column);
  if (cell.empty() || cell.find('\t') != std::string_view::npos || cell.starts_with('#')) {
    table_.fail_cell(column, "but every row needs a plain value there (for no bases, write '-')");
  }
  return cell;
}

void VariantColumns::append_row(std::string& out) const {
  if (whole_variant_) {
    if (append_listed_variant(table_.cell(*whole_variant_), out)) return;
    table_.fail_cell(*whole_variant_, "which is not a variant such as 1-20915172-C-T");
  }
  Fields fields{.chrom = filled_cell(*chrom_), .pos = table_.integer(*pos_), .alt = "<DEL>"};
  if (alt_) {
    fields.ref = filled_cell(*ref_);
    fields.alt = filled_cell(*alt_);
  } else if (copies_ && table_.try_number(*copies_).value_or(0) > 2) {
    fields.alt = "<DUP>";
  } else if (type_ && !is_missing(table_.cell(*type_))) {
    fields.alt = symbolic_alt(table_.cell(*type_));
    if (fields.alt.empty()) fields.alt = "<CNV>";
  }
  if (end_ && fields.alt.starts_with('<')) fields.end = table_.integer(*end_);
  append_line(fields, out);
}

}  // namespace varfed::io
