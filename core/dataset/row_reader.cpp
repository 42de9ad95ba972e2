#include "dataset/row_reader.hpp"

#include <algorithm>

#include "annotate/variant.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "io/span.hpp"
#include "io/variant_text.hpp"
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
  gene_ = records.find({"gene", "gene_symbol", "gene_name", "symbol"});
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
