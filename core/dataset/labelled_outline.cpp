#include "dataset/labelled_outline.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "dataset/row_reader.hpp"
#include "io/variant_columns.hpp"

namespace varfed::dataset {
namespace {

std::string written_variant(const io::Allele& allele) {
  if (allele.form == io::Allele::Form::span) {
    return text("{}:{}-{} deleted", allele.chrom, allele.span_start + 1, allele.span_end);
  }
  return text("{}:{} {:.20}>{:.20}", allele.chrom, allele.pos, allele.ref, allele.alt);
}

void read_labels(Records& records, const LabelledOptions& options, LabelledOutline& outline) {
  const size_t label = records.require(label_names(options));
  outline.label_column = records.names()[label];
  RowReader reader(records, options);
  outline.patient_column = reader.patient_column();

  Labelled labelled;
  std::vector<WrittenLabel> labels;
  std::vector<uint32_t> first_rows;
  for (uint32_t row = 0; records.next(); ++row) {
    labelled.rows.push_back(reader.read_row(row));
    outline.lines.push_back(records.line_number());
    if (records.is_stray()) continue;
    if (outline.first_variant.empty() && records.allele() != nullptr) {
      outline.first_variant = written_variant(*records.allele());
    }
    const auto seen = std::ranges::find(labels, records.cell(label), &WrittenLabel::written);
    if (seen != labels.end()) {
      ++seen->rows;
    } else if (labels.size() < most_written_labels) {
      labels.push_back({std::string(records.cell(label)), 1});
      first_rows.push_back(row);
    }
  }
  try {
    reader.finish(labelled);
  } catch (const Error& error) {
    // Numbers that could be read in two ways are listed, for the user to say which is meant.
    outline.problem = error.what();
  }
  for (size_t index = 0; index < labels.size(); ++index) {
    InputRow& meaning = labels[index].meaning = labelled.rows[first_rows[index]];
    if (meaning.status == RowStatus::used && meaning.label < 0)
      meaning.status = RowStatus::no_label;
  }
  std::ranges::stable_sort(labels, std::greater{}, &WrittenLabel::rows);
  outline.labels = std::move(labels);
}

}  // namespace

LabelledOutline outline_labelled(io::Source& source, bool with_pack,
                                 const LabelledOptions& options) {
  Records records(source, with_pack, label_names(options), options.noised);
  LabelledOutline outline{.is_vcf = records.table() == nullptr};
  try {
    outline.needs_pack = records.header() == nullptr && records.find(io::chrom_names);
    read_labels(records, options, outline);
  } catch (const Error& error) {
    outline.problem = error.what();
  }
  outline.columns = records.names();
  return outline;
}

}  // namespace varfed::dataset
