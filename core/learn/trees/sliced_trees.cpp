#include "learn/trees/sliced_trees.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>

namespace varfed::learn::trees {
namespace {

uint32_t depth_below(const Node* node) {
  if (node->is_leaf()) return 0;
  return 1 + std::max(depth_below(node + 1), depth_below(node + node->value));
}

/// Under a leaf that ends early, any question will do: every path on has that leaf's value.
void lay_out(const Node* node, uint32_t level, uint32_t path, SlicedTrees& sliced) {
  const SlicedTrees::Tree& tree = sliced.trees.back();
  const uint32_t turn = 1U << level;
  if (node->is_leaf()) {
    for (; path < 1U << tree.depth; path += turn)
      sliced.leaves[tree.first_leaf + path] = node->value;
    return;
  }
  sliced.questions[tree.first_question + turn - 1 + path] = node->question;
  lay_out(node + 1, level + 1, path, sliced);
  lay_out(node + node->value, level + 1, path + turn, sliced);
}

/// Everything here is inlined into one function for each instruction set.
///
/// A block is eight stripes of `Size` rows. Row r of stripe s is bit s of a vector's byte r.
template <size_t Size>
class Block {
 public:
  [[gnu::always_inline]] static void run(const SlicedTrees& sliced, dataset::MatrixView rows,
                                         std::span<int32_t> out) {
    const auto answers = std::make_unique_for_overwrite<Answer[]>(sliced.asked.size());
    for (size_t first = 0; first < rows.rows; first += capacity) {
      const dataset::MatrixView block{rows.row(first).data(), std::min(capacity, rows.rows - first),
                                      rows.width};
      answer_all(sliced.asked, block, answers.get());
      add_trees(sliced, answers.get(), out.subspan(first, block.rows));
    }
  }

 private:
  static constexpr size_t capacity = 8 * Size;
  static constexpr size_t lanes = Size / sizeof(float);
  using Floats [[gnu::vector_size(Size)]] = float;
  using Bits [[gnu::vector_size(Size)]] = uint32_t;
  struct alignas(Size) Answer {
    Bits bits;
  };

  /// Vector 4s + b of a column holds the rows of stripe s that fall in byte b of a lane.
  [[gnu::always_inline]] static void reaches(const Floats* column, size_t stripes, float threshold,
                                             Bits& out) {
    Bits bits{};
    for (size_t stripe = stripes; stripe-- > 0;) {
      const Floats* four = column + 4 * stripe;
      bits = bits << 1 | (Bits(four[0] >= threshold) & 0x1) | (Bits(four[1] >= threshold) & 0x100) |
             (Bits(four[2] >= threshold) & 0x10000) | (Bits(four[3] >= threshold) & 0x1000000);
    }
    out = bits;
  }

  [[gnu::always_inline]] static bool has_any(const Bits& bits) {
    uint32_t all = 0;
    for (size_t lane = 0; lane < lanes; ++lane) all |= bits[lane];
    return all != 0;
  }

  [[gnu::always_inline]] static void answer_all(std::span<const Question> questions,
                                                dataset::MatrixView block, Answer* answers) {
    const size_t stripes = (block.rows + Size - 1) / Size;
    union {
      Floats vectors[32];
      float values[capacity];
    } column{};
    Bits present{};
    Bits reached{};
    float unreached = 0;  // a threshold that no row of this column reaches; NaN until one is met
    for (size_t index = 0; index < questions.size(); ++index) {
      const Question& question = questions[index];
      const bool new_column = index == 0 || question.column != questions[index - 1].column;
      if (new_column) {
        gather(block, question.column, column.values);
        reaches(column.vectors, stripes, any_value, present);
        unreached = has_any(present) ? std::numeric_limits<float>::quiet_NaN() : any_value;
      }
      if (question.threshold >= unreached) {
        reached = Bits{};
      } else if (new_column || question.threshold != questions[index - 1].threshold) {
        reaches(column.vectors, stripes, question.threshold, reached);
        if (!has_any(reached)) unreached = question.threshold;
      }
      answers[index].bits = reached | (~present & (question.missing_right ? ~0U : 0U));
    }
  }

  [[gnu::always_inline]] static void gather(dataset::MatrixView block, size_t column,
                                            float* values) {
    const float* source = block.values + column;
    size_t row = 0;
    for (; row + Size <= block.rows; row += Size) {
#pragma GCC unroll 64
      for (size_t place = 0; place < Size; ++place, source += block.width) {
        values[row + place % 4 * lanes + place / 4] = *source;
      }
    }
    for (size_t place = 0; row + place < block.rows; ++place) {
      values[row + place % 4 * lanes + place / 4] = source[place * block.width];
    }
  }

  /// Of the nodes of `Level` whose paths begin with the `Known` turns of `Path`, each row's answer.
  template <uint32_t Level, uint32_t Known = 0, uint32_t Path = 0>
  [[gnu::always_inline]] static void select(const uint32_t* questions, const Answer* answers,
                                            const Bits* turns, Bits& out) {
    if constexpr (Known == Level) {
      out = answers[questions[(1U << Level) - 1 + Path]].bits;
    } else {
      Bits left;
      Bits right;
      select<Level, Known + 1, Path>(questions, answers, turns, left);
      select<Level, Known + 1, Path + (1U << Known)>(questions, answers, turns, right);
      out = left ^ ((left ^ right) & turns[Known]);
    }
  }

  template <uint32_t Level = 0>
  [[gnu::always_inline]] static void descend(uint32_t depth, const uint32_t* questions,
                                             const Answer* answers, Bits* turns) {
    if constexpr (Level < SlicedTrees::deepest) {
      if (Level == depth) return;
      select<Level>(questions, answers, turns, turns[Level]);
      descend<Level + 1>(depth, questions, answers, turns);
    }
  }

  /// Transposes each 8 × 8 matrix of bits that one byte of the eight vectors makes.
  [[gnu::always_inline]] static void transpose(Bits* vectors) {
    constexpr std::array<uint32_t, 3> masks = {0x55555555, 0x33333333, 0x0f0f0f0f};
#pragma GCC unroll 3
    for (uint32_t stage = 0; stage < 3; ++stage) {
      const uint32_t shift = 1U << stage;
#pragma GCC unroll 8
      for (uint32_t low = 0; low < 8; ++low) {
        if ((low & shift) != 0) continue;
        const Bits swapped = (vectors[low] >> shift ^ vectors[low + shift]) & masks[stage];
        vectors[low + shift] ^= swapped;
        vectors[low] ^= swapped << shift;
      }
    }
  }

  [[gnu::always_inline]] static void add_trees(const SlicedTrees& sliced, const Answer* answers,
                                               std::span<int32_t> totals) {
    static_assert(SlicedTrees::batch == 4);
    for (size_t first = 0; first < sliced.trees.size(); first += SlicedTrees::batch) {
      alignas(Size) uint8_t paths[SlicedTrees::batch][capacity];
      const int32_t* leaves[SlicedTrees::batch];
#pragma GCC unroll 1
      for (size_t member = 0; member < SlicedTrees::batch; ++member) {
        const SlicedTrees::Tree& tree = sliced.trees[first + member];
        Bits turns[8] = {};
        descend(tree.depth, sliced.questions.data() + tree.first_question, answers, turns);
        transpose(turns);
        std::memcpy(paths[member], turns, capacity);
        leaves[member] = sliced.leaves.data() + tree.first_leaf;
      }
      // Plain loads beat the gather instructions that the compiler would choose.
#pragma clang loop vectorize(disable) unroll_count(2)
      for (size_t row = 0; row < totals.size(); ++row) {
        totals[row] += leaves[0][paths[0][row]] + leaves[1][paths[1][row]] +
                       leaves[2][paths[2][row]] + leaves[3][paths[3][row]];
      }
    }
  }
};

#ifdef __x86_64__
[[gnu::target("avx2")]] void run_avx2(const SlicedTrees& sliced, dataset::MatrixView rows,
                                      std::span<int32_t> out) {
  Block<32>::run(sliced, rows, out);
}

[[gnu::target("avx512f")]] void run_avx512(const SlicedTrees& sliced, dataset::MatrixView rows,
                                           std::span<int32_t> out) {
  Block<64>::run(sliced, rows, out);
}
#endif

}  // namespace

std::vector<size_t> vector_sizes() {
  std::vector<size_t> sizes = {16};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) sizes.push_back(32);
  if (__builtin_cpu_supports("avx512f")) sizes.push_back(64);
#endif
  return sizes;
}

SlicedTrees::SlicedTrees(const Ensemble& ensemble) : leaves(1) {
  for (const uint32_t root : ensemble.roots) {
    const uint32_t depth = depth_below(&ensemble.nodes[root]);
    if (depth > deepest) {
      deep_roots.push_back(root);
      continue;
    }
    trees.push_back({.depth = depth,
                     .first_question = static_cast<uint32_t>(questions.size()),
                     .first_leaf = static_cast<uint32_t>(leaves.size())});
    questions.resize(questions.size() + (size_t{1} << depth) - 1);
    leaves.resize(leaves.size() + (size_t{1} << depth));
    lay_out(&ensemble.nodes[root], 0, 0, *this);
  }
  std::vector<uint32_t> places(ensemble.questions.size(), Node::none);
  for (const uint32_t question : questions) places[question] = 0;
  for (size_t question = 0; question < places.size(); ++question) {
    if (places[question] == Node::none) continue;
    places[question] = static_cast<uint32_t>(asked.size());
    asked.push_back(ensemble.questions[question]);
  }
  for (uint32_t& question : questions) question = places[question];
  trees.resize((trees.size() + batch - 1) / batch * batch);  // these have the first leaf, a zero
}

// Many trees take each level together, so that their waits for memory overlap.
int32_t SlicedTrees::total_for(const Ensemble& ensemble, const float* row) const {
  constexpr size_t at_once = 64;
  int32_t total = ensemble.bias;
  for (const uint32_t root : deep_roots) total += ensemble.leaf_for(root, row);
  for (size_t first = 0; first < trees.size(); first += at_once) {
    const auto group = std::span(trees).subspan(first, std::min(at_once, trees.size() - first));
    const uint32_t depth = std::ranges::max(group, {}, &Tree::depth).depth;
    std::array<uint32_t, at_once> paths{};
    for (uint32_t level = 0; level < depth; ++level) {
      for (size_t tree = 0; tree < group.size(); ++tree) {
        if (level >= group[tree].depth) continue;
        const uint32_t node = group[tree].first_question + (1U << level) - 1 + paths[tree];
        const Question& question = asked[questions[node]];
        const float value = row[question.column];
        paths[tree] |=
            ((value >= question.threshold) | (std::isnan(value) & question.missing_right)) << level;
      }
    }
    for (size_t tree = 0; tree < group.size(); ++tree) {
      total += leaves[group[tree].first_leaf + paths[tree]];
    }
  }
  return total;
}

void SlicedTrees::totals(const Ensemble& ensemble, dataset::MatrixView rows, std::span<int32_t> out,
                         [[maybe_unused]] size_t vector_size) const {
  std::ranges::fill(out, ensemble.bias);
  for (const uint32_t root : deep_roots) {
    for (size_t row = 0; row < rows.rows; ++row) {
      out[row] += ensemble.leaf_for(root, rows.row(row).data());
    }
  }
  if (trees.empty()) return;
#ifdef __x86_64__
  if (vector_size == 64) return run_avx512(*this, rows, out);
  if (vector_size == 32) return run_avx2(*this, rows, out);
#endif
  Block<16>::run(*this, rows, out);
}

}  // namespace varfed::learn::trees
