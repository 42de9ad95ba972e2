#pragma once

#include <deque>
#include <functional>

#include "dataset/table_columns.hpp"
#include "features/featurizer.hpp"

namespace varfed::dataset {

/// Gathers the features of rows into a dataset for each schema of the options, or else for each
/// class that it meets. They come from an annotated allele, from a table's columns, or from both.
class DatasetBuilder {
 public:
  /// `pack` may be null. Both must outlive it.
  DatasetBuilder(const pack::Pack* pack, const LabelledOptions& options);

  /// Starts on a file, whose rows `columns` must then read.
  void open(Records& records, const RowReader& reader);
  TableColumns& columns() { return columns_; }
  /// Takes the current row, whose allele `annotator` holds; null for a feature table's row.
  RowStatus add(RowInfo info, features::VariantClass variant_class, annotate::Annotator* annotator);
  void visit_rows(const std::function<void(const RowInfo&)>& use) const;
  /// Makes the datasets, of the rows that are still used.
  void finish(Labelled& labelled);

 private:
  /// A dataset in the making. Until the end, its values are only those that the featurizer fills.
  struct Target {
    Dataset data;
    std::vector<bool> from_table;  ///< for each group of its schema
    std::vector<const TableColumn*> tracks_from_table;
    features::Plan plan;  ///< for the other groups, in the file being read
  };

  void bind(Target& target);
  bool supplies_track(const Target& target, const features::FeatureGroup& group);
  features::Schema chosen_schema(features::VariantClass variant_class) const;
  Dataset assemble(Target& target, Labelled& labelled);

  const pack::Pack* pack_;
  const LabelledOptions& options_;
  TableColumns columns_;
  Records* records_ = nullptr;                      ///< the file being read
  std::optional<features::Featurizer> featurizer_;  ///< none for feature tables
  std::deque<Target> targets_;
};

}  // namespace varfed::dataset
