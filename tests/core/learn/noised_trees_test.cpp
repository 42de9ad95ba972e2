#include <gtest/gtest.h>

#include "learner_helpers.hpp"
#include "support/generated_rows.hpp"
#include "support/neighbours.hpp"

namespace varfed::learn {
namespace {

using namespace testing;

TrainingContext noised_context() { return {.sums = SumKind::noised}; }

/// Adds about the noise of ε = 3 at eight sites, where each sum's is `multiplier` / √share.
Sum with_noise(std::vector<int64_t>& vector, const SumShape& shape, Random& random) {
  constexpr double multiplier = 2.3;
  const double deviation = multiplier * shape.sensitivity / std::sqrt(shape.budget_share);
  for (int64_t& value : vector) {
    const double bell = random.uniform() + random.uniform() + random.uniform() - 1.5;
    value += static_cast<int64_t>(2 * deviation * bell);
  }
  return {.values = vector, .noise_deviation = deviation};
}

std::unique_ptr<Classifier> train_with_noise(const Recipe& recipe, const dataset::Dataset& data,
                                             const Classifier* start = nullptr) {
  const auto training = begin_training(recipe, data, {.sums = SumKind::noised, .start = start});
  Random random(1);
  while (!training->done()) {
    std::vector<int64_t> vector = vector_of(*training);
    training->absorb(with_noise(vector, training->next_sum(), random));
  }
  return training->classifier();
}

TEST(NoisedTrees, MoveEveryVectorByAtMostTheSensitivityForOnePatient) {
  const dataset::Dataset others = generated_rows(200, 1);
  dataset::Dataset copies = dataset::take_rows(generated_rows(1, 2), std::vector<uint32_t>(300, 0));
  dataset::Dataset wild = generated_rows(2, 3);
  std::ranges::fill(wild.values, std::numeric_limits<float>::infinity());
  const Recipe recipe{.settings = R"({"trees":58,"table_column":"a"})"};
  for (dataset::Dataset patient : {generated_rows(1, 4), generated_rows(40, 5), copies, wild}) {
    for (dataset::RowInfo& info : patient.info) info.patient = 77;
    dataset::append_rows(patient, others);
    const auto with = begin_training(recipe, patient, noised_context());
    const auto without = begin_training(recipe, others, noised_context());
    Random random(1);
    const auto [distances, shares] = run_neighbours(
        *with, *without,
        [&](auto& vector, auto& shape) { return with_noise(vector, shape, random); });
    EXPECT_EQ(distances.size(), with->planned_sums());
    EXPECT_LE(std::ranges::max(distances), 1);
    EXPECT_GT(std::ranges::max(distances), 0.99);
    EXPECT_NEAR(shares, 1, 1e-12);
    // The model depends on the sums alone.
    EXPECT_EQ(saved(*with->classifier()), saved(*without->classifier()));
  }
}

TEST(NoisedTrees, LearnWithOrWithoutPublicRangesAndAlikeOnEveryPlatform) {
  dataset::Dataset data = generated_rows(5000, 1);
  const dataset::Dataset fresh = generated_rows(3000, 2);
  const double exact = auc_of(*train_classifier({}, data), fresh);
  const auto noised = train_with_noise({}, data);
  EXPECT_GT(auc_of(*noised, fresh), exact - 0.015);
  EXPECT_EQ(hash_text(as_text(saved(*noised))), 0x75f6bddc49080b4e);
  for (features::FeatureGroup& group : data.schema.groups) {
    for (features::Column& column : group.columns) column.low = column.high = 0;
  }
  EXPECT_GT(auc_of(*train_with_noise({}, data), fresh), exact - 0.015);
}

TEST(NoisedTrees, LearnWhatSetsSingleValuesApartThroughTheTable) {
  // A hundred "genes", each mostly of one label, that only column d tells apart.
  const auto with_genes = [](dataset::Dataset data) {
    for (size_t row = 0; row < data.size(); ++row) {
      const uint64_t gene = data.info[row].identity % 100;
      data.values[row * data.schema.width() + 6] = static_cast<float>(gene) / 100;
      if (row % 3 != 0) data.labels[row] = mix(gene) % 2;
    }
    return data;
  };
  const dataset::Dataset data = with_genes(generated_rows(4000, 1));
  const dataset::Dataset fresh = with_genes(generated_rows(2000, 2));
  EXPECT_GT(auc_of(*train_with_noise({.settings = R"({"table_column":"d"})"}, data), fresh),
            auc_of(*train_with_noise({}, data), fresh) + 0.1);
}

TEST(NoisedTrees, KeepWhatAStartingModelKnew) {
  const dataset::Dataset few = generated_rows(100, 1);
  const dataset::Dataset fresh = generated_rows(2000, 2);
  const auto start = train_classifier({}, generated_rows(3000, 3));
  EXPECT_GT(auc_of(*train_with_noise({}, few, start.get()), fresh), auc_of(*start, fresh) - 0.03);
}

}  // namespace
}  // namespace varfed::learn
