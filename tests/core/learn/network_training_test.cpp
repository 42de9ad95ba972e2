#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "learn/learners.hpp"
#include "support/errors.hpp"
#include "support/generated_rows.hpp"
#include "support/neighbours.hpp"

namespace varfed::learn {
namespace {

using namespace testing;

std::vector<float> scores_of(const Classifier& classifier, const dataset::Dataset& data) {
  std::vector<float> scores(data.size());
  classifier.predict(data.matrix(), scores);
  return scores;
}

double log_loss(const Classifier& classifier, const dataset::Dataset& data) {
  const std::vector<float> scores = scores_of(classifier, data);
  double sum = 0;
  for (size_t row = 0; row < data.size(); ++row) {
    sum -= std::log(data.labels[row] == 1 ? scores[row] : 1 - scores[row]);
  }
  return sum / data.size();
}

Bytes saved(const Classifier& classifier) {
  ByteWriter out;
  classifier.save(out);
  return out.take();
}

/// Trains over exact sums, checks that all sites end with the same bytes, and returns that model.
std::unique_ptr<Classifier> federate(const Recipe& recipe,
                                     const std::vector<dataset::Dataset>& sites) {
  std::vector<std::unique_ptr<Training>> trainings;
  trainings.reserve(sites.size());
  for (const dataset::Dataset& site : sites) {
    trainings.push_back(begin_training(recipe, site, {.sums = SumKind::secure}));
  }
  while (!trainings[0]->done()) {
    std::vector<int64_t> total(trainings[0]->next_sum().length);
    for (const auto& training : trainings) {
      std::ranges::transform(total, vector_of(*training), total.begin(), std::plus());
    }
    for (const auto& training : trainings) training->absorb({total});
    EXPECT_EQ(saved(*trainings.front()->classifier()), saved(*trainings.back()->classifier()));
  }
  return trainings[0]->classifier();
}

// Guessing the commoner label loses 0.69 on the generated rows, and knowing their rule 0.42.
constexpr double good_loss = 0.47;

class EachNetwork : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Networks, EachNetwork, ::testing::Values("mlp", "neural-forest"));

TEST_P(EachNetwork, LearnsFromUnscaledColumnsWithMissingValues) {
  dataset::Dataset data = generated_rows(3000, 1);
  EXPECT_LT(log_loss(*train_classifier({GetParam()}, data), generated_rows(3000, 2)), good_loss);
  for (features::FeatureGroup& group : data.schema.groups) {
    for (features::Column& column : group.columns) column.low = column.high = 0;
  }
  EXPECT_LT(log_loss(*train_classifier({GetParam()}, data), generated_rows(3000, 2)), good_loss);
}

TEST_P(EachNetwork, LearnsAcrossSitesWithEveryStrategy) {
  const std::vector<dataset::Dataset> sites = {generated_rows(1500, 1), generated_rows(500, 3),
                                               generated_rows(0, 4)};
  for (const char* strategy : {"fedavg", "fedprox", "fedadagrad", "fedadam", "fedyogi"}) {
    const Recipe recipe{GetParam(), text(R"({{"strategy": "{}", "rounds": 100}})", strategy)};
    EXPECT_LT(log_loss(*federate(recipe, sites), generated_rows(3000, 2)), good_loss) << strategy;
  }
}

TEST_P(EachNetwork, WeighsSitesByTheirRowsSoOneFullBatchARoundEqualsPooling) {
  const std::vector<dataset::Dataset> sites = {generated_rows(300, 1), generated_rows(40, 2)};
  dataset::Dataset pooled = sites[0];
  dataset::append_rows(pooled, sites[1]);
  const Recipe recipe{GetParam(), R"({"batch_size": 1000, "rounds": 20, "learning_rate": 1})"};
  const std::vector<float> together = scores_of(*federate(recipe, {pooled}), pooled);
  const std::vector<float> apart = scores_of(*federate(recipe, sites), pooled);
  for (size_t row = 0; row < pooled.size(); ++row) ASSERT_NEAR(together[row], apart[row], 1e-4);
}

TEST_P(EachNetwork, ScoresAlikeInAnyBatchAndAfterSavingAndRefusesDamage) {
  dataset::Dataset data = generated_rows(300, 1);
  data.values[0] = INFINITY;
  const auto classifier = train_classifier({GetParam(), R"({"rounds": 2})"}, data);
  Bytes bytes = saved(*classifier);
  const auto load = [&](size_t size, size_t width) {
    ByteReader in(ByteView(bytes).first(size), "a model");
    return load_classifier(GetParam(), in, width);
  };
  const auto loaded = load(bytes.size(), 8);
  const std::vector<float> scores = scores_of(*classifier, data);
  for (size_t row = 0; row < data.size(); ++row) {
    float score = 0;
    loaded->predict({data.matrix().row(row).data(), 1, 8}, {&score, 1});
    ASSERT_EQ(score, scores[row]);
  }
  EXPECT_TRUE(fails_with([&] { load(bytes.size() - 1, 8); }, "damaged"));
  EXPECT_TRUE(fails_with([&] { load(bytes.size(), 7); }, "do not fit its features"));
  std::fill(bytes.end() - 4, bytes.end(), 0xff);
  EXPECT_TRUE(fails_with([&] { load(bytes.size(), 8); }, "do not fit its shape"));
}

TEST_P(EachNetwork, NoPatientMovesANoisedVectorFurtherThanItsStatedSensitivity) {
  const dataset::Dataset others = generated_rows(50, 1);
  dataset::Dataset patient = generated_rows(40, 2);
  for (size_t row = 0; row < patient.size(); ++row) {
    patient.info[row].patient = 9;
    patient.labels[row] = 1;
  }
  std::ranges::fill(patient.values, 1e30F);
  dataset::Dataset with = patient;
  dataset::append_rows(with, others);

  const Recipe recipe{GetParam(), R"({"rounds": 5, "clip": 0.001})"};
  const auto one = begin_training(recipe, others, {.sums = SumKind::noised});
  const auto other = begin_training(recipe, with, {.sums = SumKind::noised});
  const auto [distances, shares] = run_neighbours(*one, *other);
  EXPECT_LE(std::ranges::max(distances), 1);
  EXPECT_GT(std::ranges::min(distances), 0.99) << "the bound is loose";
  EXPECT_NEAR(shares, 1, 1e-12);
}

/// A hash of the model that some generated sums lead to, and of its scores.
uint64_t fingerprint(const Recipe& recipe, SumKind sums) {
  const dataset::Dataset data = generated_rows(200, 1);
  const auto training = begin_training(recipe, data, {.seed = 7, .sums = sums});
  training->absorb({vector_of(*training)});
  Random random(8);
  while (!training->done()) {
    std::vector<int64_t> sum(training->next_sum().length);
    for (int64_t& value : sum) value = static_cast<int64_t>(random.below(1 << 30)) - (1 << 29);
    sum[0] = 200;
    training->absorb({sum});
  }
  const auto classifier = training->classifier();
  ByteWriter out;
  classifier->save(out);
  out.put_array(scores_of(*classifier, data));
  return hash_text(as_text(out.bytes()));
}

// This runs natively and as wasm.
TEST(Networks, TheSameSumsGiveTheSameBitsOnEveryPlatform) {
  const std::string settings = R"("rounds": 5, "strategy": "fedyogi"})";
  EXPECT_EQ(fingerprint({"mlp", R"({"batch_norm": true, )" + settings}, SumKind::secure),
            17375219937359819278U);
  EXPECT_EQ(fingerprint({"mlp", "{" + settings}, SumKind::noised), 11812544141150653402U);
  EXPECT_EQ(fingerprint({"neural-forest", "{" + settings}, SumKind::secure), 14966913095977554033U);
}

/// Version 1 of a stored network of one unit, which reads 2 × (column 1 − 0.25) and its absence.
float score_of_stored(std::string_view kind, const std::vector<uint32_t>& shape,
                      const std::vector<float>& parameters, float value) {
  ByteWriter out;
  out.put(uint32_t{1});
  for (const uint32_t size : shape) out.put(size);
  for (int list = 0; list < 2; ++list) out.put_array(std::vector<uint32_t>{1});
  for (const float each : {-1.0F, 1.0F, 0.25F, 2.0F}) out.put_array(std::vector{each});
  out.put_array(parameters);
  ByteReader in(out.bytes(), "a fixture");
  const std::vector<float> row = {9, value};
  float score = 0;
  load_classifier(kind, in, 2)->predict({row.data(), 1, 2}, {&score, 1});
  return score;
}

TEST(Networks, VersionOneStillLoads) {
  const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
  EXPECT_NEAR(score_of_stored("mlp", {1}, {3, 4, -1, 0.5, -2}, 0.75), sigmoid(2 * 0.5 - 2), 1e-6);
  EXPECT_NEAR(score_of_stored("mlp", {1}, {3, 4, -1, 0.5, -2}, NAN), sigmoid(3 * 0.5 - 2), 1e-6);
  EXPECT_NEAR(score_of_stored("neural-forest", {1, 1}, {3, 4, -1, 0.5, -2}, 0.75),
              sigmoid(2) * sigmoid(0.5) + sigmoid(-2) * sigmoid(-2), 1e-6);
}

TEST(Networks, LocalBatchNormalisationStaysOutOfTheModelUntilOneLastSum) {
  const Recipe recipe{"mlp", R"({"batch_norm": true, "rounds": 30})"};
  const auto model = federate(recipe, {generated_rows(2000, 1), generated_rows(1000, 3)});
  EXPECT_LT(log_loss(*model, generated_rows(3000, 2)), good_loss);
}

TEST(Networks, BalancingRaisesTheScoresOfARareLabel) {
  const dataset::Dataset all = generated_rows(4000, 1);
  const dataset::Dataset data =
      dataset::rows_where(all, [&](uint32_t row) { return !all.labels[row] || row < 400; });
  const dataset::Dataset test = generated_rows(2000, 2);
  EXPECT_GT(log_loss(*train_classifier({"mlp"}, data), test), 0.6);
  EXPECT_LT(log_loss(*train_classifier({"mlp", R"({"balanced": true})"}, data), test), 0.5);
}

TEST(Networks, DivergenceIsCaughtBeforeEncodingAndTheLastGoodModelIsKept) {
  const dataset::Dataset data = generated_rows(500, 1);
  const auto training =
      begin_training({"mlp", R"({"learning_rate": 1000, "weight_decay": 1})"}, data);
  training->absorb({vector_of(*training)});
  const Bytes good = saved(*training->classifier());
  EXPECT_TRUE(fails_with([&] { vector_of(*training); }, "diverged at this site"));
  std::vector<int64_t> wild(training->next_sum().length, int64_t{1} << 59);
  wild[0] = 1;
  EXPECT_TRUE(fails_with([&] { training->absorb({wild}); }, "diverged in the shared model"));
  EXPECT_EQ(saved(*training->classifier()), good);
}

TEST(Networks, WhatNoiseCannotCoverIsRefused) {
  for (const auto& [settings, cause] : {std::pair{R"({"batch_norm": true})", "without noise"},
                                        {R"({"local_epochs": 10})", "one step for each sum"},
                                        {R"({"balanced": true})", "no setting"}}) {
    const Recipe recipe{"mlp", settings};
    EXPECT_TRUE(fails_with([&] { complete_settings(recipe, SumKind::noised); }, cause));
  }
}

}  // namespace
}  // namespace varfed::learn
