#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "learn/classifier.hpp"

namespace varfed::evaluate {

/// A track that only some labelled rows have. Trees trained on those rows alone would waste the
/// others, and trees trained on all would learn that having a value says something of the label.
/// So trees are trained on every row without the track, and one more adds a straight line in its
/// value to their log odds. The line is for missense variants and non-coding ones off canonical
/// splice sites: other kinds have too few rows of one label to fit it.
class AddOn {
 public:
  /// Empty if the schema lacks the track. Throws if the range of its values is unknown.
  static std::optional<AddOn> find(const dataset::Dataset& data, std::string_view track);

  /// Whether the line applies to a row: it has a value, and is of such a kind.
  bool corrects(std::span<const float> row) const;
  std::optional<std::string> reason_not_to_fit(const dataset::Dataset& data) const;
  /// A copy in which no row has a value.
  dataset::Dataset blanked(dataset::Dataset data) const;

  using TrainTrees = std::function<std::unique_ptr<learn::Classifier>(const dataset::Dataset&)>;
  /// Calls `train_trees` four times, since the line is fitted to held-out scores.
  std::unique_ptr<learn::Classifier> train(const dataset::Dataset& data,
                                           const TrainTrees& train_trees) const;

 private:
  /// A column of 0 and 1 that says which rows are of those kinds.
  struct Gate {
    uint32_t column;
    bool open_at_one;
  };

  uint32_t column_ = 0;
  features::Column track_;
  std::optional<Gate> gate_;
};

}  // namespace varfed::evaluate
