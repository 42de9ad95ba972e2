#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"
#include "io/source.hpp"

namespace varfed::pack {
class Pack;
}

namespace varfed::dataset {

/// The features that a classifier of one class takes.
struct ClassSchema {
  features::VariantClass variant_class = features::VariantClass::any;
  features::Schema schema;
  bool operator==(const ClassSchema&) const = default;
};

/// Column and group names match whatever their case, and may hold `*`.
struct LabelledOptions {
  /// The features wanted, as a model or a study states them. Each row goes to the first of its
  /// class that its data supports. When empty, the data and the next four fields decide.
  std::vector<ClassSchema> schemas;
  std::vector<std::string> groups;   ///< only these feature groups; empty for the usual ones
  std::vector<std::string> columns;  ///< with a pack, more features; without, the only ones
  std::vector<std::string> ignore;   ///< columns or groups that are no features
  /// "NAME=COLUMN+COLUMN": a group of a table's columns, which are otherwise a group each.
  std::vector<std::string> column_groups;
  /// "COLUMN=TEXT|TEXT": texts that are features. Without this, only those of public vocabularies
  /// are, because a feature's name goes into models and study files.
  std::vector<std::string> categories;
  /// A track of the pack that is a feature, though rows without a value are kept too.
  std::string add_on;

  /// "COLUMN=VALUE", "COLUMN=VALUE|VALUE" or "COLUMN!=VALUE": rows must meet them all.
  std::vector<std::string> where;
  bool autosomes_only = false;
  std::vector<features::VariantClass> classes;  ///< empty for all
  std::string label_column;                     ///< or a VCF's INFO key; empty for the usual names
  std::string site_column;                      ///< the same
  std::string patient_column;                   ///< the same
  /// Noise hides one patient, or one row that names none, only if it changes how no other is used.
  /// So repeats are sought within a patient's rows, and no number is read in the light of others.
  bool noised = false;
  /// Labels as they are written, each with the words to read in its place, such as "benign".
  std::map<std::string, std::string, std::less<>> relabelled;
  /// Columns of other tools' scores, kept beside the rows and never features.
  std::vector<std::string> compared_columns;
};

/// What became of a row of the input.
enum class RowStatus : uint8_t {
  used,
  not_chosen,  ///< by `where`, `autosomes_only`, `classes` or a later choice of rows
  no_variant,  ///< a total, a note, or a row that lacks part of its variant
  no_label,
  label_not_understood,
  uncertain,
  conflicting,
  contradicted,  ///< the same variant has the other label in another row
  repeated,  ///< the variant and label of an earlier row; of the same site, given a `site_column`
  wrong_reference,
  no_sequence,
  not_scorable,
  lacks_data,  ///< no schema fits it
};

struct InputRow {
  RowStatus status = RowStatus::used;
  int8_t label = -1;     ///< 1 pathogenic, 0 benign, -1 neither
  uint32_t same_as = 0;  ///< for a repeated row, the one that stands for it
};

struct ComparedColumn {
  std::string name;
  std::vector<float> scores;  ///< by input row; NaN where missing
};

struct Labelled {
  /// With `schemas`, one for each in their order, empty or not; else one for each class present.
  std::vector<Dataset> datasets;
  /// One for each table row or VCF allele, through all the files. RowInfo::input_row indexes it.
  std::vector<InputRow> rows;
  std::vector<ComparedColumn> compared;
  std::string patient_column;  ///< empty where the data names no patients
  /// Every column or INFO key whose cells were used.
  std::vector<std::string> columns_read;
  /// Assumptions made, and columns left out, in plain words.
  std::vector<std::string> notes;
};

/// Reads labelled tables or VCFs. With a pack, features come from the coordinates. Without one,
/// they come from a VCF's annotations or a table's other columns.
Labelled read_labelled(std::span<io::Source* const> sources, const pack::Pack* pack,
                       const LabelledOptions& options);
Labelled read_labelled(io::Source& source, const pack::Pack* pack, const LabelledOptions& options);

/// Such as "uncertain significance"; empty for a row that is used.
std::string_view reason_for(RowStatus status);

struct LeftOut {
  std::string_view reason;
  size_t rows = 0;
};
std::vector<LeftOut> left_out(const Labelled& labelled);

/// Lines for the user: the rows used by class and label, those left out and why, and the notes.
std::vector<std::string> summary_lines(const Labelled& labelled);

}  // namespace varfed::dataset
