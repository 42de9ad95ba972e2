#include "federate/learning/study_learning.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "evaluate/metrics.hpp"
#include "federate/simulation.hpp"
#include "learn/learners.hpp"
#include "support/errors.hpp"
#include "support/generated_rows.hpp"
#include "support/neighbours.hpp"

namespace varfed::federate {
namespace {

using namespace testing;

dataset::Dataset rows_of(features::VariantClass variant_class, size_t rows, uint64_t seed) {
  dataset::Dataset data = testing::generated_rows(rows, seed);
  data.variant_class = variant_class;
  return data;
}

dataset::Dataset coding(size_t rows, uint64_t seed) {
  return rows_of(features::VariantClass::coding, rows, seed);
}

LearningPlan plan_for(const std::string& learning, bool noised,
                      const std::vector<features::VariantClass>& classes = {
                          features::VariantClass::coding}) {
  LearningChoice choice = read_choice(learning);
  if (choice.start.empty()) choice.start = "scratch";
  LearningPlan plan{terms_of(choice, noised), {}, 5, std::make_shared<model::Model>()};
  for (const features::VariantClass each : classes)
    plan.classes.push_back({each, coding(0, 0).schema});
  return plan;
}

std::vector<SimulatedSite> coding_sites(std::initializer_list<size_t> sizes) {
  std::vector<SimulatedSite> sites;
  for (const size_t rows : sizes) sites.push_back({"", {coding(rows, 10 + sites.size())}});
  return sites;
}

std::vector<float> scores_of(const model::Submodel& submodel, const dataset::Dataset& data) {
  std::vector<float> scores(data.size());
  submodel.classifier->predict(data.matrix(), scores);
  return scores;
}

/// On new generated rows, where knowing their rule gives 0.89.
double auc_of(const model::Submodel& submodel) {
  const dataset::Dataset test = coding(2000, 99);
  return evaluate::roc_auc(scores_of(submodel, test), test.labels);
}

/// Of new generated rows with this label.
double share_called(const model::Submodel& submodel, uint8_t label, model::Call call) {
  const dataset::Dataset all = coding(10000, 99);
  const std::vector<float> scores = scores_of(
      submodel, dataset::rows_where(all, [&](uint32_t row) { return all.labels[row] == label; }));
  const double called = std::ranges::count(scores, call, [&](float score) {
    return submodel.calibration.verdict(score, dataset::Stratum::other, "1").call;
  });
  return called / scores.size();
}

/// A stand-in for the bundled models, which reads only the first `groups` feature groups.
std::shared_ptr<model::Model> reference_model(size_t rows, size_t groups) {
  std::vector<std::string> names = {"smooth", "counts", "patchy"};
  names.resize(groups);
  const dataset::Dataset data = dataset::take_groups(coding(rows, 77), names);
  const learn::Recipe recipe{"trees", R"({"trees": 60, "depth": 3})"};
  return std::make_shared<model::Model>(
      model::Model{{{"coding", features::VariantClass::coding, data.schema,
                     learn::train_classifier(recipe, data)}}});
}

std::string complete_learning(const std::string& given, bool noised) {
  return write_learning(plan_for(given, noised).terms);
}

const std::string few_trees = R"({"settings": {"trees": 30, "depth": 3}})";

TEST(StudyLearning, WithoutNoiseItsTreesAreThoseOfThePooledRowsHeldOutOnesIncluded) {
  const std::vector<SimulatedSite> sites = coding_sites({700, 200, 30});
  dataset::Dataset pooled = coding(0, 0);
  for (const SimulatedSite& site : sites) dataset::append_rows(pooled, site.data[0]);
  const model::Submodel alone{.classifier = learn::train_classifier(
                                  {"trees", R"({"trees": 30, "depth": 3})"}, pooled, {.seed = 5})};
  const model::Model shared = simulate(plan_for(few_trees, false), sites)[2]->model();
  EXPECT_EQ(scores_of(shared.submodels.at(0), pooled), scores_of(alone, pooled));
}

TEST(StudyLearning, ClassesShareSumsAndOneWithoutRowsIsLeftOutOfTheModel) {
  const std::vector classes = {features::VariantClass::coding, features::VariantClass::indel,
                               features::VariantClass::deletion};
  std::vector<SimulatedSite> sites = coding_sites({600, 600, 600});
  sites[0].data.push_back(rows_of(features::VariantClass::deletion, 1500, 3));
  const auto members = simulate(plan_for(few_trees, false, classes), sites);
  EXPECT_EQ(members[0]->planned_sums(),
            StudyLearning(plan_for(few_trees, false), {}).planned_sums());
  const model::Model model = members[1]->model();
  ASSERT_EQ(model.submodels.size(), 2U);
  EXPECT_EQ(model.submodels[1].variant_class, features::VariantClass::deletion);
  for (const model::Submodel& submodel : model.submodels) EXPECT_GT(auc_of(submodel), 0.84);
  EXPECT_NE(members[1]->compare()[1].advice.find("too few"), std::string::npos);
}

TEST(StudyLearning, ACoordinatorFollowsToTheSameModelAndOtherSumsGiveAnotherHash) {
  const LearningPlan plan =
      plan_for(R"({"learner": "mlp", "settings": {"batch_norm": true}})", false);
  StudyLearning coordinator(plan, {});
  const auto members =
      simulate(plan, coding_sites({300, 300, 300}),
               {.watch = [&](const learn::Sum& sum, size_t, size_t) { coordinator.absorb(sum); }});
  ASSERT_TRUE(coordinator.done());
  EXPECT_EQ(model::save_model(coordinator.model()), model::save_model(members[1]->model()));
  EXPECT_EQ(coordinator.state_hash(), members[2]->state_hash());
  EXPECT_TRUE(coordinator.compare()[0].all_sites);
  EXPECT_FALSE(coordinator.compare()[0].recommended);
  EXPECT_NE(coordinator.state_hash(),
            simulate(plan, coding_sites({300, 300, 301}))[0]->state_hash());
}

TEST(StudyLearning, ItsHashIsOfTheModelAsItIsNowHoweverOftenItWasAskedFor) {
  const LearningPlan plan = plan_for(R"({"settings": {"trees": 3, "depth": 3}})", false);
  StudyLearning always_asked(plan, {});
  std::vector<std::vector<int64_t>> sums;
  const auto watch = [&](const learn::Sum& sum, size_t, size_t) {
    sums.emplace_back(sum.values.begin(), sum.values.end());
    always_asked.absorb({sums.back()});
    StudyLearning asked_once(plan, {});
    for (const std::vector<int64_t>& values : sums) asked_once.absorb({values});
    EXPECT_EQ(always_asked.state_hash(), asked_once.state_hash()) << sums.size();
  };
  simulate(plan, coding_sites({300, 300, 300}), {.watch = watch});
}

TEST(StudyLearning, TheLastSumMeasuresAndCalibratesOnHeldOutRows) {
  for (const bool noised : {false, true}) {
    std::vector<SimulatedSite> sites = coding_sites({3000, 3000, 3000});
    // Without noise, one site's rows are enough to calibrate X.
    for (dataset::RowInfo& row : sites[0].data[0].info) {
      row.contig = noised ? "1" : "X";
      row.gene = text("G{}", row.identity % 500);
    }
    const auto members =
        simulate(plan_for(R"({"learner": "mlp", "held_out": 0.4})", noised), sites);
    const model::Submodel submodel = members[0]->model().submodels.at(0);
    EXPECT_GT(auc_of(submodel), 0.86);
    const std::optional<double> all_sites = members[0]->compare(false)[0].all_sites;
    ASSERT_EQ(all_sites.has_value(), !noised) << "noise would make that figure meaningless";
    if (all_sites) EXPECT_NEAR(*all_sites, auc_of(submodel), 0.02);
    EXPECT_GT(share_called(submodel, 1, model::Call::damaging), 0.2);
    EXPECT_LT(share_called(submodel, 0, model::Call::damaging), 0.06);
    EXPECT_GT(share_called(submodel, 0, model::Call::tolerated), 0.4);
    EXPECT_LT(share_called(submodel, 1, model::Call::tolerated), 0.13);
    EXPECT_EQ(submodel.calibration.verdict(1, dataset::Stratum::utr, "1").call,
              model::Call::uncertain);
    EXPECT_EQ(submodel.calibration.verdict(1, dataset::Stratum::other, "X").call,
              noised ? model::Call::uncertain : model::Call::damaging);
    EXPECT_GT(members[0]->curve().back().auc, 0.85);
  }
}

TEST(StudyLearning, OnItsDefaultsFromScratchItMakesCallsUnderNoise) {
  const auto members = simulate(plan_for("{}", true), coding_sites({2000, 2000, 2000}));
  const model::Submodel submodel = members[0]->model().submodels.at(0);
  EXPECT_TRUE(members[0]->usable());
  EXPECT_GT(share_called(submodel, 1, model::Call::damaging), 0.2);
  EXPECT_LT(share_called(submodel, 0, model::Call::damaging), 0.05);
  EXPECT_GT(share_called(submodel, 0, model::Call::tolerated), 0.3);
}

TEST(StudyLearning, UnderNoiseAColumnsUnitsDoNotMatter) {
  const auto auc_in = [](float origin, float scale) {
    const auto converted = [&](size_t rows, uint64_t seed) {
      dataset::Dataset data = dataset::take_groups(coding(rows, seed), {{"smooth"}});
      for (features::Column& column : data.schema.groups[0].columns) column = {column.name};
      for (float& value : data.values) value = origin + scale * value;
      return data;
    };
    LearningPlan plan = plan_for(R"({"settings": {"rounds": 40}, "learner": "logistic"})", true);
    plan.classes[0].schema = converted(0, 0).schema;
    const auto members = simulate(
        plan, {{"", {converted(700, 1)}}, {"", {converted(700, 2)}}, {"", {converted(700, 3)}}});
    const dataset::Dataset test = converted(2000, 99);
    return evaluate::roc_auc(scores_of(members[0]->model().submodels.at(0), test), test.labels);
  };
  const double plain = auc_in(0, 1);
  EXPECT_GT(plain, 0.8);
  for (const auto& [origin, scale] :
       {std::pair{20.0F, 1.0F}, {1000, 1}, {1000, 300}, {0.001F, 0.0003F}, {-5e6F, 1e4F}}) {
    EXPECT_NEAR(auc_in(origin, scale), plain, 0.015) << origin << " " << scale;
  }
}

TEST(StudyLearning, AVariantThatFivePatientsShareIsNeverOnBothSidesOfTheSplit) {
  std::vector<SimulatedSite> sites = coding_sites({0, 0, 0});
  dataset::Dataset variants = coding(300, 1);
  for (size_t row = 0; row < variants.size(); ++row) variants.labels[row] = mix(row) % 2;
  for (uint64_t patient = 1; patient <= 5; ++patient) {
    for (dataset::RowInfo& row : variants.info) row.patient = mix(patient, row.identity);
    dataset::append_rows(sites[0].data[0], variants);
  }
  const SiteComparison site =
      simulate(
          plan_for(R"({"settings": {"trees": 30, "learning_rate": 0.5}, "held_out": 0.5})", false),
          sites)[0]
          ->compare()[0];
  EXPECT_NEAR(site.own.value(), 0.5, 0.15);
}

TEST(StudyLearning, WholeGenesAreHeldOutUnlessAFewHaveAllTheRows) {
  for (const size_t genes : {1, 100}) {
    std::vector<SimulatedSite> sites = coding_sites({1000, 100});
    for (size_t row = 0; row < 1000; ++row)
      sites[0].data[0].info[row].gene = text("G{}", row % genes);
    for (dataset::RowInfo& row : sites[1].data[0].info) row.gene = "G0";
    const auto members = simulate(plan_for(R"({"settings": {"trees": 1}})", false), sites);
    EXPECT_NEAR(members[0]->compare(false)[0].rows, 200, 100);
    EXPECT_EQ(members[1]->compare(false)[0].rows % 100 == 0, genes > 1);
  }
}

TEST(StudyLearning, OneThatCouldMakeNoCallsIsStoppedUnlessScoresAreEnough) {
  const auto check = [](const std::string& learning, double epsilon) {
    LearningPlan plan = plan_for(learning, true);
    plan.budget.epsilon = epsilon;
    StudyLearning(plan, {}).check_makes_calls();
  };
  check("{}", 3);
  check(R"({"held_out": 0, "scores_only": true})", 3);
  EXPECT_TRUE(fails_with([&] { check(R"({"held_out": 0})", 3); }, "holds out no rows"));
  EXPECT_TRUE(fails_with([&] { check(R"({"rows": 900})", 3); }, "said to have 900"));
  EXPECT_TRUE(fails_with([&] { check("{}", 0.1); }, "every variant uncertain"));
}

TEST(StudyLearning, ItsModelIsRecommendedOnlyWhereItWins) {
  LearningPlan plan = plan_for(R"({"learner": "mlp", "held_out": 0.5})", false);
  plan.start = reference_model(3000, 1);
  std::vector<SimulatedSite> sites = coding_sites({4000, 150, 12, 600});
  for (uint8_t& label : sites[3].data[0].labels) label = 1 - label;
  const auto members = simulate(plan, sites);
  const SiteComparison small = members[1]->compare()[0];
  EXPECT_TRUE(small.recommended) << comparison_text({small});
  EXPECT_GT(small.shared, small.bundled);
  EXPECT_NE(members[2]->compare()[0].advice.find("No recommendation"), std::string::npos);
  const SiteComparison contrary = members[3]->compare()[0];
  EXPECT_FALSE(contrary.recommended);
  EXPECT_NE(contrary.advice.find("your rows alone"), std::string::npos);

  plan.terms = plan_for(R"({"settings": {"trees": 1, "depth": 1}})", false).terms;
  plan.start = reference_model(5000, 3);
  const SiteComparison weak = simulate(plan, coding_sites({600, 600, 600}))[0]->compare()[0];
  EXPECT_FALSE(weak.recommended);
  EXPECT_GT(weak.bundled, weak.shared);
}

TEST(StudyLearning, StartsFromABundledModelOnThatModelsFeatures) {
  LearningPlan plan =
      plan_for(R"({"start": "bundled", "settings": {"trees": 1, "depth": 1}})", false);
  EXPECT_TRUE(fails_with([&] { StudyLearning(plan, {}); }, "no part for coding"));
  plan.start = reference_model(5000, 3);
  const model::Submodel submodel =
      simulate(plan, coding_sites({30, 30, 30}))[0]->model().submodels.at(0);
  EXPECT_EQ(submodel.schema, plan.start->submodels[0].schema);
  const dataset::Dataset test =
      dataset::take_groups(coding(2000, 99), {{"smooth", "counts", "patchy"}});
  EXPECT_GT(evaluate::roc_auc(scores_of(submodel, test), test.labels), 0.86);
}

TEST(StudyLearning, AClientRateSamplesTheRoundsAndNoOtherSum) {
  std::vector<uint32_t> sizes;
  const auto members = simulate(
      plan_for(R"({"preset": "paper", "settings": {"rounds": 3, "learning_rate": 0.01}})", false),
      coding_sites({200, 200, 200, 200, 200, 200, 200, 200}),
      {.watch = [&](const learn::Sum& sum, size_t, size_t) { sizes.push_back(sum.sites); }});
  EXPECT_EQ(sizes, (std::vector<uint32_t>{8, 8, 4, 4, 4, 8}));
  EXPECT_GT(auc_of(members[0]->model().submodels.at(0)), 0.84);
}

TEST(StudyLearning, CompletedSettingsStateEveryDefaultAndReadBackTheSame) {
  const std::string paper = complete_learning(R"({"preset": "paper"})", false);
  for (const char* part : {R"("rounds":200)", R"("local_epochs":10)", R"("client_rate":0.5)"}) {
    EXPECT_NE(paper.find(part), std::string::npos) << paper;
  }
  EXPECT_EQ(write_learning(read_learning(paper, false)), paper);
  const std::string usual = complete_learning("{}", true);
  EXPECT_NE(usual.find(R"("learner":"logistic")"), std::string::npos);
  EXPECT_EQ(write_learning(read_learning(usual, true)), usual);
}

TEST(StudyLearning, AWrongPlanOrDatasetIsRefusedWithItsCause) {
  const std::string deep =
      R"({"settings": {"a": )" + std::string(30000, '[') + std::string(30000, ']') + "}}";
  for (const auto& [learning, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[", "JSON object"},
           {deep, "plain values"},
           {R"({"lerner": "mlp"})", "lerner"},
           {R"({"learner": 3})", "must be a name"},
           {R"({"learner": "adaboost"})", "under noise"},
           {R"({"learner": "trees", "client_rate": 0.5})", "client_rate"},
           {R"({"preset": "paper"})", "without noise"},
           {R"({"refit": true})", "refit"},
           {R"({"held_out": 0.9})", "from 0 to 0.5"}}) {
    EXPECT_TRUE(fails_with([&] { plan_for(learning, true); }, cause));
  }
  dataset::Dataset other = coding(5, 1);
  other.schema.groups[0].version = 2;
  const LearningPlan plan = plan_for("{}", false);
  EXPECT_TRUE(fails_with([&] { StudyLearning(plan, {other}); }, "not the study's"));
  other.variant_class = features::VariantClass::indel;
  EXPECT_TRUE(fails_with([&] { StudyLearning(plan, {other}); }, "does not train on indel"));
}

class EachNoisedLearner : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(
    StudyPrivacy, EachNoisedLearner,
    ::testing::Values(R"("settings": {"trees": 6, "depth": 3})",
                      R"("learner": "logistic", "settings": {"rounds": 4, "clip": 0.01})",
                      R"("learner": "mlp", "settings": {"rounds": 4, "hidden": 4, "clip": 0.01})"));

std::string holding_out(double share, const char* learner) {
  return text(R"({{"held_out": {}, {}}})", share, learner);
}

TEST_P(EachNoisedLearner, APatientWithManyRowsInSeveralClassesStaysWithinEverySumsSensitivity) {
  const LearningPlan plan =
      plan_for(holding_out(0.3, GetParam()), true,
               {features::VariantClass::coding, features::VariantClass::indel});
  const std::vector<dataset::Dataset> others = {coding(60, 1),
                                                rows_of(features::VariantClass::indel, 60, 2)};
  for (uint64_t patient = 1; patient <= 10; ++patient) {
    std::vector<dataset::Dataset> with = others;
    for (dataset::Dataset& data : with) {
      dataset::Dataset theirs = rows_of(data.variant_class, patient * patient, 100 + patient);
      for (dataset::RowInfo& row : theirs.info) row.patient = patient;
      dataset::append_rows(data, theirs);
    }
    StudyLearning one(plan, others);
    StudyLearning other(plan, with);
    const auto [distances, shares] = run_neighbours(one, other);
    EXPECT_EQ(std::ranges::max(distances), 1)
        << "the patient's one count in the last sum is the most that they add";
    EXPECT_NEAR(shares, 1, 1e-9);
  }
}

/// The strongest attack there is: it knows every other row, sees every sum, and adds up the log
/// likelihood ratio of the planted record being there. Positive means that it says so.
double evidence_of_planted(LearningPlan plan, bool planted, uint64_t seed, double epsilon) {
  plan.seed = seed;
  plan.budget.epsilon = epsilon;
  const dataset::Dataset known = coding(20, 1);
  dataset::Dataset with = known;
  dataset::Dataset record = coding(1, 2);
  std::ranges::fill(record.values, 1000);
  dataset::append_rows(with, record);

  StudyLearning if_absent(plan, {known});
  StudyLearning if_present(plan, {with});
  double evidence = 0;
  const auto watch = [&](const learn::Sum& sum, size_t, size_t) {
    const std::vector<int64_t> absent = vector_of(if_absent);
    const std::vector<int64_t> present = vector_of(if_present);
    for (size_t at = 0; at < absent.size(); ++at) {
      evidence +=
          (std::pow(sum.values[at] - absent[at], 2) - std::pow(sum.values[at] - present[at], 2)) /
          (2 * std::pow(std::max(sum.noise_deviation, 1.0), 2));
    }
    if_absent.absorb(sum);
    if_present.absorb(sum);
  };
  simulate(plan, {{"", {planted ? with : known}}, {}, {}}, {.watch = watch});
  return evidence;
}

/// How much more often the attack says "there" when the record is there than when it is not.
double advantage(const LearningPlan& plan, size_t trials, double epsilon) {
  double difference = 0;
  for (uint64_t trial = 0; trial < trials; ++trial) {
    difference += evidence_of_planted(plan, true, 2 * trial, epsilon) > 0 ? 1 : 0;
    difference -= evidence_of_planted(plan, false, 2 * trial + 1, epsilon) > 0 ? 1 : 0;
  }
  return difference / trials;
}

TEST_P(EachNoisedLearner, APlantedRecordIsFoundNoMoreOftenThanEpsilonAllows) {
  // ε = 3 alone allows an advantage of tanh(ε/2) = 0.91. Gaussian noise of ρ-zCDP allows only
  // erf(√ρ / 2), about 0.24, so that is the test; the margin is three standard errors.
  constexpr size_t trials = 200;
  const double allowed = std::erf(std::sqrt(privacy::rho_for({})) / 2);
  const LearningPlan plan = plan_for(holding_out(0, GetParam()), true);
  EXPECT_LT(advantage(plan, trials, 3), allowed + 3 * std::sqrt(0.5 / trials));
  EXPECT_GT(advantage(plan, 30, 100), 0.7) << "the attack is too weak to prove anything";
}

TEST(StudyPrivacy, FindingRangesStaysWithinItsSensitivityAndTheBudget) {
  dataset::Dataset theirs = coding(5, 1);
  for (dataset::RowInfo& row : theirs.info) row.patient = 7;
  for (features::Column& column : theirs.schema.groups[1].columns) column = {column.name};
  LearningPlan plan = plan_for(R"({"learner": "logistic", "settings": {"rounds": 1}})", true);
  plan.classes[0].schema = theirs.schema;
  StudyLearning site(plan, {theirs});
  double shares = 0;
  while (!site.done()) {
    const std::vector<int64_t> vector = vector_of(site);
    EXPECT_LE(std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0)),
              site.next_sum().sensitivity);
    shares += site.next_sum().budget_share;
    site.absorb({vector});
  }
  EXPECT_EQ(site.sums_absorbed(), 8);
  EXPECT_NEAR(shares, 1, 1e-9);
}

TEST(StudyPrivacy, WithoutNoiseAPlantedRecordIsAlwaysFound) {
  EXPECT_EQ(advantage(plan_for(R"({"settings": {"trees": 2}})", false), 5, 3), 1);
  EXPECT_EQ(advantage(plan_for(R"({"learner": "mlp", "settings": {"rounds": 2}})", false), 5, 3),
            1);
}

TEST(Simulation, EachSumHasTheNoiseThatTheAccountantSizesForItsSites) {
  const LearningPlan plan = plan_for(R"({"learner": "mlp", "settings": {"rounds": 20}})", true);
  StudyLearning follower(plan, {});
  const privacy::NoisePlan noise = privacy::plan_noise({}, follower.planned_sums(), 8, 1);
  double squares = 0;
  size_t count = 0;
  const auto watch = [&](const learn::Sum& sum, size_t, size_t) {
    const learn::SumShape shape = follower.next_sum();
    const double expected =
        std::sqrt(8) * privacy::site_deviation(noise, shape.sensitivity, shape.budget_share);
    for (const int64_t value : sum.values) squares += std::pow(value / expected, 2);
    count += sum.values.size();
    follower.absorb(sum);
  };
  simulate(plan, std::vector<SimulatedSite>(8), {.watch = watch});
  EXPECT_NEAR(squares / count, 1, 4 * std::sqrt(2.0 / count));
  EXPECT_TRUE(fails_with([&] { simulate(plan, coding_sites({9, 9})); }, "at least 3 sites"));
}

}  // namespace
}  // namespace varfed::federate
