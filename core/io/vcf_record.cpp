#include "io/vcf_record.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/letter_search.hpp"
#include "base/short_text.hpp"
#include "base/strings.hpp"
#include "io/copy_number.hpp"

namespace varfed::io {
namespace {

constexpr size_t least_columns = 5;
constexpr size_t fixed_columns = 9;
constexpr int64_t largest_position = int64_t{1} << 40;

// Ordered, so that a sequence is of the kind of its worst letter.
enum class Letters : uint8_t { bases, ambiguous, other };

Letters classify(std::string_view sequence) {
  static constexpr auto kinds = [] {
    std::array<Letters, 256> table{};
    table.fill(Letters::other);
    for (const char c : std::string_view("ACGTacgt")) table[uint8_t(c)] = Letters::bases;
    for (const char c : std::string_view("NRYKMSWBDHVnrykmswbdhv")) {
      table[uint8_t(c)] = Letters::ambiguous;
    }
    return table;
  }();
  if (sequence.empty()) return Letters::other;
  if (sequence == "-") return Letters::bases;
  Letters worst = Letters::bases;
  for (const char c : sequence) worst = std::max(worst, kinds[static_cast<uint8_t>(c)]);
  return worst;
}

/// take_until for a few characters, where a call of memchr costs more than the search.
std::string_view take_short(std::string_view& rest, char separator) {
  size_t end = 0;
  while (end < rest.size() && rest[end] != separator) ++end;
  const std::string_view taken = rest.substr(0, end);
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return taken;
}

/// Splits off CHROM to FILTER, which in most lines are short and need no trimming. False, with
/// `line` as it was, for any other line.
bool take_tidy_columns(std::string_view& line, VcfRecord& record) {
  const uint64_t spaces = places_from(0, ' ', line);
  uint64_t tabs = places_from(0, '\t', line);
  const uint64_t empty_columns = tabs & (tabs << 1 | 1);
  const auto first_flaw = static_cast<size_t>(std::countr_zero(spaces | empty_columns));
  size_t start = 0;
  for (const auto column : {&VcfRecord::chrom, &VcfRecord::pos, &VcfRecord::id, &VcfRecord::ref,
                            &VcfRecord::alts, &VcfRecord::quality, &VcfRecord::filter}) {
    const auto end = static_cast<size_t>(std::countr_zero(tabs));
    if (end >= first_flaw) return false;
    record.*column = {line.data() + start, end - start};
    start = end + 1;
    tabs &= tabs - 1;
  }
  record.tidy_start = line.substr(0, start);
  line.remove_prefix(start);
  return true;
}

bool is_placeholder(std::string_view alt) {
  return alt == "*" || alt == "." || alt == "<NON_REF>" || alt == "<*>" || alt == "<X>";
}

bool is_breakend(std::string_view alt) {
  return alt.find_first_of("[]") != std::string_view::npos || alt.starts_with('.') ||
         alt.ends_with('.');
}

bool is_symbolic(std::string_view alt) {
  return alt.ends_with('>') && alt.find('<') != std::string_view::npos;
}

void mark_unsupported(Allele& allele, std::string_view note) {
  allele.form = Allele::Form::unsupported;
  allele.note = note;
}

/// The value for one allele of a key that may have one value, or one for each ALT.
std::string_view allele_value(const Allele& allele, std::string_view key) {
  const std::string_view values = info_value(allele.info, key);
  return values.find(',') == std::string_view::npos ? values : list_item(values, allele.alt_index);
}

}  // namespace

bool is_sequence(std::string_view ref) { return classify(ref) != Letters::other; }

bool is_vcf_allele(std::string_view alt) {
  if (alt.find('\t') != std::string_view::npos) return false;
  return is_sequence(alt) || is_placeholder(alt) || is_symbolic(alt) || is_breakend(alt);
}

std::string_view list_item(std::string_view list, size_t index) {
  for (; index > 0 && !list.empty(); --index) take_until(list, ',');
  return take_until(list, ',');
}

std::string_view VcfRecord::sample_value(std::string_view key) const {
  if (sample.empty()) return {};
  size_t index = 0;
  for (std::string_view keys = format; !same_text(take_short(keys, ':'), key); ++index) {
    if (keys.empty()) return {};
  }
  // A value's length cannot be foreseen, so its ends are found without a loop where they can be.
  uint32_t ends = sample.size() < letters_at_once ? 0 : places_of(':', &sample.front());
  std::string_view rest = sample;
  for (; index > 0 && ends != 0; --index, ends &= ends - 1) {
    rest = sample.substr(std::countr_zero(ends) + 1);
  }
  if (ends != 0) return {rest.begin(), sample.begin() + std::countr_zero(ends)};
  for (; index > 0; --index) take_short(rest, ':');
  return take_short(rest, ':');
}

Carried is_carried(std::string_view genotype, uint32_t alt_index) {
  Carried carried = genotype.empty() ? Carried::unknown : Carried::no;
  uint64_t called = 0;
  for (size_t index = 0; index < genotype.size(); ++index) {
    const char c = genotype[index];
    if (c != '/' && c != '|' && !is_digit(c)) carried = Carried::unknown;
    called = is_digit(c) ? called * 10 + static_cast<uint64_t>(c - '0') : 0;
    const bool complete = index + 1 == genotype.size() || !is_digit(genotype[index + 1]);
    if (complete && called == alt_index + 1) return Carried::yes;
  }
  return carried;
}

VcfParser::VcfParser(std::string name, const VcfHeader& header, size_t sample)
    : name_(std::move(name)),
      columns_(header.columns),
      sample_(sample),
      from_version_4_4_(std::ranges::any_of(header.meta_lines, [](const auto& line) {
        return line.starts_with("##fileformat=VCFv") && line >= "##fileformat=VCFv4.4";
      })) {}

void VcfParser::split_columns(std::string_view line, uint64_t line_number,
                              VcfRecord& record) const {
  record.line = line;
  record.tidy_start = {};
  const bool is_tidy = columns_ > 7 && take_tidy_columns(line, record);
  // INFO is most of a line, so it is searched only once.
  const size_t info_size = is_tidy ? std::min(line.find('\t'), line.size()) : 0;
  size_t count = count_of('\t', line.substr(info_size)) + (is_tidy ? 8 : 1);
  // Spreadsheets pad lines with tabs, and hand-made files stop after ALT whatever their header
  // says.
  for (; count > columns_ && line.ends_with('\t'); --count) {
    line.remove_suffix(1);
    record.line.remove_suffix(1);
  }
  const bool may_differ = columns_ == 0 || (columns_ < fixed_columns && count == least_columns);
  if (count < least_columns || (count != columns_ && !may_differ)) {
    fail_at(name_, line_number,
            text("expected {} columns with tabs between them, and found {}",
                 std::max(columns_, least_columns), count));
  }
  if (!is_tidy) {
    for (std::string_view* column : {&record.chrom, &record.pos, &record.id, &record.ref,
                                     &record.alts, &record.quality, &record.filter}) {
      *column = trim(take_short(line, '\t'));
    }
  }
  if (count == 8) {
    record.info = trim(line);
    record.format = record.sample = record.samples = {};
    return;
  }
  record.info = trim(is_tidy ? line.substr(0, info_size) : take_until(line, '\t'));
  if (is_tidy) line.remove_prefix(std::min(info_size + 1, line.size()));
  record.format = trim(take_until(line, '\t'));
  record.samples = line;
  for (size_t skipped = 0; skipped < sample_; ++skipped) take_until(line, '\t');
  record.sample = trim(take_until(line, '\t'));
}

bool VcfParser::parse(std::string_view line, uint64_t line_number, VcfRecord& record,
                      std::vector<Allele>& alleles) const {
  if (trim(line).empty()) return false;
  const auto fail = [&](std::string_view cause) { fail_at(name_, line_number, cause); };
  if (line.starts_with('#')) {
    fail("a header line follows the records; join VCFs with 'bcftools concat'");
  }
  split_columns(line, line_number, record);
  if (record.chrom.empty()) fail("CHROM is empty");
  const int64_t pos = parse_integer(record.pos).value_or(-1);
  if (pos < 0 || pos > largest_position) {
    fail(text("POS {} on {} is not a position", quote(record.pos), quote(record.chrom)));
  }
  const auto fail_bases = [&](std::string_view column, std::string_view value) {
    fail(
        text("{} {} at {}:{} is not a sequence of bases", column, quote(value), record.chrom, pos));
  };
  const Letters ref_letters = classify(record.ref);
  if (ref_letters == Letters::other) fail_bases("REF", record.ref);

  const size_t count = count_of(',', record.alts) + 1;
  if (count > most_alleles) fail(text("the record is over the limit of {} ALTs", most_alleles));
  std::string_view rest = record.alts;
  for (uint32_t index = 0; index < count; ++index) {
    const std::string_view alt = count == 1 ? rest : trim(take_short(rest, ','));
    if (is_placeholder(alt)) continue;
    Allele& allele = alleles.emplace_back(Allele{.chrom = record.chrom,
                                                 .pos = pos,
                                                 .ref = record.ref,
                                                 .alt = alt,
                                                 .info = record.info,
                                                 .all_alts = record.alts,
                                                 .alt_index = index});
    const Letters letters = std::max(ref_letters, classify(alt));
    if (letters == Letters::bases) continue;
    if (letters == Letters::ambiguous) {
      mark_unsupported(allele, "REF or ALT has a base other than A, C, G or T");
    } else if (is_symbolic(alt)) {
      read_symbolic(record, allele);
    } else if (is_breakend(alt)) {
      mark_unsupported(allele, "breakends are not scored");
    } else {
      fail_bases("ALT", alt);
    }
  }
  return true;
}

void VcfParser::read_symbolic(const VcfRecord& record, Allele& allele) const {
  if (allele.alt == name_alt) {
    allele.name = info_value(allele.info, name_info_key);
    return mark_unsupported(allele, "the line gives no name");
  }
  if (allele.alt == unread_alt)
    return mark_unsupported(allele, info_value(allele.info, unread_key));
  const std::string type = to_lower(allele.alt.substr(1, allele.alt.find_first_of(":>") - 1));
  SpanChange change = type == "cn0" ? SpanChange::loss : SpanChange::unstated;
  if (type == "del" || type == "dup" || type == "inv") change = *parse_span_change(type);
  if (change == SpanChange::unstated && !type.starts_with("cn")) {
    return mark_unsupported(allele, "this kind of structural variant is not scored");
  }
  read_span(allele);
  // A repeat's CN is the ratio of its length to the reference's.
  if (equal_ignoring_case(allele.alt, "<CNV:TR>")) {
    return mark_unsupported(allele, "tandem repeats are not scored");
  }
  if (type == "cnv") change = copy_number_change(record, allele);
  if (change == SpanChange::gain) {
    mark_unsupported(allele, duplication_note);
  } else if (change == SpanChange::inversion) {
    mark_unsupported(allele, "inversions are not scored");
  } else if (change != SpanChange::loss) {
    mark_unsupported(allele, "copy-number variant not shown to be a loss; only losses are scored");
  } else if (allele.span_end == 0) {
    mark_unsupported(allele, "deletion without a length: it needs END or SVLEN");
  } else {
    allele.form = Allele::Form::span;
  }
}

void VcfParser::read_span(Allele& allele) const {
  const int64_t end = parse_integer(info_value(allele.info, "END")).value_or(0);
  const auto signed_length = parse_integer(allele_value(allele, "SVLEN")).value_or(0);
  const int64_t length = std::abs(std::clamp(signed_length, -largest_position, largest_position));
  // One END cannot serve several ALTs.
  const bool has_end = end > allele.pos && (length == 0 || allele.all_alts == allele.alt);
  if (!has_end && length == 0) return;
  const bool by_length = !has_end || (length > 0 && from_version_4_4_);
  allele.span_start = allele.pos;
  allele.span_end = by_length ? allele.pos + length : std::min(end, largest_position);
  if (has_end && length > 0 && end != allele.pos + length) {
    allele.note = by_length ? "END and SVLEN disagree; SVLEN is used, as from VCF 4.4"
                            : "END and SVLEN disagree; END is used, as before VCF 4.4";
  }
}

SpanChange VcfParser::copy_number_change(const VcfRecord& record, const Allele& allele) const {
  const auto in_info = parse_number(allele_value(allele, "CN"));
  // One allele's copies, with the other's one, make the count of an autosome.
  if (in_info && from_version_4_4_) return judge_span(SpanChange::unstated, *in_info + 1, "1");
  const auto in_sample = parse_number(record.sample_value("CN"));
  const auto stated = parse_span_change(info_value(allele.info, "SVTYPE"));
  return judge_span(stated.value_or(SpanChange::unstated), in_sample ? in_sample : in_info,
                    record.chrom);
}

}  // namespace varfed::io
