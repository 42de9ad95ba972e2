#pragma once

#include "dataset/labelled.hpp"

namespace varfed::dataset {

/// One way in which a file writes a label, and what it is taken to mean.
struct WrittenLabel {
  std::string written;
  size_t rows = 0;
  InputRow meaning;
};

/// How `read_labelled` will read a file's columns and labels, for a user to confirm.
struct LabelledOutline {
  std::vector<std::string> columns;  ///< a VCF's INFO keys
  bool is_vcf = false;
  bool needs_pack = false;  ///< it is a table of variants, read with no pack
  std::string label_column;
  std::string patient_column;        ///< empty where the file names no patients
  std::string first_variant;         ///< as it is read; empty for a table that is read as it is
  std::vector<WrittenLabel> labels;  ///< the commonest first, of the first most_written_labels
  std::vector<uint64_t> lines;       ///< for each of Labelled::rows
  /// Why the labels cannot be read. The columns are listed all the same, to choose another from.
  std::string problem;
};

inline constexpr size_t most_written_labels = 200;

/// Throws if the file is no table or VCF.
LabelledOutline outline_labelled(io::Source& source, bool with_pack,
                                 const LabelledOptions& options);

}  // namespace varfed::dataset
