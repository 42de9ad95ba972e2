#include "io/variant_text.hpp"

#include <algorithm>
#include <vector>

#include "base/letter_search.hpp"
#include "base/strings.hpp"
#include "io/copy_number.hpp"
#include "io/prose.hpp"
#include "io/span.hpp"
#include "io/vcf_record.hpp"

namespace varfed::io {
namespace {

bool is_allele(std::string_view word) {
  return !word.empty() && word.find_first_not_of("ACGTNacgtn-*") == std::string_view::npos;
}

void skip(std::string_view& rest, std::string_view characters) {
  rest.remove_prefix(std::min(rest.find_first_not_of(characters), rest.size()));
}

/// The next word, which may be a symbolic allele such as <DEL:ME>.
std::string_view take_word(std::string_view& rest, std::string_view separators) {
  skip(rest, separators);
  constexpr size_t longest_symbol = 64;
  size_t end = rest.find_first_of(separators);
  if (rest.starts_with('<')) {
    const size_t close = rest.substr(0, longest_symbol).find_first_of("> \t");
    if (close != std::string_view::npos && rest[close] == '>') end = close + 1;
  }
  const std::string_view word = rest.substr(0, end);
  rest.remove_prefix(word.size());
  return word;
}

/// Reads REF and ALT, which may be several, as in "C T,G" and "C/T/G".
bool take_alleles(std::string_view& line, char separator, Coordinates& fields) {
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
bool take_change(std::string_view& rest, Coordinates& fields) {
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
std::optional<Coordinates> take_variant(std::string_view& rest) {
  skip(rest, " \t\"");
  Coordinates fields{.chrom = rest.substr(0, rest.find_first_of(" \t\",;:-|"))};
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
  // "Family 12 2019 was tested" is no BED line.
  const bool is_prose = fields.alt.empty() && fields.separator == ' ' && !trim(rest).empty() &&
                        std::ranges::none_of(fields.chrom, is_digit) &&
                        !is_chromosome_name(fields.chrom);
  if (is_prose) return std::nullopt;
  return fields;
}

/// The next variant on the line after `last`. `between` gets the text that comes before it.
std::optional<Coordinates> take_later_variant(std::string_view& rest, const Coordinates& last,
                                              std::string_view& between) {
  constexpr std::string_view gaps = " \t,;";
  between = rest;
  for (size_t at = 0; (at = between.find_first_of(gaps, at)) != std::string_view::npos;) {
    at = std::min(between.find_first_not_of(gaps, at), between.size());
    // The last variant's own end may hold the comma, as in "1 100 200, 2 300 400".
    const char before = trim({between.data() - 1, at + 1}).back();
    const bool is_listed = before == ',' || before == ';';
    rest = between.substr(at);
    std::optional<Coordinates> next = take_variant(rest);
    // The further columns of a row are often three numbers, or the same variant in other words.
    if (next && next->alt.empty() && !(is_listed && next->separator == ' ')) next.reset();
    if (next && next->separator == '\t') next.reset();
    if (!next && is_listed && last.separator == ':') {  // "1:100 A>C, A>G"
      rest = between.substr(at);
      if (rest.starts_with(last.ref) && rest.substr(last.ref.size()).starts_with('>')) next = last;
      if (next && !take_alleles(rest, ':', *next)) next.reset();
    }
    if (!next) continue;
    between = between.substr(0, at);
    return next;
  }
  return std::nullopt;
}

/// Reads the columns that follow a symbolic allele or a BED line's end.
void read_later_columns(std::string_view rest, const LineReader& lines, Coordinates& fields) {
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

void append_coordinates(std::string_view line, const LineReader& lines, std::string& out) {
  for (std::optional<Coordinates> variant = take_variant(line); variant;) {
    std::string_view columns;
    std::optional<Coordinates> next = take_later_variant(line, *variant, columns);
    if (variant->alt.empty() || variant->alt.ends_with('>')) {
      read_later_columns(columns, lines, *variant);
    }
    if (is_sequence(variant->ref) && are_vcf_alleles(variant->alt) && variant->pos >= 0 &&
        variant->pos <= longest_contig && !variant->chrom.starts_with('#')) {
      append_vcf_line(*variant, out);
    } else {
      append_unread(text("line {}: the position or the alleles on {} cannot be read",
                         lines.line_number(), quote(variant->chrom)),
                    out);
    }
    variant = std::move(next);
  }
}

/// Amid other words, coordinates need a chromosome and their alleles.
size_t coordinates_length(std::string_view words) {
  constexpr size_t longest_chromosome = 16;
  const std::string_view start = words.substr(0, longest_chromosome);
  const std::string_view chrom = start.substr(0, start.find_first_of(" \t,;:-|"));
  if (!is_chromosome_name(chrom) ||
      (chrom.starts_with("NC_") && words.substr(chrom.size()).starts_with(":g."))) {
    return 0;
  }
  // A sentence's end is no part of ALT, and the bound keeps a long line's time linear.
  constexpr int most_separators = 40;
  size_t end = std::min(chrom.size() + 3, words.size());
  for (int separators = 0; end < words.size() && separators < most_separators; ++end) {
    if (std::string_view(".)]'?!").find(words[end]) != std::string_view::npos) break;
    separators += is_digit(words[end]) || to_lower(words[end]) != to_upper(words[end]) ? 0 : 1;
  }
  words = words.substr(0, end);
  std::string_view rest = words;
  const std::optional<Coordinates> found = take_variant(rest);
  return found && !found->alt.empty() && found->alt[0] != '<' ? words.size() - rest.size() : 0;
}

void append_placeless(std::string_view alt, std::string_view key, std::string_view value,
                      std::string& out) {
  out += text(".\t0\t.\tN\t{}\t.\t.\t{}=", alt, key);
  for (const char c : value) out += c == ';' ? ',' : c == '\t' ? ' ' : c;
  out += '\n';
}

/// Whether a line that starts with coordinates is a row of columns, or holds nothing else.
bool is_row(std::string_view line) {
  std::string_view rest = line;
  const std::optional<Coordinates> first = take_variant(rest);
  if (!first) return false;
  const bool has_columns = first->separator != ':' && first->separator != '-';
  const bool on_chromosome = is_chromosome_name(first->chrom);
  // "NC_000017.11:g.5A>C" and "BRCA1 g.5A>C" are names.
  const bool is_hgvs =
      line.find("g.") == first->chrom.size() + 1 || line.find("m.") == first->chrom.size() + 1;
  if (is_hgvs && (first->chrom.starts_with("NC_") || (has_columns && !on_chromosome))) return false;
  return rest.empty() || rest.starts_with('\t') || (has_columns && on_chromosome);
}

}  // namespace

void append_vcf_line(const Coordinates& fields, std::string& out) {
  (out += fields.chrom) += '\t';
  append_integer(out, fields.pos);
  (((out += "\t.\t") += fields.ref) += '\t') += fields.alt;
  out += fields.end ? "\t.\t.\tEND=" : "\t.\t.\t.";
  if (fields.end) append_integer(out, *fields.end);
  out += '\n';
}

bool are_vcf_alleles(std::string_view cell) {
  return std::ranges::all_of(split(cell, ','), [](auto alt) { return is_vcf_allele(trim(alt)); });
}

bool starts_with_variant(std::string_view line) { return take_variant(line).has_value(); }

bool mentions_variant(std::string_view line) {
  std::string storage;
  return !find_mentions(plain_line(line.substr(0, longest_prose_line), storage), coordinates_length)
              .empty();
}

bool append_listed_variants(std::string_view line, const LineReader& lines, std::string& out,
                            const VariantName& heading) {
  std::string storage;
  line = plain_line(line, storage);
  const size_t size = out.size();
  std::vector<Mention> mentions;
  if (!is_row(line)) {
    if (line.size() > longest_prose_line) lines.fail("a line of text is over the limit of 1 MiB");
    mentions = find_mentions(line, coordinates_length, heading);
  }
  // A list of coordinates alone may also hold deletions, other contigs and further ALTs.
  if (starts_with_variant(line) && std::ranges::none_of(mentions, &Mention::is_name)) {
    append_coordinates(line, lines, out);
    if (count_of('\n', std::string_view(out).substr(size)) >= mentions.size()) return true;
    out.resize(size);
  }
  for (const Mention& mention : mentions) {
    if (mention.is_name) {
      append_placeless(name_alt, name_info_key, mention.text, out);
    } else {
      append_coordinates(mention.text, lines, out);
    }
  }
  return out.size() > size;
}

void append_unread(std::string_view reason, std::string& out) {
  append_placeless(unread_alt, unread_key, reason, out);
}

}  // namespace varfed::io
