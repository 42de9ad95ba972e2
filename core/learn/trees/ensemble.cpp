#include "learn/trees/ensemble.hpp"

#include <algorithm>
#include <tuple>

#include "base/exact_math.hpp"

namespace varfed::learn::trees {

void Ensemble::keep_first_trees(size_t count) {
  if (count >= roots.size()) return;
  nodes.resize(roots[count]);
  roots.resize(count);
}

void Ensemble::merge_questions() {
  std::vector<Node*> splits;
  for (Node& node : nodes) {
    if (!node.is_leaf()) splits.push_back(&node);
  }
  const auto key = [](const Question& question) {
    return std::tuple(question.column, question.threshold, question.missing_right);
  };
  std::ranges::stable_sort(splits, {},
                           [&](const Node* node) { return key(questions[node->question]); });

  std::vector<Question> merged;
  for (Node* split : splits) {
    Question question = questions[split->question];
    if (!merged.empty() && merged.back().column == question.column) {
      // Trees that went on from others bring shares from other rows. Keep them one distribution.
      const Question& last = merged.back();
      if (last.threshold == question.threshold || last.share_below > question.share_below) {
        question.share_below = last.share_below;
      }
    }
    if (merged.empty() || key(merged.back()) != key(question)) merged.push_back(question);
    split->question = static_cast<uint32_t>(merged.size() - 1);
  }
  questions = std::move(merged);
}

int32_t Ensemble::leaf_for(uint32_t root, const float* row) const {
  const Node* node = &nodes[root];
  while (!node->is_leaf()) {
    const Question& question = questions[node->question];
    node += question.goes_right(row[question.column]) ? node->value : 1;
  }
  return node->value;
}

int32_t Ensemble::total_for(const float* row) const {
  int32_t total = bias;
  for (const uint32_t root : roots) total += leaf_for(root, row);
  return total;
}

double Ensemble::unit() const {
  const size_t divisor = link == Link::average ? std::max<size_t>(roots.size(), 1) : 1;
  return 1 / (static_cast<double>(divisor) * leaf_unit);
}

float Ensemble::score(int32_t total) const {
  const double value = total * unit();
  return static_cast<float>(link == Link::logistic ? exact::sigmoid(value)
                                                   : std::clamp(value, 0.0, 1.0));
}

int32_t to_leaf(double value) {
  if (std::isnan(value)) return 0;
  return static_cast<int32_t>(std::lround(std::clamp(value, -12.0, 12.0) * leaf_unit));
}

uint8_t to_share(double part, double whole) {
  if (whole <= 0) return 0;
  return static_cast<uint8_t>(std::lround(std::clamp(part / whole, 0.0, 1.0) * share_unit));
}

}  // namespace varfed::learn::trees
