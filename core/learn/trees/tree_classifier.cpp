#include "learn/trees/tree_classifier.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "learn/trees/shapley.hpp"
#include "learn/trees/sliced_trees.hpp"

namespace varfed::learn::trees {
namespace {

class TreeClassifier final : public Classifier {
 public:
  explicit TreeClassifier(Ensemble ensemble) : ensemble_(std::move(ensemble)), sliced_(ensemble_) {}

  std::string_view kind() const override { return "trees"; }

  void predict(dataset::MatrixView rows, std::span<float> scores) const override {
    std::array<int32_t, 2048> totals;
    for (size_t first = 0; first < rows.rows; first += totals.size()) {
      const size_t count = std::min(totals.size(), rows.rows - first);
      add_up({rows.row(first).data(), count, rows.width}, std::span(totals).first(count));
      for (size_t row = 0; row < count; ++row) scores[first + row] = ensemble_.score(totals[row]);
    }
  }

  void save(ByteWriter& out) const override { write_ensemble(ensemble_, out); }

  Explanation explain(std::span<const float> row, const features::Schema& schema) const override {
    return shapley_values(ensemble_, row, schema);
  }

  const Ensemble& ensemble() const { return ensemble_; }

  void add_up(dataset::MatrixView rows, std::span<int32_t> totals) const {
    // A block costs about as much as walking this many rows.
    constexpr size_t least_block = 4;
    if (rows.rows < least_block) {
      for (size_t row = 0; row < rows.rows; ++row) {
        totals[row] = ensemble_.total_for(rows.row(row).data());
      }
      return;
    }
    // Narrow vectors keep the answers in the nearest cache, so they suit few rows.
    const auto fits = [&](size_t size) { return rows.rows <= 4 * size; };
    const auto size = std::find_if(vector_sizes_.begin(), vector_sizes_.end() - 1, fits);
    sliced_.totals(ensemble_, rows, totals, *size);
  }

 private:
  Ensemble ensemble_;
  SlicedTrees sliced_;
  std::vector<size_t> vector_sizes_ = vector_sizes();
};

}  // namespace

std::unique_ptr<Classifier> make_classifier(Ensemble ensemble) {
  ensemble.merge_questions();
  return std::make_unique<TreeClassifier>(std::move(ensemble));
}

std::unique_ptr<Classifier> load_trees(ByteReader& in, size_t width) {
  return std::make_unique<TreeClassifier>(read_ensemble(in, width));
}

Ensemble starting_trees(const Classifier* start, size_t width, size_t more) {
  if (start == nullptr) return {.share_missing = std::vector<uint8_t>(width)};
  const auto* trees = dynamic_cast<const TreeClassifier*>(start);
  if (trees == nullptr || trees->ensemble().link != Link::logistic) {
    throw Error("boosted trees can only go on from a model that is boosted trees too");
  }
  const Ensemble& ensemble = trees->ensemble();
  if (ensemble.share_missing.size() != width) {
    throw Error("the model to go on from reads {} columns, and the data has {}",
                ensemble.share_missing.size(), width);
  }
  if (ensemble.roots.size() + more > most_trees) {
    throw Error("the model to go on from has {} trees; {} more would pass the limit of {}",
                ensemble.roots.size(), more, most_trees);
  }
  return ensemble;
}

std::vector<int32_t> totals_for(const Ensemble& ensemble, dataset::MatrixView rows) {
  std::vector<int32_t> totals(rows.rows);
  TreeClassifier(ensemble).add_up(rows, totals);
  return totals;
}

}  // namespace varfed::learn::trees
