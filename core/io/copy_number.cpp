#include "io/copy_number.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "io/table_layout.hpp"

namespace varfed::io {
namespace {

using enum SpanChange;

/// The runs of letters, in lower case.
std::vector<std::string> words_of(std::string_view wording) {
  std::vector<std::string> words(1);
  for (const char c : wording) {
    if (to_lower(c) != to_upper(c) || static_cast<uint8_t>(c) >= 0x80) {
      words.back() += to_lower(c);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool is_among(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    if (take_until(list, ' ') == word) return true;
  }
  return false;
}

SpanChange change_of_word(std::string_view word) {
  constexpr std::pair<SpanChange, std::string_view> kinds[] = {
      {loss, "del deletion deleted loss homdel hetdel homloss hetloss microdeletion"},
      {gain, "dup duplication duplicated gain amp amplification triplication microduplication"},
      {no_loss, "normal neutral neut diploid loh cnloh aoh roh upd heterozygosity"},
      {inversion, "inv inversion"},
      {insertion, "ins insertion"},
      {breakend, "bnd translocation"}};
  for (const auto& [change, words] : kinds) {
    if (is_among(word, words)) return change;
  }
  return unstated;
}

SpanChange together(SpanChange a, SpanChange b) {
  if (a == unstated || a == b) return b;
  return b == unstated ? a : no_loss;
}

bool is_sex_chromosome(std::string_view chrom) {
  const char last = to_upper(chrom.back());
  return last == 'X' || last == 'Y' || chrom.starts_with("NC_000023") ||
         chrom.starts_with("NC_000024");
}

/// Of a word such as "CN3", "cn=1" or "x3".
std::optional<double> copies_in(std::string_view word) {
  const std::string lower = to_lower(word);
  for (const std::string_view prefix : {"cn=", "cn:", "cn_", "cn", "x"}) {
    if (lower.starts_with(prefix)) return parse_number(word.substr(prefix.size()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<SpanChange> parse_span_change(std::string_view wording) {
  constexpr std::string_view qualifiers =
      "cn cnv sv copy number variant variation of het hom heterozygous homozygous hemizygous "
      "mosaic partial deep shallow high big tandem me";
  const std::vector<std::string> words = words_of(wording);
  if (words.empty()) return std::nullopt;
  SpanChange change = unstated;
  for (const std::string& word : words) {
    if (change_of_word(word) == unstated && !is_among(word, qualifiers)) return std::nullopt;
    change = together(change, change_of_word(word));
  }
  return change;
}

SpanChange judge_span(SpanChange stated, std::optional<double> copies, std::string_view chrom) {
  if (!copies) return stated;
  if (stated == loss) return *copies < 2 ? loss : no_loss;
  if (stated != unstated) return stated;
  if (*copies <= (is_sex_chromosome(chrom) ? 0.5 : 1.5)) return loss;
  return *copies >= 2.5 ? gain : no_loss;
}

std::string_view symbolic_alt(SpanChange change) {
  constexpr std::string_view alts[] = {"<CNV>", "<DEL>", "<DUP>", "<CNV>",
                                       "<INV>", "<INS>", "<BND>"};
  return alts[static_cast<size_t>(change)];
}

SpanChange bed_change(std::span<const std::string_view> columns, std::string_view chrom,
                      const LineReader& lines) {
  SpanChange stated = unstated;
  std::optional<double> copies;
  for (const std::string_view column : columns) {
    for (const std::string& word : words_of(column)) {
      stated = together(stated, change_of_word(word));
    }
    if (!copies) copies = copies_in(column);
  }
  if (stated != unstated || copies) return judge_span(stated, copies, chrom);
  // Where BED has a name and a score, copy-number callers write copies or a log ratio.
  constexpr double more_than_any_copies = 100;
  for (size_t index = 0; index < std::min<size_t>(columns.size(), 2); ++index) {
    const auto number = parse_number(columns[index]);
    if (!number || *number >= more_than_any_copies) continue;
    if (parse_integer(columns[index]) && judge_span(unstated, number, chrom) == loss) continue;
    lines.fail(
        "column {} holds {}, which may be a copy number or a ratio; if it is, add a header line "
        "that calls it cn or log2, and if every row is a deletion, remove the column",
        index + 4, quote(columns[index]));
  }
  return loss;
}

CopyNumberColumns::CopyNumberColumns(const TableReader& table) : table_(table) {
  for (size_t column = 0; column < table.names().size(); ++column) {
    const std::string& heading = table.names()[column];
    const auto is = [&](const Names& names) {
      return std::ranges::any_of(names, [&](auto name) { return is_heading_for(heading, name); });
    };
    const auto speaks_of_copies = [](const std::string& word) {
      return is_among(word, "cn copy copies copynumber log logr ratio dosage ploidy state call");
    };
    if (is({"type", "svtype", "cnv_type", "variant_type", "event", "event_type", "cnv_call", "call",
            "change", "alteration", "aberration", "gain_loss", "del_dup"})) {
      kinds_.push_back(column);
    } else if (is({"cn", "copy_number", "copies", "ncopies", "cn_state", "total_cn", "tcn"})) {
      copies_.push_back(column);
    } else if (is({"log2", "log2_ratio", "log2_copy_ratio", "mean_log2_copy_ratio", "logR",
                   "seg.mean", "segment_mean"})) {
      log_ratios_.push_back(column);
    } else if (is({"reads.ratio", "fold_change", "dosage_quotient"})) {
      ratios_.push_back(column);
    } else if (!doubtful_ && std::ranges::any_of(words_of(heading), speaks_of_copies)) {
      doubtful_ = column;
    }
  }
}

std::vector<size_t> CopyNumberColumns::columns() const {
  std::vector<size_t> all;
  for (const std::vector<size_t>* some : {&kinds_, &copies_, &log_ratios_, &ratios_}) {
    all.insert(all.end(), some->begin(), some->end());
  }
  return all;
}

std::optional<double> CopyNumberColumns::copies() const {
  for (const std::vector<size_t>* columns : {&copies_, &log_ratios_, &ratios_}) {
    for (const size_t column : *columns) {
      if (is_missing(table_.cell(column))) continue;
      const auto written = copies_in(table_.cell(column));
      const double number = written ? *written : table_.number(column);
      if (columns == &copies_) return number;
      return 2 * (columns == &ratios_ ? number : std::exp2(number));
    }
  }
  return std::nullopt;
}

SpanChange CopyNumberColumns::stated() const {
  SpanChange change = unstated;
  for (const size_t column : kinds_) {
    change = together(change, parse_span_change(table_.cell(column)).value_or(unstated));
  }
  // "Gain" means the same under any heading, but INS is also a gene.
  for (size_t column = 0; change == unstated && column < table_.names().size(); ++column) {
    change = parse_span_change(table_.cell(column)).value_or(unstated);
    if (change == insertion) change = unstated;
  }
  return change;
}

std::optional<SpanChange> CopyNumberColumns::change(std::string_view chrom) const {
  const SpanChange change = judge_span(stated(), copies(), chrom);
  if (change != unstated) return change;
  constexpr std::string_view advice =
      "which does not say whether the row is a loss; write loss or gain there, call the column cn "
      "or log2 if it is one, or remove it if every row is a deletion";
  for (const size_t column : kinds_) {
    const std::string_view cell = table_.cell(column);
    if (!is_missing(cell) && !parse_span_change(cell)) table_.fail_cell(column, advice);
  }
  if (doubtful_) table_.fail_cell(*doubtful_, advice);
  if (kinds_.empty() && copies_.empty() && log_ratios_.empty() && ratios_.empty()) return {};
  return unstated;
}

}  // namespace varfed::io
