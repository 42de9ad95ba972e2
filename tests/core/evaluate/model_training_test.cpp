#include "evaluate/model_training.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "evaluate/metrics.hpp"
#include "evaluate/sampling.hpp"
#include "support/errors.hpp"
#include "support/generated_rows.hpp"

namespace varfed::evaluate {
namespace {

using Product = TrainingOptions::Product;
using testing::fails_with;

dataset::Dataset on_chromosomes(size_t rows, size_t chromosomes) {
  dataset::Dataset data = testing::generated_rows(rows, 5);
  for (size_t row = 0; row < rows; ++row)
    data.info[row].contig = std::to_string(1 + row % chromosomes);
  return data;
}

TrainingOptions quick(Product product) {
  return {.recipe = {.settings = R"({"trees": 15, "depth": 3, "learning_rate": 0.3})"},
          .product = product};
}

TEST(Folds, KeepEachChromosomeWholeAndAreAboutOneSize) {
  const dataset::Dataset data = on_chromosomes(2300, 23);
  EXPECT_EQ(chromosome_folds(data, each_chromosome).size(), 23);
  const Folds folds = chromosome_folds(data, 5);
  std::set<std::pair<std::string, uint32_t>> places;
  for (size_t row = 0; row < data.size(); ++row)
    places.emplace(data.info[row].contig, folds.of_row[row]);
  EXPECT_EQ(places.size(), 23);
  for (size_t fold = 0; fold < 5; ++fold) EXPECT_NEAR(folds.rows_in(fold).size(), 450, 50);
}

TEST(Folds, OneChromosomeCannotBeHeldOutButCanBeTrainedOn) {
  const dataset::Dataset data = on_chromosomes(200, 1);
  EXPECT_TRUE(
      fails_with([&] { ModelTraining({&data, 1}, quick(Product::scores)); }, "on chromosome '1'"));
  const ModelTraining training({&data, 1}, quick(Product::model));
  ASSERT_EQ(training.warnings().size(), 1);
  EXPECT_NE(training.warnings()[0].find("folds are random"), std::string::npos);
}

TEST(Training, AHeldOutScoreNeverDependsOnItsOwnChromosomesLabels) {
  dataset::Dataset data = on_chromosomes(600, 3);
  const auto held_out = [&] {
    return ModelTraining({&data, 1}, quick(Product::scores)).run().held_out.datasets[0].scores;
  };
  const std::vector<float> before = held_out();
  EXPECT_GT(roc_auc(before, data.labels), 0.8);
  for (size_t row = 0; row < data.size(); row += 3) data.labels[row] ^= 1;
  const std::vector<float> after = held_out();
  for (size_t row = 0; row < data.size(); row += 3) ASSERT_EQ(after[row], before[row]);
  EXPECT_NE(after, before);
}

TEST(Training, ASavedBundleScoresEachRowWithTheClassifierThatNeverSawIt) {
  const dataset::Dataset data = on_chromosomes(460, 23);
  const Trained trained = ModelTraining({&data, 1}, quick(Product::bundle)).run();
  const model::Submodel submodel =
      model::load_model(model::save_model(trained.model), "bundle").submodels.at(0);
  EXPECT_EQ(submodel.held_out.size(), 23);
  EXPECT_EQ(score_rows(submodel, data), trained.held_out.datasets[0].scores);
  EXPECT_EQ(&submodel.classifier_for("Y"), submodel.classifier.get());
}

TEST(Training, SavedModelsHoldNoValueOfAnyRow) {
  const dataset::Dataset data = on_chromosomes(200, 4);
  for (const learn::Learner& learner : learn::learners()) {
    const TrainingOptions options{.recipe = {std::string(learner.name)}, .folds = 2};
    const Bytes file = model::save_model(ModelTraining({&data, 1}, options).run().model);
    for (size_t row = 0; row < data.size(); ++row) {
      const auto value = std::bit_cast<std::array<uint8_t, 4>>(data.matrix().row(row)[0]);
      ASSERT_TRUE(std::ranges::search(file, value).empty()) << learner.name << ", row " << row;
    }
  }
}

TEST(Training, SavedTreesHoldNoCountsSoThriceTheRowsGiveTheSameBytes) {
  const auto saved = [](const dataset::Dataset& data) {
    ByteWriter out;
    learn::train_classifier(
        {.settings = R"({"trees": 5, "depth": 2, "l2": 0, "least_leaf_weight": 0})"}, data)
        ->save(out);
    return out.take();
  };
  const dataset::Dataset once = on_chromosomes(640, 4);
  dataset::Dataset thrice = once;
  dataset::append_rows(thrice, once);
  dataset::append_rows(thrice, once);
  EXPECT_EQ(saved(thrice), saved(once));
}

TEST(Training, WorkersThatShareTheTasksOutMakeTheSameModel) {
  const dataset::Dataset data = on_chromosomes(400, 8);
  const ModelTraining whole({&data, 1}, quick(Product::model));
  std::vector<Bytes> results(whole.task_count());
  for (size_t task = results.size(); task-- > 0;) {
    results[task] = ModelTraining({&data, 1}, quick(Product::model)).run_task(task);
  }
  size_t reported = 0;
  const Trained alone = whole.run(run_in_order, [&](size_t done) { reported = done; });
  EXPECT_EQ(model::save_model(whole.finish(results).model), model::save_model(alone.model));
  EXPECT_EQ(reported, 6);
}

TEST(Training, RefusesOneLabelAndTooFewRows) {
  dataset::Dataset data = on_chromosomes(30, 3);
  const auto train = [&] { ModelTraining({&data, 1}, quick(Product::model)); };
  EXPECT_TRUE(fails_with(train, "too few"));
  std::ranges::fill(data.labels, 1);
  EXPECT_TRUE(fails_with(train, "all 30 rows are pathogenic"));
}

TEST(Sampling, BalancedRowsHaveEquallyManyOfEachLabelAndVaryWithTheSeed) {
  const dataset::Dataset data = on_chromosomes(500, 2);
  const std::vector<uint32_t> offered = chromosome_folds(data, 2).rows_in(0);
  const std::vector<uint32_t> rows = balanced_rows(data, offered, 40, 1);
  EXPECT_EQ(rows.size(), 80);
  EXPECT_EQ(std::ranges::count(dataset::take_rows(data, rows).labels, 1), 40);
  EXPECT_TRUE(std::ranges::includes(offered, rows));
  EXPECT_NE(rows, balanced_rows(data, offered, 40, 2));
}

TEST(Sampling, TheProximityFilterKeepsBenignRowsWithinTheDistanceOnOneChromosome) {
  dataset::Dataset data{.labels = {1, 0, 0, 0, 0, 0}};
  for (const int64_t start : {5000, 4000, 3999, 6000, 6001, 5000}) {
    data.info.push_back({.start = start, .end = start + 1, .contig = "1"});
  }
  data.info.back().contig = "2";
  EXPECT_EQ(rows_near_pathogenic(data, 1000), (std::vector<uint32_t>{0, 1, 3}));
}

TEST(Sampling, AfterMatchingLengthSaysNothingOfTheLabel) {
  dataset::Dataset data;
  Random random(3);
  for (int row = 0; row < 4000; ++row) {
    data.labels.push_back(row % 2);
    const double log_length = 6 + 2 * (row % 2) + 5 * random.uniform();
    data.info.push_back({.end = static_cast<int64_t>(exact::exp(log_length))});
  }
  std::vector<float> lengths;
  std::vector<uint8_t> labels;
  for (const auto [pathogenic, benign] : match_lengths(data, 1)) {
    lengths.insert(lengths.end(), {float(data.info[pathogenic].end), float(data.info[benign].end)});
    labels.insert(labels.end(), {data.labels[pathogenic], data.labels[benign]});
    ASSERT_NEAR(lengths.back() / lengths[lengths.size() - 2], 1, 0.1001);
  }
  EXPECT_GT(labels.size(), 2000);
  EXPECT_NEAR(roc_auc(lengths, labels), 0.5, 0.005);
}

}  // namespace
}  // namespace varfed::evaluate
