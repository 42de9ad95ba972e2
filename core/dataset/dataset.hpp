#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "features/schema.hpp"

namespace varfed::dataset {

/// Feature values, one row after another. NaN is a missing value.
struct MatrixView {
  const float* values = nullptr;
  size_t rows = 0;
  size_t width = 0;
  std::span<const float> row(size_t index) const { return {values + index * width, width}; }
};

/// What is known of a row besides its features. Never an input to a classifier.
struct RowInfo {
  uint64_t identity = 0;      ///< a hash of the variant, the same at every site; drives subsampling
  uint64_t patient = 0;       ///< a hash of the patient's name; 0 where the data names none
  uint64_t consequences = 0;  ///< a bit for each Sequence Ontology term, where known
  int64_t start = 0;          ///< 0-based, half-open
  int64_t end = 0;
  uint32_t input_row = 0;  ///< its place among the input's rows, from 0
  std::string contig;      ///< "1" … "22", "X", "Y", "MT"; empty where unknown
  std::string site;        ///< the submitter, where the data names one
  std::string gene;        ///< empty where unknown
};

/// Labelled rows of one class of variant.
struct Dataset {
  features::VariantClass variant_class = features::VariantClass::any;
  features::Schema schema;
  std::vector<float> values;
  std::vector<uint8_t> labels;  ///< 1 pathogenic, 0 benign
  std::vector<RowInfo> info;

  size_t size() const { return labels.size(); }
  MatrixView matrix() const { return {values.data(), size(), schema.width()}; }
};

/// The given rows, in the given order.
Dataset take_rows(const Dataset& data, std::span<const uint32_t> rows);

/// The rows for whose index `keep` is true.
template <class Predicate>
Dataset rows_where(const Dataset& data, const Predicate& keep) {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < data.size(); ++row) {
    if (keep(row)) rows.push_back(row);
  }
  return take_rows(data, rows);
}

/// Every row, with only the named groups' columns, in the order named. Throws for an unknown name.
Dataset take_groups(const Dataset& data, std::span<const std::string> names);

/// Adds the rows of `more`, which must have the same schema.
void append_rows(Dataset& data, const Dataset& more);

/// For each column, the index of its group.
std::vector<uint32_t> group_of_columns(const features::Schema& schema);

/// Each row's RowInfo::identity or, where that is 0, a hash of its values.
std::vector<uint64_t> row_identities(const Dataset& data);

/// The rows of each unit that noise protects: one patient's, or a lone row that names no patient.
std::vector<std::vector<uint32_t>> privacy_units(const Dataset& data);

}  // namespace varfed::dataset
