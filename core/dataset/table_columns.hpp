#pragma once

#include <deque>
#include <unordered_map>

#include "dataset/labelled.hpp"
#include "dataset/row_reader.hpp"
#include "dataset/table_features.hpp"

namespace varfed::dataset {

/// The columns of the input that are features or other tools' scores, through all its files.
class TableColumns {
 public:
  explicit TableColumns(const LabelledOptions& options) : options_(options) {}

  /// The first file decides which columns there are, and later ones must have them too.
  void open(Records& records, const RowReader& reader);
  /// Keeps a column that a given schema needs. Throws if the file lacks it.
  const TableColumn& need(Records& records, std::string_view name);
  void read(uint32_t row, const Records& records, RowStatus status);
  std::vector<std::string> names() const;

  /// The groups that the chosen columns give on these rows. Beside a pack, a column of numbers
  /// takes the form of a track's group, so that a pack with such a track can supply it later.
  std::vector<features::FeatureGroup> groups(std::span<const uint32_t> rows, bool beside_pack,
                                             std::vector<std::string>& notes) const;
  /// Feature `index` of `group`, for each of `rows`.
  std::vector<float> values(const features::FeatureGroup& group, size_t index,
                            std::span<const uint32_t> rows) const;
  std::vector<ComparedColumn> compared(size_t input_rows) const;

 private:
  struct Entry {
    TableColumn cells;
    size_t place = 0;   ///< in the file being read
    std::string group;  ///< empty unless it was chosen as a feature
    bool compared = false;
  };

  Entry& entry_for(const Records& records, size_t place);
  void check_patterns(const Records& records) const;
  void choose(const Records& records, const RowReader& reader);
  const Entry& entry_called(std::string_view name) const;
  std::string group_of(const Combination& combination) const;
  std::vector<std::string> categories_for(const std::string& column) const;
  std::string group_for(const std::string& column) const;

  const LabelledOptions& options_;
  std::deque<Entry> entries_;
  std::unordered_map<size_t, Entry*> by_place_;
  std::unordered_map<std::string, Entry*> by_name_;  ///< as the file or a schema spells it
  bool chosen_ = false;
};

/// Whether a group is a table's own, or a track's value at the site, which a column can stand for.
bool may_come_from_table(const features::FeatureGroup& group);

/// The columns from which feature `index` of a group comes.
std::vector<std::string_view> columns_behind(const features::FeatureGroup& group, size_t index);

}  // namespace varfed::dataset
