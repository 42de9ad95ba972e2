#include "evaluate/metrics.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "base/random.hpp"

// The expected figures are scikit-learn's, from metrics_reference.py.
namespace varfed::evaluate {
namespace {

/// Generated, with many ties, some of them at 0.5.
Ranking reference_ranking() {
  std::vector<float> scores;
  std::vector<uint8_t> labels;
  for (int row = 0; row < 1000; ++row) {
    labels.push_back(row * 7919 % 101 < 30 ? 1 : 0);
    scores.push_back(static_cast<float>(row * 104729 % 43 + labels.back() * (row * 31 % 22)) / 64);
  }
  return {scores, labels};
}

TEST(Metrics, EqualScikitLearns) {
  const Metrics metrics = measure(reference_ranking());
  EXPECT_NEAR(metrics.auc, 0.6980319891393716, 1e-12);
  EXPECT_NEAR(metrics.pr_auc, 0.5700421649655324, 1e-12);
  EXPECT_NEAR(metrics.balanced_accuracy, 0.6190558136866862, 1e-12);
  EXPECT_NEAR(metrics.sensitivity, 0.47315436241610737, 1e-12);
  EXPECT_NEAR(metrics.specificity, 0.7649572649572649, 1e-12);
  EXPECT_NEAR(metrics.mcc, 0.23632890507046955, 1e-12);
  EXPECT_NEAR(metrics.ppv, 0.46078431372549017, 1e-12);
}

TEST(Metrics, TheBootstrapIntervalMatchesOneFromResampledRows) {
  const MetricIntervals intervals = bootstrap(reference_ranking(), usual_threshold, 1000, 7);
  EXPECT_NEAR(intervals.low.auc, 0.66152727, 0.005);
  EXPECT_NEAR(intervals.high.auc, 0.73219597, 0.005);
}

TEST(Metrics, AucIsTheShareOfPairsInTheRightOrder) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::vector<float> scores;
    std::vector<uint8_t> labels;
    for (int row = 0; row < 60; ++row) {
      labels.push_back(static_cast<uint8_t>(random.below(2)));
      scores.push_back(static_cast<float>(random.below(9)) - 4);
    }
    double right = 0;
    double pairs = 0;
    for (size_t a = 0; a < scores.size(); ++a) {
      for (size_t b = 0; b < scores.size(); ++b) {
        if (labels[a] <= labels[b]) continue;
        ++pairs;
        right += scores[a] == scores[b] ? 0.5 : static_cast<double>(scores[a] > scores[b]);
      }
    }
    EXPECT_NEAR(roc_auc(scores, labels), right / pairs, 1e-12);
  }
}

TEST(Metrics, RowsWithoutAScoreArePassedOverAndOneLabelGivesNoAuc) {
  const std::vector<uint8_t> labels = {1, 0, 0};
  EXPECT_EQ(roc_auc(std::vector<float>{0.9F, NAN, 0.1F}, labels), 1);
  EXPECT_TRUE(std::isnan(roc_auc(std::vector<float>{NAN, 0.5F, 0.1F}, labels)));
  EXPECT_TRUE(std::isnan(roc_auc({}, {})));
}

TEST(Curves, EqualScikitLearns) {
  const Ranking ranking = reference_ranking();
  const std::vector<ThresholdPoint> roc = threshold_curve(ranking, 100'000);
  ASSERT_EQ(roc.size(), 52);
  EXPECT_NEAR(1 - roc[30].confusion.specificity(), 0.5113960113960114, 1e-12);
  EXPECT_NEAR(roc[30].confusion.sensitivity(), 0.7651006711409396, 1e-12);
  EXPECT_NEAR(measure(ranking, best_threshold(ranking)).balanced_accuracy, 0.6358582382072315,
              1e-12);

  const CalibrationPoint third = calibration_curve(ranking)[2];
  EXPECT_NEAR(third.pathogenic_share, 0.2645161290322581, 1e-12);
  EXPECT_NEAR(third.mean_score, 0.2527217741935484, 1e-12);

  const CautiousPoint cautious = cautious_curve(ranking)[25];
  EXPECT_EQ(cautious.threshold, 0.75);
  EXPECT_NEAR(cautious.coverage, 0.363, 1e-12);
  EXPECT_NEAR(cautious.confusion.balanced_accuracy(), 0.7241379310344828, 1e-12);
}

TEST(Curves, EachPointOfAThinnedCurveIsTrueAtItsThreshold) {
  const Ranking ranking = reference_ranking();
  const std::vector<ThresholdPoint> curve = threshold_curve(ranking, 10);
  EXPECT_LE(curve.size(), 12);
  EXPECT_EQ(curve.back().confusion.sensitivity(), 1);
  for (const ThresholdPoint& point : curve) {
    EXPECT_EQ(point.confusion.balanced_accuracy(),
              measure(ranking, point.threshold).balanced_accuracy);
  }
}

TEST(Curves, TheCautiousThresholdIsTheWidestThatIsAccurateEnough) {
  const std::vector<CautiousPoint> curve = cautious_curve(reference_ranking());
  EXPECT_EQ(curve.front().coverage, 1);
  EXPECT_EQ(cautious_threshold(curve, 0.5)->threshold, 0.5);
  EXPECT_GT(cautious_threshold(curve, 0.7)->threshold, 0.5);
  EXPECT_FALSE(cautious_threshold(curve, 1.01));
}

}  // namespace
}  // namespace varfed::evaluate
