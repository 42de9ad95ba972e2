#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "base/bytes.hpp"

namespace varfed::learn::trees {

/// Leaves are integers, so that a total is the same in any order of adding. This many make 1.
inline constexpr int32_t leaf_unit = 4096;
/// Shares of a column's values are kept in sixty-fourths: too coarse to give back a count.
inline constexpr uint8_t share_unit = 64;
inline constexpr int32_t most_trees = 20000;
inline constexpr int32_t most_depth = 64;
/// The threshold that every value reaches, and so sets missing values apart.
inline constexpr float any_value = -std::numeric_limits<float>::infinity();

struct Question {
  uint32_t column = 0;
  float threshold = 0;
  bool missing_right = false;
  uint8_t share_below = 0;  ///< of all the column's values, whatever the node; for explanations

  bool goes_right(float value) const {
    return std::isnan(value) ? missing_right : value >= threshold;
  }
};

/// A tree's nodes lie in preorder: a split's left child is the next node.
struct Node {
  static constexpr uint32_t none = std::numeric_limits<uint32_t>::max();
  uint32_t question = none;
  int32_t value = 0;  ///< a leaf's output, or how far on a split's right child is

  bool is_leaf() const { return question == none; }
};

/// How a row's total becomes its score. The numbers are stored.
enum class Link : uint8_t { logistic = 0, average = 1 };

/// What every learner of trees produces.
struct Ensemble {
  Link link = Link::logistic;
  int32_t bias = 0;
  std::vector<uint8_t> share_missing;  ///< for each column
  std::vector<Question> questions;
  std::vector<Node> nodes;
  std::vector<uint32_t> roots;

  /// Trees are written in preorder: begin_tree, then add_leaf or add_split.
  void begin_tree() { roots.push_back(static_cast<uint32_t>(nodes.size())); }
  void add_leaf(int32_t value) { nodes.push_back({.value = value}); }
  template <class AddLeft, class AddRight>
  void add_split(const Question& question, const AddLeft& add_left, const AddRight& add_right) {
    const size_t split = nodes.size();
    nodes.push_back({.question = static_cast<uint32_t>(questions.size())});
    questions.push_back(question);
    add_left();
    nodes[split].value = static_cast<int32_t>(nodes.size() - split);
    add_right();
  }
  void keep_first_trees(size_t count);
  /// Leaves each question that is in use once, in order of column and threshold.
  void merge_questions();

  /// The plain way to evaluate trees, against which the fast one is tested.
  int32_t leaf_for(uint32_t root, const float* row) const;
  int32_t total_for(const float* row) const;

  /// What one unit of a total is worth, in log-odds or in score.
  double unit() const;
  float score(int32_t total) const;
};

/// Rounds to leaf units. No one leaf moves a total by more than 12.
int32_t to_leaf(double value);
uint8_t to_share(double part, double whole);

/// The questions must have been merged.
void write_ensemble(const Ensemble& ensemble, ByteWriter& out);
Ensemble read_ensemble(ByteReader& in, size_t width);

}  // namespace varfed::learn::trees
