#pragma once

#include "annotate/consequence.hpp"
#include "dataset/labelled.hpp"
#include "dataset/labels.hpp"
#include "dataset/records.hpp"

namespace varfed::dataset {

/// The names that a label's column goes by, or the one that the options give.
io::Names label_names(const LabelledOptions& options);

/// Reads what one file's rows say besides their features: label, site, patient, and whether they
/// are chosen.
class RowReader {
 public:
  /// Both must outlive it.
  RowReader(Records& records, const LabelledOptions& options);

  /// Whether it reads this column, which is then no feature.
  bool reads(size_t column) const;

  /// Empty where the file names no patients.
  std::string patient_column() const { return patient_ ? records_.names()[*patient_] : ""; }
  std::vector<std::string> columns_read() const;

  /// The current record's fate so far, and its label unless that is a number.
  InputRow read_row(uint32_t row);
  RowInfo read_info(uint32_t row) const;
  /// For a table that is read as it is: sets what its columns say of the variant.
  features::VariantClass locate(RowInfo& info) const;
  /// Labels the rows that hold numbers, now that all are known.
  void finish(Labelled& labelled) const;

 private:
  struct Condition {
    size_t column;
    bool wanted;
    std::vector<std::string> values;
  };

  Records& records_;
  const LabelledOptions& options_;
  size_t label_;
  NumericLabels numeric_;
  std::vector<std::pair<uint32_t, int8_t>> numbered_rows_;
  /// Each such label, with its first line and its count.
  std::map<std::string, std::pair<uint64_t, size_t>, std::less<>> not_understood_;
  std::vector<Condition> conditions_;
  std::vector<size_t> consequences_;
  std::optional<size_t> site_, patient_, chrom_, pos_, end_, ref_, alt_, coding_, gene_;
};

}  // namespace varfed::dataset
