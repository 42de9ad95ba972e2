#include "learn/trees/ensemble.hpp"

#include <algorithm>
#include <tuple>

#include "base/exact_math.hpp"
#include "base/format.hpp"

// The stored form of trees.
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

namespace {

constexpr uint8_t format_version = 1;
constexpr uint8_t missing_right_bit = 0x80;
/// Leaves room for as much again, from trees that go on from these.
constexpr int64_t largest_total = int64_t{1} << 30;

// A node is one base-128 number: 2q + 1 for a split on question q, and for a leaf twice its value
// in zigzag form (0, -1, 1, -2 … as 0, 1, 2, 3 …).
void put_node(const Node& node, Bytes& out) {
  const uint32_t zigzag = static_cast<uint32_t>(node.value) << 1 ^ (node.value < 0 ? ~0U : 0U);
  uint32_t token = node.is_leaf() ? zigzag << 1 : node.question << 1 | 1;
  for (; token >= 0x80; token >>= 7) out.push_back(static_cast<uint8_t>(token | 0x80));
  out.push_back(static_cast<uint8_t>(token));
}

Node take_node(ByteView& rest, const ByteReader& in) {
  uint32_t token = 0;
  for (size_t used = 0; used < std::min<size_t>(rest.size(), 4); ++used) {
    token |= (rest[used] & 0x7fU) << (7 * used);
    if (rest[used] >= 0x80) continue;
    rest = rest.subspan(used + 1);
    if ((token & 1) != 0) return {.question = token >> 1};
    const auto half = static_cast<int32_t>(token >> 2);
    return {.value = (token & 2) != 0 ? -half - 1 : half};
  }
  in.fail("a tree is cut short");
}

std::vector<Question> read_questions(ByteReader& in, size_t width) {
  constexpr size_t stored_size = 9;
  const size_t count = in.get_count(stored_size);
  const auto columns = in.get_raw(count * sizeof(uint32_t));
  const auto thresholds = in.get_raw(count * sizeof(float));
  const auto flags = in.get_raw(count);
  std::vector<Question> questions(count);
  for (size_t index = 0; index < count; ++index) {
    Question& question = questions[index];
    std::memcpy(&question.column, &columns[index * sizeof(uint32_t)], sizeof(uint32_t));
    std::memcpy(&question.threshold, &thresholds[index * sizeof(float)], sizeof(float));
    question.missing_right = (flags[index] & missing_right_bit) != 0;
    question.share_below = flags[index] & ~missing_right_bit;
    if (question.column >= width) {
      in.fail(text("a tree reads column {} of {}", uint64_t{question.column} + 1, width));
    }
    if (std::isnan(question.threshold) || question.share_below > share_unit) {
      in.fail("a tree has an impossible split");
    }
    if (index > 0 && question.column < questions[index - 1].column) {
      in.fail("the trees' splits are out of order");
    }
  }
  return questions;
}

/// Reads a subtree, and returns the magnitude of its largest leaf.
int32_t read_nodes(ByteView& rest, int32_t depth, Ensemble& ensemble, const ByteReader& in) {
  const Node node = take_node(rest, in);
  const size_t place = ensemble.nodes.size();
  ensemble.nodes.push_back(node);
  if (node.is_leaf()) return std::abs(node.value);
  if (node.question >= ensemble.questions.size()) in.fail("a tree has an unknown split");
  if (depth == most_depth) in.fail(text("a tree is deeper than {}", most_depth));
  const int32_t left = read_nodes(rest, depth + 1, ensemble, in);
  ensemble.nodes[place].value = static_cast<int32_t>(ensemble.nodes.size() - place);
  return std::max(left, read_nodes(rest, depth + 1, ensemble, in));
}

}  // namespace

void write_ensemble(const Ensemble& ensemble, ByteWriter& out) {
  out.put(format_version);
  out.put(ensemble.link);
  out.put(ensemble.bias);
  out.put_array(ensemble.share_missing);
  // One field after another compresses better than one question after another.
  out.put(static_cast<uint32_t>(ensemble.questions.size()));
  for (const Question& question : ensemble.questions) out.put(question.column);
  for (const Question& question : ensemble.questions) out.put(question.threshold);
  for (const Question& question : ensemble.questions) {
    out.put<uint8_t>(question.share_below | (question.missing_right ? missing_right_bit : 0));
  }
  Bytes nodes;
  for (const Node& node : ensemble.nodes) put_node(node, nodes);
  out.put_array(nodes);
}

Ensemble read_ensemble(ByteReader& in, size_t width) {
  if (const auto version = in.get<uint8_t>(); version != format_version) {
    in.fail(text("its trees have format {}, which this release does not know", version));
  }
  Ensemble ensemble;
  ensemble.link = in.get<Link>();
  if (ensemble.link > Link::average) in.fail("its trees have an unknown link");
  ensemble.bias = in.get<int32_t>();
  ensemble.share_missing = in.get_array<uint8_t>();
  if (ensemble.share_missing.size() != width) {
    in.fail(text("its trees are for {} columns, not {}", ensemble.share_missing.size(), width));
  }
  if (std::ranges::any_of(ensemble.share_missing,
                          [](uint8_t share) { return share > share_unit; })) {
    in.fail("a column has an impossible share of missing values");
  }
  ensemble.questions = read_questions(in, width);

  ByteView rest = in.get_raw(in.get_count());
  ensemble.nodes.reserve(rest.size() * 2 / 3);
  int64_t reach = std::abs(int64_t{ensemble.bias});
  while (!rest.empty()) {
    if (ensemble.roots.size() == most_trees) in.fail(text("it has over {} trees", most_trees));
    ensemble.begin_tree();
    reach += read_nodes(rest, 0, ensemble, in);
  }
  if (reach > largest_total) in.fail("its trees' leaves are too large");
  return ensemble;
}

}  // namespace varfed::learn::trees
