#include "model/calibration.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "annotate/consequence.hpp"
#include "base/exact_math.hpp"
#include "base/random.hpp"
#include "model/local_ratio.hpp"

namespace varfed::model {
namespace {

/// Generated held-out scores whose log odds are normal, so the true likelihood ratio is known.
struct Scores {
  dataset::Dataset data{.variant_class = features::VariantClass::coding};
  std::vector<float> scores;
  Random random{9};

  double normal() {
    return std::sqrt(-2 * std::log(1 - random.uniform())) * std::cos(2 * M_PI * random.uniform());
  }
  void add(annotate::Terms terms, uint8_t label, size_t rows, double mean,
           const char* contig = "1") {
    for (size_t row = 0; row < rows; ++row) {
      data.labels.push_back(label);
      data.info.push_back({.consequences = terms, .contig = contig});
      scores.push_back(static_cast<float>(exact::sigmoid(mean + normal())));
    }
  }
  /// With means of +1 and -1, the ratio at log odds z is exp(2 z).
  void add_missense(size_t rows, const char* contig = "1") {
    add(annotate::term::missense, 1, rows, 1, contig);
    add(annotate::term::missense, 0, rows, -1, contig);
  }
  Calibration fit() const { return fit_calibration(data, scores); }
  std::vector<int64_t> histogram() const {
    std::vector<int64_t> counts(score_histogram_length);
    count_scores(data, scores, counts);
    return counts;
  }
};

Verdict missense_at(const Calibration& calibration, double log_odds, const char* contig = "1") {
  return calibration.verdict(static_cast<float>(exact::sigmoid(log_odds)),
                             dataset::Stratum::missense, contig);
}

const Calibration::Table& table_of(const Calibration& calibration, dataset::Stratum stratum) {
  return calibration.tables[static_cast<size_t>(stratum)];
}

TEST(Verdict, BinsRiseWithTheScoreAndSplitAtAHalf) {
  for (int step = 0; step < 4096; ++step) {
    ASSERT_LE(score_bin(float(step) / 4096), score_bin(float(step + 1) / 4096));
  }
  EXPECT_EQ(score_bin(0), 0);
  EXPECT_EQ(score_bin(0.5F), score_bins / 2 - 1);
  EXPECT_EQ(score_bin(0.5001F), score_bins / 2);
  EXPECT_EQ(score_bin(1), score_bins - 1);
  EXPECT_LT(score_bin(NAN), score_bins);
}

TEST(Verdict, StrataFollowTheWorstTermAndTheSize) {
  using enum dataset::Stratum;
  const auto small = [](annotate::Terms terms) {
    return dataset::stratum_of(features::VariantClass::noncoding, terms, 1);
  };
  EXPECT_EQ(small(annotate::term::missense | annotate::term::splice_region), missense);
  EXPECT_EQ(small(annotate::term::synonymous | annotate::term::splice_region), splice_region);
  EXPECT_EQ(small(annotate::term::frameshift | annotate::term::stop_lost), truncating);
  EXPECT_EQ(small(annotate::term::intron), deep_intronic);
  EXPECT_EQ(small(0), other);
  EXPECT_EQ(dataset::stratum_of(features::VariantClass::deletion, annotate::term::frameshift, 999),
            deletion_under_1kb);
  EXPECT_EQ(dataset::stratum_of(features::VariantClass::deletion, 0, 2'500'000),
            deletion_under_10mb);
  EXPECT_EQ(dataset::stratum_of(features::VariantClass::deletion, 0, 200'000'000),
            deletion_over_10mb);
}

TEST(Calibration, RecoversTheTrueRatioAndNeverClaimsMoreEvidenceThanThereIs) {
  Scores held_out;
  held_out.add_missense(20'000);
  const Calibration calibration = held_out.fit();
  for (const double log_odds : {-1.0, -0.4, 0.3, 0.8}) {
    EXPECT_NEAR(std::log(missense_at(calibration, log_odds).likelihood_ratio /
                         *kind_ratio(dataset::Stratum::missense)),
                2 * log_odds, 0.25);
  }
  for (int tenths = -50; tenths <= 50; ++tenths) {
    const int level = static_cast<int>(missense_at(calibration, tenths / 10.0).evidence);
    if (level == 0) continue;
    EXPECT_GT(level * tenths, 0);
    // A bin is up to 0.13 wide in log odds.
    EXPECT_GE(std::exp(2 * (std::abs(tenths) / 10.0 + 0.07)), evidence_ratios[std::abs(level) - 1]);
  }
  EXPECT_EQ(missense_at(calibration, 0.7).evidence, Evidence::pp3_supporting);
  EXPECT_EQ(missense_at(calibration, 1.3).evidence, Evidence::pp3_moderate);
  EXPECT_EQ(missense_at(calibration, -1.3).evidence, Evidence::bp4_moderate);
  EXPECT_TRUE(std::ranges::is_sorted(table_of(calibration, dataset::Stratum::missense), {},
                                     &Verdict::likelihood_ratio));
}

TEST(Calibration, ItsErrorRatesHoldOnFreshRows) {
  Scores held_out;
  held_out.add_missense(5000);
  const Calibration calibration = held_out.fit();
  std::array<std::array<double, 3>, 2> calls{};
  for (int row = 0; row < 20'000; ++row) {
    const int label = row % 2;
    calls[label][size_t(missense_at(calibration, 2 * label - 1 + held_out.normal()).call)] += 1e-4;
  }
  EXPECT_LE(calls[0][size_t(Call::damaging)], 0.03);
  EXPECT_LE(calls[1][size_t(Call::tolerated)], 0.11);
  EXPECT_GE(calls[1][size_t(Call::damaging)], 0.45);
  EXPECT_GE(calls[0][size_t(Call::tolerated)], 0.5);
  EXPECT_TRUE(missense_at(calibration, 4).high_confidence);
  EXPECT_FALSE(missense_at(calibration, 0.5).high_confidence);
  EXPECT_TRUE(missense_at(calibration, -3).high_confidence);
  EXPECT_FALSE(missense_at(calibration, -0.6).high_confidence);
}

TEST(Calibration, ScoresThatKnowNothingGiveNoCallAndNoEvidence) {
  Scores held_out;
  held_out.add(annotate::term::missense, 1, 3000, 0.5);
  held_out.add(annotate::term::missense, 0, 3000, 0.5);
  const Calibration calibration = held_out.fit();
  for (const Verdict& verdict : table_of(calibration, dataset::Stratum::missense)) {
    ASSERT_EQ(verdict.call, Call::uncertain);
    ASSERT_EQ(verdict.evidence, Evidence::none);
  }
}

TEST(Calibration, AKindThatIsMostlyMissedOrBarelySeenIsNeverTolerated) {
  Scores held_out;
  held_out.add_missense(2000);
  held_out.add(annotate::term::synonymous, 1, 200, -3);
  held_out.add(annotate::term::synonymous, 0, 5000, -5);
  held_out.add(annotate::term::five_prime_utr, 1, 10, 3);
  held_out.add(annotate::term::five_prime_utr, 0, 2000, -5);
  const Calibration calibration = held_out.fit();
  for (const dataset::Stratum stratum :
       {dataset::Stratum::synonymous, dataset::Stratum::utr, dataset::Stratum::promoter}) {
    for (const Verdict& verdict : table_of(calibration, stratum)) {
      ASSERT_NE(verdict.call, Call::tolerated);
      ASSERT_GE(verdict.evidence, Evidence::none);
    }
  }
  EXPECT_EQ(calibration.verdict(0, dataset::Stratum::synonymous, "1").caveat,
            Caveat::poor_sensitivity);
  EXPECT_EQ(calibration.verdict(0, dataset::Stratum::utr, "1").caveat, Caveat::untested_kind);
}

TEST(Calibration, LossOfFunctionIsDamagingWithoutPp3AndOutranksMissense) {
  Scores held_out;
  held_out.add_missense(2000);
  held_out.add(annotate::term::stop_gained, 1, 2000, 5);
  held_out.add(annotate::term::stop_gained, 0, 8, 5);
  const Calibration calibration = held_out.fit();
  const Verdict verdict = calibration.verdict(0.99F, dataset::Stratum::truncating, "X");
  EXPECT_EQ(verdict.call, Call::damaging);
  EXPECT_TRUE(verdict.loss_of_function);
  EXPECT_EQ(verdict.evidence, Evidence::none);
  EXPECT_GT(verdict.likelihood_ratio, missense_at(calibration, 6).likelihood_ratio);
}

TEST(Calibration, RatiosDoNotDependOnWhatElseWasTrainedOnOrOnTheChromosome) {
  Scores held_out;
  held_out.add_missense(3000);
  const float alone = missense_at(held_out.fit(), 2).likelihood_ratio;
  held_out.add(annotate::term::synonymous, 0, 30'000, -5);
  held_out.add(annotate::term::upstream, 1, 20, 3);
  held_out.add(annotate::term::missense, 1, 600, 1, "X");
  held_out.add(annotate::term::missense, 0, 60, -1, "X");
  const Calibration calibration = held_out.fit();
  EXPECT_EQ(missense_at(calibration, 2).likelihood_ratio, alone);
  EXPECT_EQ(missense_at(calibration, 2, "X").likelihood_ratio, alone);
  // A kind that it never saw still ranks by what is known of that kind.
  EXPECT_GT(calibration.verdict(0.5F, dataset::Stratum::truncating, "1").likelihood_ratio, alone);
  EXPECT_LT(calibration.verdict(0.99F, dataset::Stratum::promoter, "1").likelihood_ratio, 1);
}

TEST(Calibration, ItsLimitHoldsOnTheTypicalRowsWhereOthersScoreLower) {
  Scores held_out;
  held_out.add_missense(1000);
  std::vector<float> typical = held_out.scores;
  held_out.add(annotate::term::missense, 0, 9000, -3);
  typical.resize(held_out.scores.size(), NAN);
  const auto false_calls = [&](const Calibration& calibration) {
    return std::count_if(&typical[1000], &typical[2000], [&](float score) {
      return calibration.verdict(score, dataset::Stratum::missense, "1").call == Call::damaging;
    });
  };
  EXPECT_GT(false_calls(held_out.fit()), 50);
  EXPECT_LE(false_calls(fit_calibration(held_out.data, held_out.scores, typical)), 25);
}

TEST(Calibration, XIsCalibratedApartAndYAndMtNeverAre) {
  Scores held_out;
  held_out.add_missense(3000);
  EXPECT_EQ(missense_at(held_out.fit(), -3, "X").caveat, Caveat::untested_chromosome);
  held_out.add_missense(300, "X");
  const Calibration calibration = held_out.fit();
  EXPECT_EQ(missense_at(calibration, -3, "X").call, Call::tolerated);
  for (const char* contig : {"Y", "MT", "GL000192.1"}) {
    EXPECT_EQ(missense_at(calibration, -3, contig).call, Call::uncertain);
    EXPECT_EQ(missense_at(calibration, -3, contig).evidence, Evidence::none);
  }
  held_out.add(annotate::term::missense, 0, 300, 1.5, "X");
  EXPECT_EQ(missense_at(held_out.fit(), 1.5).call, Call::damaging);
  EXPECT_EQ(missense_at(held_out.fit(), 1.5, "X").call, Call::uncertain);
}

TEST(Calibration, SitesSummedHistogramsGiveThePooledTables) {
  Scores pooled;
  pooled.add_missense(500);
  std::vector<int64_t> sum(score_histogram_length);
  for (uint32_t site = 0; site < 3; ++site) {
    std::vector<float> own = pooled.scores;
    for (size_t row = 0; row < own.size(); ++row) own[row] = row % 3 == site ? own[row] : NAN;
    count_scores(pooled.data, own, sum);
  }
  EXPECT_EQ(fit_calibration(sum).tables, pooled.fit().tables);
}

TEST(Calibration, NoiseAloneGivesNoCallAndManyRowsOutweighIt) {
  const auto noised = [](Scores& held_out) {
    std::vector<int64_t> counts = held_out.histogram();
    for (int64_t& count : counts) count += std::llround(10 * held_out.normal());
    return fit_calibration(counts, 10);
  };
  Scores held_out;
  for (int draw = 0; draw < 10; ++draw) {
    for (const Calibration::Table& table : noised(held_out).tables) {
      for (const Verdict& verdict : table) {
        ASSERT_TRUE(verdict.call == Call::uncertain && verdict.evidence == Evidence::none);
      }
    }
  }
  held_out.add_missense(20'000);
  const Calibration calibration = noised(held_out);
  EXPECT_EQ(missense_at(calibration, 2).call, Call::damaging);
  EXPECT_EQ(missense_at(calibration, -2).call, Call::tolerated);
}

}  // namespace
}  // namespace varfed::model
