#include "evaluate/add_on.hpp"

#include <cmath>

#include "base/exact_math.hpp"
#include "base/random.hpp"
#include "evaluate/metrics.hpp"
#include "evaluate/model_training.hpp"
#include "features/featurizer.hpp"
#include "support/errors.hpp"

namespace varfed::evaluate {
namespace {

using testing::fails_with;

constexpr double true_slope = 0.4;

/// Generated rows: missense, a signal, and phyloP. Given the label, phyloP has a density that rises
/// or falls exponentially about 3, so its true term in the log odds is true_slope × (phyloP - 3).
/// A pathogenic row is four times as likely to have a value.
dataset::Dataset rows_with_patchy_track(size_t rows) {
  dataset::Dataset data{.variant_class = features::VariantClass::coding};
  data.schema.groups = {{.name = "others", .columns = {{"missense", 0, 1}, {"signal", -2, 2}}},
                        features::track_group("phyloP100")};
  Random random(3);
  for (uint32_t row = 0; row < rows; ++row) {
    const double signal = 4 * random.uniform() - 2;
    const bool pathogenic = random.uniform() < exact::sigmoid(signal);
    double depth = 0;
    do {
      depth = 14 * random.uniform();
    } while (random.uniform() > exact::exp(-depth * true_slope / 2));
    const auto value = static_cast<float>(pathogenic ? 10 - depth : depth - 4);
    const bool has_value = random.uniform() < (pathogenic ? 0.6 : 0.15);
    data.values.insert(data.values.end(), {row % 5 == 0 ? 0.0F : 1.0F, static_cast<float>(signal),
                                           has_value ? value : features::missing});
    data.labels.push_back(pathogenic ? 1 : 0);
    data.info.push_back({.identity = random.next(), .contig = std::to_string(1 + row % 6)});
  }
  return data;
}

TrainingOptions with_add_on() {
  return {.recipe = {.settings =
                         R"({"trees": 20, "depth": 2, "learning_rate": 0.3, "column_share": 1})"},
          .add_on = "phyloP100",
          .folds = 2};
}

TEST(AddOn, RecoversTheTracksTermAndLearnsNothingFromHavingAValue) {
  const dataset::Dataset data = rows_with_patchy_track(8000);
  const Trained trained = ModelTraining({&data, 1}, with_add_on()).run();
  const model::Model model = model::load_model(model::save_model(trained.model), "the model");
  const auto log_odds = [&](float missense, float value) {
    const std::array row = {missense, 0.0F, value};
    float score = 0;
    model.submodels.at(0).classifier->predict({row.data(), 1, row.size()}, {&score, 1});
    return std::log(score / (1 - score));
  };
  // Learning from the gaps would add log 4, or 1.4, to each.
  for (const float value : {-3.0F, 3.0F, 9.0F}) {
    EXPECT_NEAR(log_odds(1, value) - log_odds(1, features::missing), true_slope * (value - 3), 0.4)
        << value;
  }
  EXPECT_EQ(log_odds(0, 9), log_odds(0, features::missing));

  const DatasetScores& held_out = trained.held_out.datasets[0];
  std::vector<float> corrected = held_out.scores;
  for (size_t row = 0; row < data.size(); ++row) {
    if (std::isnan(held_out.uncorrected[row])) corrected[row] = features::missing;
  }
  EXPECT_GT(roc_auc(corrected, data.labels), roc_auc(held_out.uncorrected, data.labels) + 0.05);
}

TEST(AddOn, RefusesTooFewValuesAnUnknownTrackAndAnotherLearner) {
  const dataset::Dataset data = rows_with_patchy_track(200);
  TrainingOptions options = with_add_on();
  const auto start = [&] { return ModelTraining({&data, 1}, options).task_count(); };
  EXPECT_TRUE(fails_with(start, "an add-on needs 30 of each"));
  options.add_on = "GERP";
  EXPECT_TRUE(fails_with(start, "is no track of the pack"));
  options.recipe = {.learner = "mlp"};
  EXPECT_TRUE(fails_with(start, "needs the learner trees"));
}

}  // namespace
}  // namespace varfed::evaluate
