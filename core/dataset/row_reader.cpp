#include "dataset/row_reader.hpp"

#include <algorithm>

#include "annotate/annotated_allele.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "io/span.hpp"
#include "io/table_layout.hpp"
#include "io/variant_columns.hpp"
#include "io/vcf_record.hpp"
#include "pack/contigs.hpp"

namespace varfed::dataset {
namespace {

InputRow row_for(Label label) {
  switch (label) {
    case Label::benign:
      return {.label = 0};
    case Label::pathogenic:
      return {.label = 1};
    case Label::uncertain:
      return {.status = RowStatus::uncertain};
    case Label::conflicting:
      return {.status = RowStatus::conflicting};
    case Label::not_understood:
      return {.status = RowStatus::label_not_understood};
    default:
      return {.status = RowStatus::no_label};
  }
}

std::optional<size_t> find_or_require(Records& records, const std::string& given,
                                      const io::Names& usual) {
  return given.empty() ? records.find(usual) : records.require({given});
}

}  // namespace

bool fits(std::string_view name, std::string_view pattern) {
  const std::string lower_name = to_lower(name);
  const std::string lower_pattern = to_lower(pattern);
  const std::vector<std::string_view> pieces = split(lower_pattern, '*');
  if (pieces.size() < 2) return lower_name == lower_pattern;
  std::string_view rest = lower_name;
  if (!rest.starts_with(pieces.front())) return false;
  rest.remove_prefix(pieces.front().size());
  for (size_t piece = 1; piece + 1 < pieces.size(); ++piece) {
    const size_t found = rest.find(pieces[piece]);
    if (found == std::string_view::npos) return false;
    rest.remove_prefix(found + pieces[piece].size());
  }
  return rest.ends_with(pieces.back());
}

bool fits_any(std::string_view name, std::span<const std::string> patterns) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return fits(name, pattern); });
}

Records::Records(io::Source& source, bool as_variants, const io::Names& label_names, bool noised)
    : lines_(source) {
  if (as_variants || io::is_vcf(lines_)) {
    table_ = variants_.emplace(lines_).table();
    for (const io::VcfHeader::InfoKey& key : variants_->header().info_keys) keys_.push_back(key.id);
  } else {
    io::Names expected = io::VariantColumns::expected_names();
    expected.insert(expected.end(), label_names.begin(), label_names.end());
    table_ = &plain_table_.emplace(lines_, expected);
    table_->keep_misfits();
  }
  if (table_ != nullptr && noised) table_->refuse_grouped_digits();
}

std::vector<std::string> Records::locating_columns() const {
  if (table_ == nullptr) return {"CHROM", "POS", "REF", "ALT"};
  std::vector<std::string> locating;
  if (!variants_) return locating;
  for (const size_t column : variants_->locating_columns()) locating.push_back(names()[column]);
  return locating;
}

std::optional<size_t> Records::find(const io::Names& aliases) {
  if (table_ != nullptr) return table_->find(aliases);
  for (const std::string_view alias : aliases) {
    for (size_t key = 0; key < keys_.size(); ++key) {
      if (io::same_name(keys_[key], alias)) return key;
    }
  }
  // A VCF need not declare its keys.
  std::string_view first_lines = lines_.preview();
  while (!first_lines.empty()) {
    const std::vector<std::string_view> columns = split(take_until(first_lines, '\n'), '\t');
    for (std::string_view info = columns.size() > 7 ? columns[7] : ""; !info.empty();) {
      std::string_view entry = take_until(info, ';');
      const std::string_view key = take_until(entry, '=');
      if (std::ranges::none_of(aliases, [&](auto alias) { return io::same_name(key, alias); }))
        continue;
      keys_.emplace_back(key);
      return keys_.size() - 1;
    }
  }
  return std::nullopt;
}

size_t Records::require(const io::Names& aliases) {
  if (table_ != nullptr) return table_->require(aliases);
  if (const auto key = find(aliases)) return *key;
  throw Error("{} has no column or INFO key called {}", file_name(), quote(aliases.front()));
}

bool Records::next() {
  if (plain_table_) return plain_table_->next();
  if (++allele_ < variants_->alleles().size()) return true;
  allele_ = 0;
  while (variants_->next()) {
    if (table_ != nullptr || !variants_->alleles().empty()) return true;
  }
  return false;
}

bool Records::is_stray() const {
  if (plain_table_) return !plain_table_->misfit().empty();
  return allele() != nullptr && allele()->alt == io::unread_alt;
}

const io::Allele* Records::allele() const {
  return variants_ && !variants_->alleles().empty() ? &variants_->alleles()[allele_] : nullptr;
}

std::string_view Records::cell(size_t column) const {
  if (table_ != nullptr) return table_->cell(column);
  const std::string_view value = io::info_value(variants_->info(), keys_[column]);
  const auto commas = std::ranges::count(allele()->all_alts, ',');
  const bool one_for_each_alt = commas > 0 && std::ranges::count(value, ',') == commas;
  return one_for_each_alt ? io::list_item(value, allele()->alt_index) : value;
}

std::optional<double> Records::number(size_t column) const {
  if (io::is_missing(cell(column))) return std::nullopt;
  return table_ != nullptr ? table_->try_number(column) : parse_number(cell(column));
}

void Records::fail_cell(size_t column, std::string_view cause) const {
  if (table_ != nullptr) table_->fail_cell(column, cause);
  lines_.fail("INFO key {} holds {}, {}", quote(keys_[column]), quote(cell(column)), cause);
}

io::Names label_names(const LabelledOptions& options) {
  if (!options.label_column.empty()) return {options.label_column};
  return {"label",
          "CLNSIG",
          "clinical_significance",
          "clinsig",
          "classification",
          "germline_classification",
          "acmg_classification",
          "acmg_class",
          "acmg",
          "pathogenicity",
          "significance",
          "interpretation",
          "class",
          "pathogenic"};
}

RowReader::RowReader(Records& records, const LabelledOptions& options)
    : records_(records),
      options_(options),
      label_(records.require(label_names(options))),
      numeric_(text("{}: column {}", records.file_name(), quote(records.names()[label_])),
               records.names()[label_]),
      site_(find_or_require(records, options.site_column, {"site", "submitter"})),
      patient_(find_or_require(
          records, options.patient_column,
          {"patient", "patient_id", "proband", "proband_id", "individual", "individual_id",
           "subject", "subject_id", "case_id", "mrn", "sample", "sample_id", "sample_name"})) {
  for (std::string_view values : options.where) {
    const std::string_view whole = values;
    std::string_view name = take_until(values, '=');
    if (name.size() == whole.size() || name.empty()) {
      throw UsageError("the condition {} is not of the form COLUMN=VALUE", quote(whole));
    }
    const bool wanted = !name.ends_with('!');
    if (!wanted) name.remove_suffix(1);
    Condition& condition = conditions_.emplace_back(records.require({trim(name)}), wanted);
    for (const std::string_view value : split(values, '|'))
      condition.values.emplace_back(trim(value));
  }
  if (records.header() != nullptr) return;
  chrom_ = records.find(io::chrom_names);
  pos_ = records.find(io::pos_names);
  end_ = records.find(io::end_names);
  ref_ = records.find(io::ref_names);
  alt_ = records.find(io::alt_names);
  coding_ = records.find({"coding"});
  gene_ = records.find(io::gene_names);
  for (size_t column = 0; column < records.names().size(); ++column) {
    if (fits(records.names()[column], "consequence*")) consequences_.push_back(column);
  }
}

bool RowReader::reads(size_t column) const {
  return column == label_ || column == site_ || column == patient_;
}

std::vector<std::string> RowReader::columns_read() const {
  std::vector<std::string> names = records_.locating_columns();
  for (const auto& column :
       {chrom_, pos_, end_, ref_, alt_, gene_, coding_, std::optional(label_), patient_, site_}) {
    if (column) names.push_back(records_.names()[*column]);
  }
  for (const size_t column : consequences_) names.push_back(records_.names()[column]);
  for (const Condition& condition : conditions_)
    names.push_back(records_.names()[condition.column]);
  return names;
}

InputRow RowReader::read_row(uint32_t row) {
  if (records_.is_stray()) return {.status = RowStatus::no_variant};
  InputRow result;
  const std::optional<double> number = records_.number(label_);
  const auto relabelled = options_.relabelled.find(records_.cell(label_));
  if (relabelled != options_.relabelled.end()) {
    result = row_for(parse_label(relabelled->second));
  } else if (!number) {
    const Label label = parse_label(records_.cell(label_));
    if (label == Label::benign || label == Label::pathogenic) numeric_.add_word();
    if (label == Label::not_understood) {
      const std::string written(records_.cell(label_));
      ++not_understood_.try_emplace(written, records_.line_number(), 0).first->second.second;
    }
    result = row_for(label);
  } else if (numeric_.add(*number)) {
    numbered_rows_.emplace_back(row, static_cast<int8_t>(*number));
  } else {
    records_.fail_cell(label_, "which is neither 0, 1 nor an ACMG class from 1 to 5");
  }
  for (const Condition& condition : conditions_) {
    if (fits_any(records_.cell(condition.column), condition.values) != condition.wanted) {
      result.status = RowStatus::not_chosen;
    }
  }
  return result;
}

RowInfo RowReader::read_info(uint32_t row) const {
  RowInfo info{.input_row = row};
  if (site_ && !io::is_missing(records_.cell(*site_))) info.site = records_.cell(*site_);
  if (patient_ && !io::is_missing(records_.cell(*patient_))) {
    info.patient = hash_text(to_lower(records_.cell(*patient_))) | 1;
  }
  return info;
}

features::VariantClass RowReader::locate(RowInfo& info) const {
  const auto filled = [&](std::optional<size_t> column) {
    return column && !io::is_missing(records_.cell(*column));
  };
  for (const size_t column : consequences_)
    info.consequences |= annotate::parse_terms(records_.cell(column));
  if (filled(chrom_)) info.contig = pack::canonical_contig(records_.cell(*chrom_));
  if (filled(gene_)) info.gene = records_.cell(*gene_);
  const bool is_span = end_ && !ref_ && !alt_;
  if (filled(chrom_) && filled(pos_)) {
    const int64_t position =
        std::clamp<int64_t>(records_.table()->integer(*pos_), 0, io::longest_contig);
    info.start = is_span ? position : position - 1;
    info.end = is_span
                   ? std::clamp<int64_t>(records_.table()->integer(*end_), 0, io::longest_contig)
                   : position;
    const std::string ref = filled(ref_) ? to_lower(records_.cell(*ref_)) : "";
    const std::string alt = filled(alt_) ? to_lower(records_.cell(*alt_)) : "";
    if (is_span || ref != alt) {
      info.identity = annotate::Variant{info.contig, info.start, info.end, ref, alt}.identity();
    }
  }
  if (!coding_)
    return is_span && chrom_ && pos_ ? features::VariantClass::deletion
                                     : features::VariantClass::any;
  const std::optional<double> number = records_.number(*coding_);
  for (const auto& [word, coding] : {std::pair{"true", true},
                                     {"yes", true},
                                     {"coding", true},
                                     {"false", false},
                                     {"no", false},
                                     {"non*coding", false}}) {
    if (number == (coding ? 1 : 0) || fits(records_.cell(*coding_), word)) {
      return coding ? features::VariantClass::coding : features::VariantClass::noncoding;
    }
  }
  if (filled(coding_)) records_.fail_cell(*coding_, "which is neither 1 nor 0");
  return features::VariantClass::any;
}

void RowReader::finish(Labelled& labelled) const {
  constexpr size_t most_listed = 20;
  size_t listed = 0;
  for (const auto& [written, where] : not_understood_) {
    if (++listed > most_listed) break;
    labelled.notes.push_back(text("{}, line {}: the label {} is not understood ({} {})",
                                  records_.file_name(), where.first, quote(written), where.second,
                                  where.second == 1 ? "row" : "rows"));
  }
  const bool acmg_classes = numeric_.are_acmg_classes(options_.noised);
  if (acmg_classes) {
    labelled.notes.push_back(
        text("{}: labels are read as ACMG classes, from 1 benign to 5 pathogenic",
             records_.file_name()));
  }
  for (const auto& [row, number] : numbered_rows_) {
    const InputRow meant = row_for(NumericLabels::meaning(number, acmg_classes));
    labelled.rows[row].label = meant.label;
    if (labelled.rows[row].status == RowStatus::used) labelled.rows[row].status = meant.status;
  }
}

}  // namespace varfed::dataset
