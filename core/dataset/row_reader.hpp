#pragma once

#include <optional>

#include "annotate/consequence.hpp"
#include "dataset/labelled.hpp"
#include "dataset/labels.hpp"
#include "io/variant_reader.hpp"

namespace varfed::dataset {

/// Whether `name` fits a pattern in which `*` stands for anything, whatever their case.
bool fits(std::string_view name, std::string_view pattern);
bool fits_any(std::string_view name, std::span<const std::string> patterns);

/// The rows of a table or the alleles of a VCF, with their columns or INFO keys by name.
class Records {
 public:
  /// Unless `as_variants` is set, a table is read as it is and need not locate its rows.
  Records(io::Source& source, bool as_variants, const io::Names& label_names, bool noised);

  const std::string& file_name() const { return lines_.name(); }
  /// Null for a table that is read as it is.
  const io::VcfHeader* header() const { return variants_ ? &variants_->header() : nullptr; }
  /// Null for a VCF.
  const io::TableReader* table() const { return table_; }

  const std::vector<std::string>& names() const { return table_ ? table_->names() : keys_; }
  std::optional<size_t> find(const io::Names& aliases);
  size_t require(const io::Names& aliases);

  /// Those from which variants are read; of a VCF, its own.
  std::vector<std::string> locating_columns() const;

  bool next();
  /// Whether the current row is a total, a note or the like.
  bool is_stray() const;
  /// Null for a table that is read as it is, and for a table's row that names no ALT.
  const io::Allele* allele() const;
  std::string_view cell(size_t column) const;
  /// Nothing for text, and for a missing value.
  std::optional<double> number(size_t column) const;
  uint64_t line_number() const { return lines_.line_number(); }
  [[noreturn]] void fail_cell(size_t column, std::string_view cause) const;

 private:
  io::LineReader lines_;
  std::optional<io::VariantReader> variants_;
  std::optional<io::TableReader> plain_table_;
  io::TableReader* table_ = nullptr;
  std::vector<std::string> keys_;
  size_t allele_ = 0;
};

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
