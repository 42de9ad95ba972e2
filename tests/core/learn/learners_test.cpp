#include <gtest/gtest.h>

#include <numeric>

#include "learner_helpers.hpp"
#include "support/errors.hpp"
#include "support/generated_rows.hpp"

namespace varfed::learn {
namespace {

using namespace testing;

/// Small enough to be quick.
const Recipe small_recipes[] = {
    {"trees", R"({"trees":30})"},
    {"random-forest", R"({"trees":10})"},
    {"extra-trees", R"({"trees":10})"},
    {"adaboost", R"({"trees":30})"},
    {"decision-tree"},
    {"logistic"},
    {"naive-bayes", R"({"bins":6})"},
    {"svm", R"({"frequencies":128})"},
    {"mkl", R"({"frequencies":128})"},
};

std::unique_ptr<Classifier> reloaded(std::string_view kind, const Bytes& bytes, size_t width) {
  ByteReader in(bytes, "the model");
  std::unique_ptr<Classifier> classifier = load_classifier(kind, in, width);
  in.expect_end();
  return classifier;
}

TEST(Registry, NamesWhatIsWrongWithARecipe) {
  const std::pair<Recipe, std::string_view> wrong[] = {
      {{"tree"}, "choose from trees, "},
      {{"trees", R"({"dpeth":3})"}, "no setting 'dpeth'"},
      {{"trees", R"({"depth":2.5})"},
       "'depth' of the learner trees must be a whole number from 1 to 64"},
      {{"trees", R"({"learning_rate":"high"})"}, "must be a number"},
      {{"trees", R"({"balanced":1})"}, "true or false"},
      {{"trees", R"({"depth":[3]})"}, "'depth'"},
      {{"trees", "depth=3"}, "must be a JSON object"},
      {{"trees", std::string(30000, '[') + std::string(30000, ']')}, "must be a JSON object"},
      {{"trees", std::string(1 << 20, ' ')}, "longer than"},
  };
  for (const auto& [recipe, message] : wrong) {
    EXPECT_TRUE(fails_with([&] { complete_settings(recipe); }, message));
  }
  EXPECT_TRUE(fails_with([] { complete_settings({"svm"}, SumKind::secure); }, "in one place"));
  EXPECT_TRUE(fails_with([] { complete_settings({"adaboost"}, SumKind::noised); }, "under noise"));
  EXPECT_TRUE(fails_with([] { reloaded("future", {}, 1); }, "does not know"));
}

TEST(Registry, CompletesSettingsToAFixedPoint) {
  for (const Learner& learner : learners()) {
    const std::string name(learner.name);
    const std::string complete = complete_settings({name});
    EXPECT_NE(complete, "{}");
    EXPECT_EQ(complete_settings({name, complete}), complete);
  }
}

TEST(Learners, ScoreAlikeAfterSavingAndInAnyBatch) {
  const dataset::Dataset data = generated_rows(1000, 1);
  const dataset::Dataset fresh = generated_rows(700, 2);
  for (const Recipe& recipe : small_recipes) {
    SCOPED_TRACE(recipe.learner);
    const auto trained = train_classifier(recipe, data);
    EXPECT_GT(auc_of(*trained, fresh), 0.8);
    const std::vector<float> scores = scores_of(*trained, fresh);
    const auto loaded = reloaded(trained->kind(), saved(*trained), data.schema.width());
    for (size_t first = 0, size = 1; first + size <= fresh.size(); first += size, size *= 3) {
      std::vector<float> part(size);
      loaded->predict({fresh.matrix().row(first).data(), size, fresh.schema.width()}, part);
      EXPECT_TRUE(std::equal(part.begin(), part.end(), scores.begin() + first)) << size;
    }
  }
}

TEST(Learners, GiveContributionsThatAddUpToTheScoreAndPassOverNoise) {
  const dataset::Dataset data = generated_rows(1000, 1);
  for (const Recipe& recipe : small_recipes) {
    SCOPED_TRACE(recipe.learner);
    const auto classifier = train_classifier(recipe, data);
    const std::vector<float> scores = scores_of(*classifier, data);
    double smooth = 0;
    double noise = 0;
    for (size_t row = 0; row < 20; ++row) {
      const Explanation why = classifier->explain(data.matrix().row(row), data.schema);
      const double total = std::accumulate(why.by_group.begin(), why.by_group.end(), why.baseline);
      EXPECT_NEAR(why.in_log_odds ? exact::sigmoid(total) : total, scores[row], 1e-6);
      smooth += std::abs(why.by_group[0]);
      noise += std::abs(why.by_group[3]);
    }
    EXPECT_LT(noise, smooth / 3);
  }
}

TEST(Learners, ScoreInfinitiesAndRowsWithNoValues) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  dataset::Dataset data = generated_rows(200, 1);
  const size_t width = data.schema.width();
  std::fill_n(data.values.begin(), width, infinity);
  std::fill_n(data.values.begin() + width, width, -3e38F);
  std::fill_n(data.values.begin() + 2 * width, width, std::numeric_limits<float>::quiet_NaN());
  for (const Recipe& recipe : small_recipes) {
    const auto trained = train_classifier(recipe, data);
    for (const float score : scores_of(*reloaded(trained->kind(), saved(*trained), width), data)) {
      ASSERT_TRUE(score >= 0 && score <= 1) << recipe.learner;
    }
  }
}

TEST(Svm, HoldsNoRowsSoItsSizeDoesNotGrowWithThem) {
  const Recipe recipe{"svm", R"({"frequencies":64})"};
  EXPECT_EQ(saved(*train_classifier(recipe, generated_rows(50, 1))).size(),
            saved(*train_classifier(recipe, generated_rows(500, 1))).size());
}

TEST(Svm, LearnsWhichGroupsKernelsToWeigh) {
  // Six more groups of noise drown one kernel over all columns.
  const auto with_noise = [](const dataset::Dataset& plain, uint64_t seed) {
    dataset::Dataset data = plain;
    data.schema.groups.resize(10, {.columns = std::vector<features::Column>(8)});
    data.values.clear();
    Random random(seed);
    for (size_t row = 0; row < data.size(); ++row) {
      std::ranges::copy(plain.matrix().row(row), std::back_inserter(data.values));
      for (int column = 0; column < 48; ++column)
        data.values.push_back(static_cast<float>(random.uniform()));
    }
    return data;
  };
  const dataset::Dataset data = with_noise(generated_rows(300, 1), 3);
  const dataset::Dataset fresh = with_noise(generated_rows(1000, 2), 4);
  EXPECT_GT(auc_of(*train_classifier({"mkl"}, data), fresh),
            auc_of(*train_classifier({"svm"}, data), fresh) + 0.02);
}

TEST(StoredSvm, OfVersion1StillOpensAndScoresAlikeOnEveryPlatform) {
  ByteWriter out;
  out.put<uint8_t>(1);
  out.put<uint64_t>(7);                                      // seed
  out.put(1.0F);                                             // gamma
  out.put_array(std::vector<float>{1, 2});                   // means
  out.put_array(std::vector<float>{0.5, 2});                 // scales
  for (const uint32_t field : {1, 0, 2, 8}) out.put(field);  // one kernel: 2 columns, 8 frequencies
  out.put_array(std::vector<float>(16, 0.25));               // weights
  out.put(-0.5F);                                            // bias
  const Bytes stored = out.take();
  const auto classifier = reloaded("svm", stored, 2);
  const std::array<float, 4> rows = {1, 2, 2, 1.5};
  std::array<float, 2> scores{};
  classifier->predict({rows.data(), 2, 2}, scores);
  // At the means every cosine is 1 and every sine 0.
  EXPECT_NEAR(scores[0], exact::sigmoid(2 * (0.25 * std::sqrt(8.0) - 0.5)), 1e-6);
  EXPECT_EQ(scores[1], 0.41539526F);

  for (size_t place = 0; place < stored.size(); ++place) {
    EXPECT_TRUE(fails_with([&] { reloaded("svm", {stored.begin(), stored.begin() + place}, 2); },
                           "damaged"));
  }
  EXPECT_TRUE(fails_with([&] { reloaded("svm", stored, 1); }, "not for 1 columns"));
}

TEST(Datasets, GiveRowsGroupsAndPatients) {
  dataset::Dataset data = generated_rows(5, 1);
  const std::vector<std::string> names = {"noise", "smooth"};
  const dataset::Dataset taken =
      dataset::take_groups(dataset::rows_where(data, [](size_t row) { return row == 3; }), names);
  const std::span<const float> row = data.matrix().row(3);
  EXPECT_EQ(taken.values, std::vector<float>({row[6], row[7], row[0], row[1]}));
  EXPECT_TRUE(fails_with([&] { dataset::append_rows(data, taken); }, "different columns"));

  data.info[1].patient = data.info[4].patient = 9;
  EXPECT_EQ(dataset::privacy_units(data),
            (std::vector<std::vector<uint32_t>>{{0}, {1, 4}, {2}, {3}}));
}

}  // namespace
}  // namespace varfed::learn
