#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "evaluate/sampling.hpp"
#include "model/model.hpp"
#include "score/lab_classes.hpp"

namespace varfed::native {

/// The labelled data of `train`, `evaluate`, `simulate` and `join`.
struct DataOptions {
  std::vector<std::string> paths;  ///< each command has its own option for these
  std::string pack_path;
  dataset::LabelledOptions labelled;  ///< an item of a list may hold several, with commas between
  std::vector<std::string> classes;
  evaluate::RowFilters filters;

  /// --pack, --where, --classes, --autosomes-only and the label, site and patient columns.
  std::vector<Option> row_options();
  /// --groups, --columns, --ignore and --column-group, for commands that choose their features.
  std::vector<Option> feature_options();
  /// --benign-within and --match-lengths.
  std::vector<Option> filter_options();

  /// `labelled` with its lists split and its classes filled in.
  dataset::LabelledOptions parsed() const;
  /// Opens the pack, reads the files, and says what was used and what was left out.
  dataset::Labelled read() const;
  dataset::Labelled read_quietly() const;
  /// Every file that `read` opens, for refuse_to_overwrite.
  std::vector<std::string> inputs() const;
};

features::VariantClass class_named(std::string_view name);

/// A model file, or the bundled models for "" and "bundled", or one of them for "bundled:NAME".
model::Model open_model(const std::string& path);
/// A study's --start. Null for "", "bundled" and "scratch".
std::shared_ptr<const model::Model> open_start(const std::string& path);

Option lab_option(std::string& path);
/// Null for "". Says what was left out, and which classes ClinVar contradicts.
std::shared_ptr<const score::LabClasses> open_lab(const std::string& path,
                                                  const annotate::Input& reference);

}  // namespace varfed::native
