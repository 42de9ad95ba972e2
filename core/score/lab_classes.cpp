#include "score/lab_classes.hpp"

#include <algorithm>
#include <chrono>
#include <tuple>
#include <utility>

#include "base/random.hpp"
#include "base/strings.hpp"
#include "dataset/row_reader.hpp"

namespace varfed::score {
namespace {

constexpr size_t most_listed = 20;
constexpr std::string_view months[] = {"January",   "February", "March",    "April",
                                       "May",       "June",     "July",     "August",
                                       "September", "October",  "November", "December"};

const io::Names date_names = {
    "date classified",     "classification date", "date of classification",
    "date last evaluated", "last evaluated",      "date",
    "date reported",       "report date",         "year"};

/// Zero where it is not known. Of 03/04/2023, `month` is 4 and `day` 3 until the column says more.
struct Date {
  int year = 0;
  int month = 0;
  int day = 0;
  bool may_be_swapped = false;
};

Date parse_date(std::string_view written) {
  std::vector<int> numbers;
  int named_month = 0;
  for (size_t at = 0, end = 0; at < written.size() && numbers.size() < 3;
       at = std::max(end, at + 1)) {
    for (end = at; end < written.size() && end < at + 8 && is_digit(written[end]);) ++end;
    if (end > at) numbers.push_back(static_cast<int>(*parse_integer(written.substr(at, end - at))));
    for (int month = 0; month < 12; ++month) {
      if (equal_ignoring_case(written.substr(at, 3), months[month].substr(0, 3)))
        named_month = month + 1;
    }
  }
  if (numbers.empty()) return {};
  if (numbers[0] > 29'000 && numbers[0] < 80'000) {
    // A spreadsheet's count of days.
    using namespace std::chrono;
    const year_month_day date(sys_days(1899y / December / 30) + days(numbers[0]));
    return {int{date.year()}, static_cast<int>(unsigned{date.month()}),
            static_cast<int>(unsigned{date.day()})};
  }
  if (numbers[0] > 19'000'000)
    numbers = {numbers[0] / 10'000, numbers[0] / 100 % 100, numbers[0] % 100};
  const auto is_year = [](int number) { return number >= 1980 && number < 2200; };
  if (named_month != 0 && numbers.size() > 2) numbers.pop_back();
  if (!is_year(numbers[0])) std::ranges::reverse(numbers);
  const bool is_year_first = written.starts_with(text("{}", numbers[0])) && is_year(numbers[0]);
  // A spreadsheet shortens the year, as in 4-Mar-23 and 04/03/23.
  const bool is_whole = numbers.size() == (named_month != 0 ? 2 : 3);
  if (numbers[0] < 80 && is_whole) numbers[0] += 2000;
  if (!is_year(numbers[0])) return {};
  if (named_month != 0) numbers.insert(numbers.begin() + 1, named_month);
  const bool may_be_swapped =
      named_month == 0 && is_whole && !is_year_first && written.find('.') == std::string_view::npos;
  numbers.resize(3);
  return {numbers[0], numbers[1], numbers[2], may_be_swapped};
}

std::string date_text(Date date) {
  if (date.year == 0) return "";
  if (date.month < 1 || date.month > 12) return text(" in {}", date.year);
  return text(" in {} {}", months[date.month - 1], date.year);
}

/// 0 for words that are no class.
int8_t class_in(std::string_view words) {
  const dataset::Label label = dataset::parse_label(words);
  if (label == dataset::Label::uncertain || label == dataset::Label::conflicting) return 3;
  if (label != dataset::Label::pathogenic && label != dataset::Label::benign) return 0;
  // What follows a bracket may be criteria, such as PM2.
  const std::string lower = to_lower(words.substr(0, words.find('(', 1)));
  const auto has = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
  const size_t digit = lower.find_first_of("1245");
  const bool is_number =
      digit != std::string::npos &&
      (digit == 0 || std::string_view("spma").find(lower[digit - 1]) == std::string_view::npos ||
       has("class"));
  const bool is_likely = has("likely") || has("probabl") || has("lp") || has("lb") ||
                         (is_number && (lower[digit] == '2' || lower[digit] == '4'));
  if (label == dataset::Label::pathogenic) return is_likely ? 4 : 5;
  return is_likely ? 2 : 1;
}

/// Where there is no sequence to align it to, an allele is known by its trimmed spelling.
uint64_t key_of(const io::Allele& allele, const annotate::AnnotatedAllele& annotated) {
  const annotate::Effect& effect = annotated.effect;
  if (!annotated.variant.is_placed()) {
    return mix(mix(hash_text(effect.gene), effect.protein_position), hash_text(allele.name));
  }
  if (annotated.scorable()) return annotated.variant.identity();
  const auto bases = [](std::string_view written) {
    return to_lower(written == "-" ? "" : written);
  };
  const std::string ref = bases(allele.ref), alt = bases(allele.alt);
  annotate::Variant variant = annotated.variant;
  if (allele.form != io::Allele::Form::bases) return hash_text(alt, variant.identity());
  variant.start = allele.pos - (ref.empty() ? 0 : 1);
  variant.end = variant.start + std::ssize(ref);
  variant.ref = ref;
  variant.alt = alt;
  annotate::trim_shared_bases(variant);
  std::string upper(variant.alt);
  for (char& base : upper) base = to_upper(base);
  variant.alt = upper;
  return variant.identity();
}

/// 0 unless it changes a residue.
uint64_t residue_of(const annotate::AnnotatedAllele& annotated) {
  const annotate::Effect& effect = annotated.effect;
  const bool changes = annotated.scorable() && effect.protein_position > 0 &&
                       effect.impact() >= annotate::Impact::moderate;
  return changes ? mix(hash_text(effect.gene), effect.protein_position) : 0;
}

}  // namespace

std::string_view class_name(int acmg_class) {
  constexpr std::string_view names[] = {"benign", "likely benign", "uncertain", "likely pathogenic",
                                        "pathogenic"};
  return names[acmg_class - 1];
}

int8_t acmg_class_of(pack::Significance significance) {
  using enum pack::Significance;
  if (pack::is_pathogenic(significance)) return significance == pathogenic ? 5 : 4;
  if (pack::is_benign(significance)) return significance == benign ? 1 : 2;
  return significance >= uncertain && significance < risk_factor ? 3 : 0;
}

struct LabClasses::Row {
  size_t variant = 0;
  int8_t acmg_class = 0;
  bool is_number = false;  ///< then `acmg_class` is as written, and may be a 0 or 1 label
  Date date;
};

LabClasses::LabClasses(io::Source& sheet, const annotate::Input& reference) {
  const io::Names class_names = dataset::label_names({});
  dataset::Records records(sheet, true, class_names, false);
  const size_t class_column = records.require(class_names);
  const std::optional<size_t> date_column = records.find(date_names);
  const annotate::Input input{sheet.name(), *records.header(), reference.pack, "",
                              reference.transcripts};
  annotate::AlleleStream stream(input);
  const std::string& heading = records.names()[class_column];
  dataset::NumericLabels numbers(text("column {} of {}", quote(heading), sheet.name()), heading);
  std::vector<Row> rows;
  size_t left_out = 0;
  const auto leave_out = [&](std::string_view reason) {
    if (++left_out > most_listed) return;
    notes_.push_back(
        text("{}, line {} is left out: {}", sheet.name(), records.line_number(), reason));
  };
  while (records.next()) {
    if (rows.size() + left_out == most_lab_rows)
      throw Error("{} is over the limit of {} rows", sheet.name(), most_lab_rows);
    if (records.allele() == nullptr || records.is_stray()) {
      leave_out("it names no variant");
      continue;
    }
    const std::string_view words = records.cell(class_column);
    const std::optional<double> number = parse_number(words);
    Row row{.acmg_class = class_in(words), .is_number = number && numbers.add(*number)};
    if (row.is_number) row.acmg_class = static_cast<int8_t>(*number);
    if (!row.is_number && row.acmg_class == 0) {
      leave_out(text("{} is not a class", quote(words)));
      continue;
    }
    if (!row.is_number) numbers.add_word();
    const annotate::AnnotatedAllele& annotated = stream.annotate(*records.allele());
    const io::Allele& allele = stream.placed(*records.allele());
    using enum annotate::Problem;
    if ((!annotated.scorable() && !annotated.variant.is_placed()) ||
        annotated.problem == ref_mismatch || annotated.problem == invalid_allele ||
        annotated.problem == unknown_contig) {
      leave_out(annotated.note);
      continue;
    }
    row.variant = add_variant(allele, annotated, stream);
    const std::string_view date = date_column ? records.cell(*date_column) : "";
    row.date = parse_date(date);
    if (row.date.year == 0 && !io::is_missing(date) && notes_.size() < most_listed) {
      notes_.push_back(
          text("{}, line {}: {} is not a date", sheet.name(), records.line_number(), quote(date)));
    }
    rows.push_back(row);
  }
  stream.check_build();
  if (rows.empty())
    throw Error("{} has no row that can be used{}", sheet.name(),
                notes_.empty() ? "" : ". " + notes_[0]);
  if (left_out > most_listed)
    notes_.push_back(text("{} more rows are left out", left_out - most_listed));
  if (!numbers.are_acmg_classes(false)) {
    for (Row& row : rows) {
      if (row.is_number) row.acmg_class = row.acmg_class == 1 ? 5 : 1;
    }
  }
  add_histories(rows);
}

size_t LabClasses::add_variant(const io::Allele& allele, const annotate::AnnotatedAllele& annotated,
                               annotate::AlleleStream& stream) {
  Classified variant{.key = key_of(allele, annotated),
                     .title = allele.name.empty() ? text("{}-{}-{}-{}", allele.chrom, allele.pos,
                                                         allele.ref, allele.alt)
                                                  : std::string(allele.name)};
  const auto [entry, is_new] = by_key_.emplace(variant.key, variants_.size());
  if (!is_new) return entry->second;
  if (annotated.scorable() && !annotated.effect.transcript.empty()) {
    const annotate::Hgvs& hgvs = stream.annotator().hgvs(annotated.effect);
    variant.protein_change = hgvs.protein.view();
    if (!hgvs.coding.view().empty())
      variant.title = text("{} {}", annotated.effect.gene, hgvs.coding.view());
  }
  const uint64_t residue = variant.protein_change.empty() ? 0 : residue_of(annotated);
  if (residue != 0) by_residue_[residue].push_back(variants_.size());
  const pack::ClinvarRecord& clinvar = stream.known(allele).clinvar;
  variant.clinvar = clinvar.significance;
  variant.stars = clinvar.stars;
  variants_.push_back(std::move(variant));
  return entry->second;
}

void LabClasses::add_histories(std::vector<Row>& rows) {
  // Whether the day or the month comes first shows only in a number above 12.
  const auto any_above_12 = [&](int Date::* part) {
    return std::ranges::any_of(
        rows, [&](const Row& row) { return row.date.may_be_swapped && row.date.*part > 12; });
  };
  const bool is_day_first = any_above_12(&Date::day), is_month_first = any_above_12(&Date::month);
  for (Row& row : rows) {
    Date& date = row.date;
    if (date.may_be_swapped && is_month_first) std::swap(date.day, date.month);
    if (date.may_be_swapped && is_day_first == is_month_first) date = {date.year};
  }
  // The latest comes first: by its date, or else by its place in the sheet.
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    return std::tuple(row.date.year, row.date.month, row.date.day);
  });
  std::ranges::reverse(rows);
  std::vector<int8_t> last_said(variants_.size());
  for (const Row& row : rows) {
    Classified& variant = variants_[row.variant];
    if (std::exchange(last_said[row.variant], row.acmg_class) == row.acmg_class) continue;
    if (variant.acmg_class == 0) {
      variant.acmg_class = row.acmg_class;
      variant.history = text("classified {} here{}", int{row.acmg_class}, date_text(row.date));
    } else if (variant.history.size() < 200) {
      variant.history += text("; {}{}", int{row.acmg_class},
                              row.date.year == 0 ? " in another row" : date_text(row.date));
    }
  }
}

LabFacts LabClasses::find(const io::Allele& allele, const annotate::AnnotatedAllele& annotated,
                          std::string& buffer) const {
  const uint64_t key = key_of(allele, annotated);
  LabFacts facts;
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    facts = {variants_[found->second].acmg_class, variants_[found->second].history};
  }
  const auto neighbours = by_residue_.find(residue_of(annotated));
  if (neighbours == by_residue_.end()) return facts;
  buffer.clear();
  for (const size_t index : neighbours->second) {
    const Classified& other = variants_[index];
    if (buffer.size() > 500) break;
    if (other.key == key) continue;
    buffer += text("{}{} ({})", buffer.empty() ? "" : "&", other.protein_change,
                   class_name(other.acmg_class));
  }
  facts.same_codon = buffer;
  return facts;
}

std::vector<std::string> LabClasses::contradictions() const {
  std::vector<std::string> found;
  const auto side = [](int acmg_class) { return std::clamp(acmg_class, 2, 4); };
  for (const Classified& variant : variants_) {
    const int8_t theirs = acmg_class_of(variant.clinvar);
    // One submitter's doubt does not contradict a lab that knows more.
    if (theirs == 0 || side(theirs) == side(variant.acmg_class) ||
        variant.stars < (theirs == 3 ? 2 : 1))
      continue;
    found.push_back(text("{} was {}, but ClinVar calls it {} with {} of 4 stars", variant.title,
                         variant.history, class_name(theirs), int{variant.stars}));
  }
  return found;
}

}  // namespace varfed::score
