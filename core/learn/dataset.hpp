#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "features/schema.hpp"

namespace varfed {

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
};

/// Labelled rows of one class of variant.
struct Dataset {
  VariantClass variant_class = VariantClass::any;
  Schema schema;
  std::vector<float> values;
  std::vector<uint8_t> labels;  ///< 1 pathogenic, 0 benign
  std::vector<RowInfo> info;

  size_t size() const { return labels.size(); }
  MatrixView matrix() const { return {values.data(), size(), schema.width()}; }
};

}  // namespace varfed
