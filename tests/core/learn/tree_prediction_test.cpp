#include <gtest/gtest.h>

#include "learn/trees/sliced_trees.hpp"
#include "learn/trees/tree_classifier.hpp"
#include "learner_helpers.hpp"
#include "support/errors.hpp"

namespace varfed::learn {
namespace {

using namespace testing;

using trees::Ensemble;

constexpr float missing = std::numeric_limits<float>::quiet_NaN();
constexpr size_t width = 5;
/// Each column takes 0, 1, 2 and 3 equally often, and is missing a quarter of the time.
constexpr std::array<std::pair<float, double>, 5> distribution = {
    {{0, 3.0 / 16}, {1, 3.0 / 16}, {2, 3.0 / 16}, {3, 3.0 / 16}, {missing, 0.25}}};

void add_random_tree(Ensemble& ensemble, Random& random, size_t depth) {
  if (depth == 0 || random.below(8) == 0) {
    ensemble.add_leaf(static_cast<int32_t>(random.below(2001)) - 1000);
    return;
  }
  const auto below = static_cast<uint8_t>(random.below(4));
  const trees::Question question{
      .column = static_cast<uint32_t>(random.below(width)),
      .threshold = below == 0 ? trees::any_value : static_cast<float>(below),
      .missing_right = random.below(2) == 0,
      .share_below = trees::to_share(below, 4)};
  const auto add_child = [&] { add_random_tree(ensemble, random, depth - 1); };
  ensemble.add_split(question, add_child, add_child);
}

Ensemble random_ensemble(Random& random, size_t count, size_t deepest) {
  Ensemble ensemble{.bias = 77,
                    .share_missing = std::vector<uint8_t>(width, trees::to_share(1, 4))};
  for (size_t tree = 0; tree < count; ++tree) {
    ensemble.begin_tree();
    add_random_tree(ensemble, random, tree % (deepest + 1));
  }
  ensemble.merge_questions();
  return ensemble;
}

std::vector<float> random_rows(Random& random, size_t rows) {
  std::vector<float> values(rows * width);
  for (float& value : values) value = distribution[random.below(distribution.size())].first;
  return values;
}

std::unique_ptr<Classifier> loaded(const Bytes& bytes, size_t columns) {
  ByteReader in(bytes, "the model");
  return load_classifier("trees", in, columns);
}

TEST(SlicedTrees, EqualThePlainWalkForEveryVectorSizeAndBatch) {
  Random random(1);
  const Ensemble ensemble = random_ensemble(random, 135, 10);
  const trees::SlicedTrees sliced(ensemble);
  ASSERT_FALSE(sliced.deep_roots.empty());
  for (const size_t rows : {0, 1, 15, 16, 17, 64, 127, 128, 129, 300, 512, 513, 1100}) {
    std::vector<float> values = random_rows(random, rows);
    if (rows > 0) values[0] = trees::any_value;
    const dataset::MatrixView matrix{values.data(), rows, width};
    std::vector<int32_t> expected(rows);
    for (size_t row = 0; row < rows; ++row) {
      expected[row] = ensemble.total_for(matrix.row(row).data());
      ASSERT_EQ(sliced.total_for(ensemble, matrix.row(row).data()), expected[row]);
    }
    for (const size_t size : trees::vector_sizes()) {
      std::vector<int32_t> totals(rows);
      sliced.totals(ensemble, matrix, totals, size);
      EXPECT_EQ(totals, expected) << rows << " rows, vectors of " << size;
    }
  }
}

TEST(StoredTrees, OfVersion1StillOpen) {
  // One split of column 1 at 2.5, with missing values going right, and leaves of -1 and 0.5.
  const Bytes stored = {1, 0, 0, 0, 0, 0,    2,    0,    0, 0, 0, 16, 1, 0,    0,    0,    1,
                        0, 0, 0, 0, 0, 0x20, 0x40, 0xa0, 5, 0, 0, 0,  1, 0xfe, 0x7f, 0x80, 0x40};
  const auto classifier = loaded(stored, 2);
  const std::array<float, 6> rows = {9, 2.4F, 9, 2.5F, 9, missing};
  std::array<float, 3> scores{};
  classifier->predict({rows.data(), 3, 2}, scores);
  EXPECT_FLOAT_EQ(scores[0], 0.26894142F);
  EXPECT_FLOAT_EQ(scores[1], 0.62245933F);
  EXPECT_FLOAT_EQ(scores[2], 0.62245933F);
  EXPECT_EQ(saved(*classifier), stored);
  EXPECT_TRUE(fails_with([&] { loaded(stored, 3); }, "for 2 columns, not 3"));
}

TEST(StoredTrees, AreRefusedOrSafeToUseWhenDamaged) {
  Random random(2);
  const Bytes whole = saved(*trees::make_classifier(random_ensemble(random, 6, 4)));
  const std::vector<float> rows = random_rows(random, 20);
  size_t refused = 0;
  for (size_t place = 0; place < whole.size(); ++place) {
    EXPECT_TRUE(
        fails_with([&] { loaded({whole.begin(), whole.begin() + place}, width); }, "damaged"));
    for (const uint8_t flip : {0x01, 0x80, 0xff}) {
      Bytes damaged = whole;
      damaged[place] ^= flip;
      try {
        std::vector<float> scores(20);
        loaded(damaged, width)->predict({rows.data(), 20, width}, scores);
        for (const float score : scores) ASSERT_TRUE(score >= 0 && score <= 1);
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, whole.size());
}

TEST(StoredTrees, AreRefusedWhenTooDeep) {
  Ensemble chain{.share_missing = {0}, .questions = {{}}};
  chain.nodes.assign(100000, {.question = 0});
  ByteWriter out;
  write_ensemble(chain, out);
  EXPECT_TRUE(fails_with([&] { loaded(out.bytes(), 1); }, "deeper than 64"));
}

/// The mean total when each column from `column` on is drawn, unless its bit is in `known`.
double expected_total(const Ensemble& ensemble, std::vector<float> row, uint32_t known,
                      size_t column = 0) {
  if (column == width) return ensemble.total_for(row.data()) * ensemble.unit();
  if ((known >> column & 1) != 0) return expected_total(ensemble, row, known, column + 1);
  double mean = 0;
  for (const auto& [value, chance] : distribution) {
    row[column] = value;
    mean += chance * expected_total(ensemble, row, known, column + 1);
  }
  return mean;
}

TEST(TreeShap, EqualsTheMeanGainOverEveryOrderOfTheGroups) {
  const features::Schema schema{
      {{.columns = {{}, {}}}, {.columns = {{}}}, {.columns = {{}}}, {.columns = {{}}}}};
  constexpr std::array<uint32_t, 4> columns_of = {0b11, 0b100, 0b1000, 0b10000};
  Random random(3);
  for (const trees::Link link :
       {trees::Link::logistic, trees::Link::average, trees::Link::logistic}) {
    Ensemble ensemble = random_ensemble(random, 8, 7);
    ensemble.link = link;
    const std::vector<float> row = random_rows(random, 1);
    std::array<double, 32> worth{};
    for (uint32_t known = 0; known < worth.size(); ++known)
      worth[known] = expected_total(ensemble, row, known);
    std::array<double, 4> shapley{};
    std::array<size_t, 4> order = {0, 1, 2, 3};
    do {
      uint32_t known = 0;
      for (const size_t group : order) {
        shapley[group] += (worth[known | columns_of[group]] - worth[known]) / 24;
        known |= columns_of[group];
      }
    } while (std::ranges::next_permutation(order).found);

    const Explanation explanation = trees::make_classifier(ensemble)->explain(row, schema);
    EXPECT_NEAR(explanation.baseline, worth[0], 1e-12);
    for (size_t group = 0; group < 4; ++group)
      EXPECT_NEAR(explanation.by_group[group], shapley[group], 1e-12);
  }
}

}  // namespace
}  // namespace varfed::learn
