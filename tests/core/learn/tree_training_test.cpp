#include <gtest/gtest.h>

#include <numeric>

#include "learn/trees/binning.hpp"
#include "learn/trees/grower.hpp"
#include "learn/trees/tree_classifier.hpp"
#include "learner_helpers.hpp"
#include "support/errors.hpp"
#include "support/generated_rows.hpp"
#include "support/neighbours.hpp"

namespace varfed::learn {
namespace {

using namespace testing;

constexpr float missing = std::numeric_limits<float>::quiet_NaN();

dataset::Dataset one_column(const std::vector<float>& values, std::vector<uint8_t> labels = {}) {
  labels.resize(values.size());
  return {.schema = {{{.name = "x", .columns = {{"x"}}}}},
          .values = values,
          .labels = labels,
          .info = std::vector<dataset::RowInfo>(values.size())};
}

trees::BinnedData binned(const dataset::Dataset& data, int32_t bins) {
  trees::Binning binning(data, bins, run_in_order);
  run_alone(binning);
  return binning.result();
}

/// Four sites that differ sharply, one of them without rows.
std::vector<dataset::Dataset> uneven_sites(const dataset::Dataset& data) {
  const auto site_of = [&](size_t row) {
    if (data.matrix().row(row)[0] > 1) return 0;
    return data.labels[row] != 0 && row % 3 != 0 ? 1 : 2;
  };
  std::vector<dataset::Dataset> sites;
  for (const int site : {0, 1, 2, 3}) {
    sites.push_back(dataset::rows_where(data, [&](size_t row) { return site_of(row) == site; }));
  }
  return sites;
}

double log_loss(const Classifier& classifier, const dataset::Dataset& data) {
  const std::vector<float> scores = scores_of(classifier, data);
  double loss = 0;
  for (size_t row = 0; row < data.size(); ++row) {
    loss -= std::log(1e-7 + (data.labels[row] != 0 ? scores[row] : 1 - scores[row]));
  }
  return loss;
}

size_t tree_count(const Classifier& classifier, size_t width) {
  return trees::starting_trees(&classifier, width, 0).roots.size();
}

TEST(Binning, GivesEachOfAFewValuesItsOwnBinWhateverTheirScale) {
  for (const auto& [base, step] :
       {std::pair{0.0F, 1.0F}, {2000, 1}, {-1e-20F, 1e-21F}, {0.98F, 0.001F}, {1e8F, 4096}}) {
    std::vector<float> values(1000, base);
    for (int index = 1; index < 21; ++index)
      values.push_back(base + static_cast<float>(index) * step);
    EXPECT_EQ(binned(one_column(values), 32).columns[0].edges.size(), 21) << base;
  }
}

TEST(Binning, MakesBinsOfAboutEqualCounts) {
  Random random(1);
  std::vector<float> values(6400);
  for (float& value : values) value = static_cast<float>(exact::exp(10 * random.uniform()) - 50);
  std::array<int, 33> counts{};
  for (const uint8_t bin : binned(one_column(values), 32).bins) ++counts.at(bin);
  EXPECT_LT(std::ranges::max(counts), 250);
}

TEST(Binning, AgreesWithItsEdgesEvenAtASiteThatWasNotCounted) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const dataset::Dataset counted = one_column({-3, -0.0F, 0, 1, 1, 90, missing, infinity, 1e-44F});
  const dataset::Dataset absent =
      one_column({-infinity, -2, -1, -0.0F, 0.4F, 0.6F, 40, 50, 3e38F, missing});
  trees::Binning first(counted, 32, run_in_order);
  trees::Binning second(absent, 32, run_in_order);
  while (!first.done()) {
    std::vector<int64_t> vector(first.next_sum().length);
    first.contribute(vector);
    first.absorb({.values = vector});
    second.absorb({.values = vector});
  }
  for (const auto& [data, result] :
       {std::pair{&counted, &first.result()}, {&absent, &second.result()}}) {
    for (size_t row = 0; row < data->size(); ++row) {
      const auto reached = [&](float edge) { return data->values[row] >= edge; };
      EXPECT_EQ(result->bins[row], std::ranges::count_if(result->columns[0].edges, reached))
          << data->values[row];
    }
  }
}

TEST(BoostedTrees, TakeANewtonStepFromThePrior) {
  // At a prior of 1/2, four rows of one label have G = ±2 and H = 1, so a leaf is ±2 / (1 + l2).
  const dataset::Dataset data = one_column({1, 2, 3, 4, 5, 6, 7, 8}, {0, 0, 0, 0, 1, 1, 1, 1});
  const auto classifier = train_classifier(
      {.settings =
           R"({"trees":1,"depth":1,"learning_rate":1,"l2":1,"row_share":1,"least_leaf_weight":0})"},
      data);
  const std::vector<float> scores = scores_of(*classifier, one_column({4.4F, 4.6F}));
  EXPECT_NEAR(scores[0], exact::sigmoid(-1), 0.001);
  EXPECT_NEAR(scores[1], exact::sigmoid(1), 0.001);
}

TEST(BoostedTrees, LearnFromWhetherAValueIsMissing) {
  std::vector<float> values;
  std::vector<uint8_t> labels;
  for (int row = 0; row < 300; ++row) {
    values.push_back(row % 3 == 0 ? missing : 5);
    labels.push_back(row % 3 == 0 ? 1 : 0);
  }
  const auto classifier =
      train_classifier({.settings = R"({"row_share":1})"}, one_column(values, labels));
  const std::vector<float> scores = scores_of(*classifier, one_column({missing, 5, -1e30F}));
  EXPECT_GT(scores[0], 0.9);
  EXPECT_LT(scores[1], 0.1);
  EXPECT_EQ(scores[2], scores[1]);
}

TEST(BoostedTrees, FollowTheirClassWeights) {
  std::vector<uint8_t> labels(100, 1);
  labels.resize(1000);
  const dataset::Dataset data = one_column(std::vector<float>(1000, 1), labels);
  const auto score = [&](const std::string& more) {
    return scores_of(*train_classifier({.settings = R"({"row_share":1)" + more + "}"}, data),
                     data)[0];
  };
  EXPECT_NEAR(score(""), 0.1, 0.002);
  EXPECT_NEAR(score(R"(,"balanced":true)"), 0.5, 0.002);
  EXPECT_NEAR(score(R"(,"pathogenic_weight":3)"), 0.25, 0.002);
}

TEST(BoostedTrees, StopEarlyBeforeTheyOverfit) {
  const dataset::Dataset data = generated_rows(1500, 1);
  const dataset::Dataset fresh = generated_rows(3000, 2);
  const std::string greedy = R"({"trees":200,"learning_rate":0.4,"l2":0,"least_leaf_weight":0)";
  const auto stopped = train_classifier({.settings = greedy + R"(,"patience":10})"}, data);
  const auto unstopped = train_classifier({.settings = greedy + "}"}, data);
  EXPECT_LT(tree_count(*stopped, data.schema.width()), 30);
  EXPECT_EQ(tree_count(*unstopped, data.schema.width()), 200);
  EXPECT_LT(log_loss(*stopped, fresh), 0.7 * log_loss(*unstopped, fresh));
}

TEST(BoostedTrees, GoOnFromAModelAsIfTheyHadNotPaused) {
  const dataset::Dataset data = generated_rows(1000, 1);
  const auto first = train_classifier({.settings = R"({"trees":12})"}, data);
  const auto resumed =
      train_classifier({.settings = R"({"trees":8})"}, data, {.start = first.get()});
  EXPECT_EQ(saved(*resumed), saved(*train_classifier({.settings = R"({"trees":20})"}, data)));

  const auto forest = train_classifier({"random-forest", R"({"trees":2})"}, data);
  EXPECT_TRUE(fails_with([&] { train_classifier({}, data, {.start = forest.get()}); },
                         "boosted trees too"));
  EXPECT_TRUE(fails_with([&] { train_classifier({}, one_column({1}), {.start = first.get()}); },
                         "reads 8 columns"));
}

TEST(BoostedTrees, DoNotDependOnTheOrderOfTasks) {
  const dataset::Dataset data = generated_rows(70000, 1);
  size_t tasks = 0;
  const ParallelFor backwards = [&](size_t count, const auto& task) {
    for (tasks += count; count > 0;) task(--count);
  };
  const Recipe recipe{.settings = R"({"trees":3})"};
  EXPECT_EQ(saved(*train_classifier(recipe, data, {.parallel = backwards})),
            saved(*train_classifier(recipe, data)));
  EXPECT_GT(tasks, 100);
}

TEST(BoostedTrees, StillLearnWhenSitesComeAndGo) {
  const dataset::Dataset data = generated_rows(4000, 1);
  const dataset::Dataset fresh = generated_rows(3000, 2);
  std::vector<dataset::Dataset> sites;
  for (const size_t site : {0, 1, 2, 3}) {
    sites.push_back(dataset::rows_where(data, [&](size_t row) { return row % 4 == site; }));
  }
  const Recipe recipe{.settings = R"({"trees":60,"depth":4})"};
  const Federated result =
      federate(recipe, sites, {.sums = SumKind::secure},
               [](size_t sum, size_t site) { return mix(sum, site) % 6 != 0; });
  for (const auto& classifier : result.classifiers)
    EXPECT_EQ(saved(*classifier), saved(*result.classifiers[0]));
  EXPECT_LE(result.sums, begin_training(recipe, data)->planned_sums());
  EXPECT_NEAR(auc_of(*result.classifiers[0], fresh), auc_of(*train_classifier(recipe, data), fresh),
              0.005);
}

TEST(BoostedTrees, GrownTogetherTakeFewerSumsAndLearnAsMuch) {
  const dataset::Dataset data = generated_rows(2000, 1);
  const dataset::Dataset fresh = generated_rows(3000, 2);
  const Recipe together{.settings = R"({"trees":100,"trees_per_sum":6})"};
  const auto pooled = train_classifier(together, data);
  EXPECT_EQ(tree_count(*pooled, data.schema.width()), 100);
  EXPECT_LT(log_loss(*pooled, fresh),
            1.02 * log_loss(*train_classifier({.settings = R"({"trees":100})"}, data), fresh));

  const size_t planned = begin_training(together, data)->planned_sums();
  EXPECT_EQ(planned, trees::Binning::sums + 17 * size_t{5});
  const Federated steady = federate(together, uneven_sites(data), {.sums = SumKind::secure});
  EXPECT_EQ(saved(*steady.classifiers[1]), saved(*pooled));
  EXPECT_LE(steady.sums, planned);
  const Federated unsteady =
      federate(together, uneven_sites(data), {.sums = SumKind::secure},
               [](size_t sum, size_t site) { return mix(sum, site) % 6 != 0; });
  EXPECT_EQ(saved(*unsteady.classifiers[1]), saved(*unsteady.classifiers[0]));
  EXPECT_LE(unsteady.sums, planned);
}

TEST(BoostedTrees, GrownTogetherTakeTurnsWhereOneSumWouldBeTooLong) {
  dataset::Dataset wide{.schema = {{{.name = "x", .columns = {600, {"x"}}}}},
                        .info = std::vector<dataset::RowInfo>(300)};
  Random random(1);
  wide.values.resize(wide.info.size() * wide.schema.width());
  for (float& value : wide.values) value = static_cast<float>(random.uniform());
  for (size_t row = 0; row < wide.info.size(); ++row) wide.labels.push_back(row % 2);
  const auto training = begin_training(
      {.settings = R"({"trees":8,"trees_per_sum":8,"depth":1,"bins":255,"column_share":1})"}, wide);
  size_t sums = 0;
  for (; !training->done(); ++sums) {
    const std::vector<int64_t> vector = vector_of(*training);
    if (sums >= trees::Binning::sums) EXPECT_LE(vector.size(), trees::Grower::longest_sum);
    training->absorb({vector});
  }
  EXPECT_GT(sums, trees::Binning::sums + 1);
  EXPECT_LE(sums, training->planned_sums());
  EXPECT_EQ(tree_count(*training->classifier(), wide.schema.width()), 8);
}

TEST(BoostedTrees, NeverSubtractHistogramsOfDifferentSites) {
  // Site 1 is all pathogenic and is only in the root's sum. Subtraction would leave its rows in
  // one child's histogram, and that child would then find a split among site 0's benign rows.
  std::vector<float> low(200);
  std::iota(low.begin(), low.end(), 0.0F);
  std::vector<uint8_t> labels(200);
  std::fill_n(labels.begin(), 60, 1);
  const std::vector<dataset::Dataset> sites = {
      one_column(low, labels),
      one_column(std::vector<float>(20, 199), std::vector<uint8_t>(20, 1))};
  const Federated result = federate(
      {.settings = R"({"trees":1,"depth":2,"row_share":1})"}, sites, {.sums = SumKind::secure},
      [](size_t sum, size_t site) { return site == 0 || sum <= trees::Binning::sums; });
  const std::vector<float> scores = scores_of(*result.classifiers[0], one_column({10, 100, 199}));
  EXPECT_GT(scores[0], scores[1]);
  EXPECT_EQ(scores[1], scores[2]);
}

struct Case {
  Recipe recipe;
  uint64_t hash;  ///< of the saved classifier: the native and wasm builds must both give it
};

const Case cases[] = {
    {{"trees", R"({"trees":20})"}, 0x773fcc18cd6f954a},
    {{"trees", R"({"trees":60,"learning_rate":0.5,"patience":3,"balanced":true,"bins":255})"},
     0xe9de0f241a0604c5},
    {{"trees", R"({"trees":40,"random_thresholds":true})"}, 0x799a234d0283b883},
    {{"random-forest", R"({"trees":8})"}, 0xcfecd0eb59fdf0e1},
    {{"extra-trees", R"({"trees":8})"}, 0xe79265c9dc389416},
    {{"adaboost", R"({"trees":30})"}, 0xf1e13c4216d326d0},
    {{"decision-tree"}, 0xa8504bf897cc7ab9},
    {{"naive-bayes"}, 0x24f95430b8ca3678},
};

TEST(TreeLearners, EqualPooledTrainingBitForBitOnEveryPlatform) {
  const dataset::Dataset data = generated_rows(2000, 1);
  const dataset::Dataset fresh = generated_rows(2000, 2);
  for (const auto& [recipe, hash] : cases) {
    SCOPED_TRACE(recipe.learner + recipe.settings);
    const auto pooled = train_classifier(recipe, data);
    EXPECT_GT(auc_of(*pooled, fresh), 0.83);
    EXPECT_EQ(hash_text(as_text(saved(*pooled))), hash);
    const Federated result = federate(recipe, uneven_sites(data), {.sums = SumKind::secure});
    for (const auto& classifier : result.classifiers) EXPECT_EQ(saved(*classifier), saved(*pooled));
    const auto plan = begin_training(recipe, data, {.sums = SumKind::secure});
    EXPECT_LE(result.sums, plan->planned_sums());
    EXPECT_LE(result.values, plan->planned_values());
  }
}

TEST(TreeLearners, GiveAScoreEvenFromDataWithNothingToLearn) {
  for (const dataset::Dataset& data :
       {one_column({}), one_column({1}, {1}), one_column({missing, missing}, {0, 1})}) {
    for (const auto& [recipe, hash] : cases) {
      const float score = scores_of(*train_classifier(recipe, data), one_column({1}))[0];
      EXPECT_TRUE(score >= 0 && score <= 1) << recipe.learner;
    }
  }
}

}  // namespace
}  // namespace varfed::learn
