// A study on its default terms, with generated rows whose genes have known offsets.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "annotate/consequence.hpp"
#include "base/exact_math.hpp"
#include "base/random.hpp"
#include "evaluate/correction.hpp"
#include "federate/membership.hpp"
#include "federate/simulation.hpp"
#include "model/calibration.hpp"
#include "support/errors.hpp"
#include "support/neighbours.hpp"
#include "support/study_world.hpp"

namespace varfed::federate {
namespace {

using namespace testing;

constexpr size_t genes_with_rows = 12;

std::string gene_name(size_t gene) { return text("G{:04}", gene); }
double true_offset(size_t gene) { return 1.5 * (static_cast<double>(gene % 3) - 1); }

/// Its one column is its log odds.
class LogOdds : public learn::Classifier {
 public:
  std::string_view kind() const override { return "log odds"; }
  void predict(dataset::MatrixView rows, std::span<float> scores) const override {
    for (size_t row = 0; row < rows.rows; ++row) scores[row] = exact::sigmoid(rows.values[row]);
  }
  void save(ByteWriter& /*out*/) const override {}
};

/// `level` stands for a site that mostly reports one label.
dataset::Dataset missense(size_t rows, uint64_t seed, double level = 0) {
  dataset::Dataset data{features::VariantClass::coding,
                        {{{.name = "x", .columns = {{"x", -5, 5}}}}}};
  Random random(seed);
  for (size_t row = 0; row < rows; ++row) {
    const size_t gene = random.below(genes_with_rows);
    data.values.push_back(static_cast<float>(10 * random.uniform() - 5));
    data.labels.push_back(
        random.uniform() < exact::sigmoid(data.values.back() + level + true_offset(gene)) ? 1 : 0);
    data.info.push_back({.identity = random.next(), .consequences = annotate::term::missense});
    data.info.back().gene = gene_name(gene);
  }
  return data;
}

LearningPlan default_plan(bool noised = true) {
  const dataset::Dataset rows = missense(3000, 1);
  model::Submodel coding{"coding", rows.variant_class, rows.schema, std::make_shared<LogOdds>()};
  coding.calibration = model::fit_calibration(rows, evaluate::score_rows(coding, rows));
  model::Submodel indel = coding;
  indel.name = "indel";
  indel.variant_class = features::VariantClass::indel;
  LearningPlan plan{
      terms_of({}, noised),
      {{rows.variant_class, rows.schema}},
      5,
      std::make_shared<model::Model>(model::Model{{coding, indel}, "Generated.", "abc123"})};
  for (size_t gene = 0; gene < 500; ++gene) plan.terms.genes.push_back(gene_name(gene));
  plan.terms.start_hash = "abc123";
  return plan;
}

std::vector<SimulatedSite> sites_with(size_t count, size_t rows, double level = 0) {
  std::vector<SimulatedSite> sites;
  for (size_t site = 0; site < count; ++site)
    sites.push_back({"", {missense(rows, 10 + site, level)}});
  return sites;
}

model::Correction correction_in(const StudyLearning& member) {
  return member.model().submodels.at(0).corrections.at(0);
}

TEST(StudyCorrection, FindsEachGenesOffsetWhateverTheSitesBalanceAndLeavesOtherGenesAlone) {
  for (const bool noised : {false, true}) {
    const auto members = simulate(default_plan(noised), sites_with(4, 1000, 1.5));
    EXPECT_LE(members[0]->planned_sums(), 15);
    const model::Correction learnt = correction_in(*members[0]);
    for (size_t gene = 0; gene < genes_with_rows; ++gene) {
      EXPECT_NEAR(learnt.shift(dataset::Stratum::missense, gene_name(gene)), true_offset(gene),
                  0.8);
    }
    EXPECT_LT(learnt.offsets.back().gene, gene_name(genes_with_rows));
    EXPECT_TRUE(members[3]->compare()[0].recommended);
  }
}

TEST(StudyCorrection, KeepsEveryClassAndCalibrationAndRecordsItsOrigin) {
  LearningPlan plan = default_plan();
  plan.name = "Nordic";
  plan.fingerprint = "f00d";
  StudyLearning coordinator(plan, {});
  const auto watch = [&](const learn::Sum& sum, size_t, size_t) {
    EXPECT_TRUE(coordinator.usable());
    coordinator.absorb(sum);
  };
  const model::Model model = simulate(plan, sites_with(3, 500), {.watch = watch})[1]->model();
  EXPECT_EQ(model::save_model(coordinator.model()), model::save_model(model));
  ASSERT_EQ(model.submodels.size(), 2);
  EXPECT_EQ(model.submodels[0].name, "coding+study");
  EXPECT_EQ(model.submodels[0].calibration, plan.start->submodels[0].calibration);
  EXPECT_TRUE(model.submodels[1].corrections.empty());
  for (const char* part : {"Nordic", "f00d", "ε = 3", "abc123"}) {
    EXPECT_NE(model.description.find(part), std::string::npos) << model.description;
  }
}

TEST(StudyCorrection, WithoutNoiseItEqualsALabsCorrectionOfThePooledRows) {
  const LearningPlan plan = default_plan(false);
  const std::vector<SimulatedSite> sites = sites_with(3, 200);
  std::vector<dataset::Dataset> pooled;
  for (const SimulatedSite& site : sites) pooled.push_back(site.data[0]);
  EXPECT_EQ(correction_in(*simulate(plan, sites)[0]).offsets,
            evaluate::fit_gene_offsets("", evaluate::scored_missense(*plan.start, pooled)).offsets);
}

TEST(StudyCorrection, SitesTooSmallForTheNoiseChangeNothingAndAreToldSoBeforehand) {
  const auto members = simulate(default_plan(), sites_with(3, 12));
  EXPECT_TRUE(correction_in(*members[0]).offsets.empty());
  EXPECT_LT(members[0]->sums_absorbed(), 8) << "the rest of the budget is not spent";
  EXPECT_EQ(members[0]->findings().back().level, Finding::Level::warning);
}

TEST(StudyCorrection, ReversedLabelsAreCaughtBeforeConsentAndNotBelievedAfter) {
  std::vector<SimulatedSite> sites = sites_with(3, 800);
  for (uint8_t& label : sites[0].data[0].labels) label = 1 - label;
  const auto members = simulate(default_plan(), sites);
  EXPECT_EQ(members[0]->findings().front().level, Finding::Level::stop);
  EXPECT_EQ(members[1]->findings().front().level, Finding::Level::note);
  EXPECT_TRUE(correction_in(*members[1]).offsets.empty());
  EXPECT_NE(members[1]->compare()[0].advice.find("wrong way round"), std::string::npos);
}

TEST(StudyCorrection, ASumThatNoHonestSitesCouldMakeEndsItWithTheStartingScores) {
  for (const auto& [round, rows] :
       {std::pair{0U, 1e7}, {0, -2000}, {2, 5000}, {9, 600}, {14, -600}}) {
    const auto forge = [&](std::span<int64_t> vector, const learn::SumShape& shape, size_t made) {
      if (made == round) vector[1] += std::llround(rows * shape.sensitivity);
    };
    const auto members = simulate(default_plan(), sites_with(3, 800), {.forge = forge});
    EXPECT_EQ(members[1]->sums_absorbed(), round + 1);
    EXPECT_TRUE(correction_in(*members[1]).offsets.empty());
    EXPECT_NE(members[1]->compare()[0].advice.find("No honest sites"), std::string::npos);
  }
}

TEST(StudyCorrection, ALargeSiteThatMissesTheFirstSumsIsNoForger) {
  StudyLearning small(default_plan(), {missense(400, 1)});
  StudyLearning large(default_plan(), {missense(20'000, 2)});
  while (!small.done()) {
    const bool both = small.sums_absorbed() > learn::GeneOffsets::noised_counting_sums;
    const std::vector<int64_t> values = vector_of(both ? large : small);
    for (StudyLearning* site : {&small, &large}) site->absorb({values, 3, both ? 1U : 2U});
  }
  EXPECT_EQ(small.sums_absorbed(), 15);
}

TEST(StudyCorrection, APatientWithManyRowsStaysWithinEverySumsSensitivity) {
  for (const size_t rows : {1, 2, 7, 60}) {
    dataset::Dataset with = missense(600, 1);
    dataset::Dataset theirs = missense(rows, 100 + rows);
    for (size_t row = 0; row < rows; ++row) {
      theirs.info[row].patient = 7;
      theirs.labels[row] = theirs.values[row] < 0 ? 1 : 0;
    }
    dataset::append_rows(with, theirs);
    StudyLearning one(default_plan(), {missense(600, 1)});
    StudyLearning other(default_plan(), {with});
    const auto [distances, shares] = run_neighbours(one, other);
    EXPECT_LE(std::ranges::max(distances), 1);
    EXPECT_GT(std::ranges::min(distances), 0.3);
    EXPECT_NEAR(shares, 1, 1e-9);
  }
}

TEST(StudyCorrection, ItsTermsNameTheStartingModelAndReadBackTheSame) {
  LearningPlan plan = default_plan();
  const std::string written = write_learning(plan.terms);
  EXPECT_EQ(write_learning(read_learning(written, true)), written);
  EXPECT_EQ(read_learning(written, true).genes, plan.terms.genes);
  plan.terms.start_hash = "other";
  EXPECT_TRUE(
      fails_with([&] { StudyLearning(plan, {missense(5, 1)}); }, "the one given is abc123"));
  plan.start = nullptr;
  plan.terms.start = Start::file;
  EXPECT_TRUE(fails_with([&] { starting_model(plan); }, "get its file"));
  for (const char* wrong : {R"({"learner": "correction", "version": 2})",
                            R"({"learner": "correction", "version": 2, "genes": "B A"})"}) {
    EXPECT_TRUE(fails_with([&] { read_learning(wrong, true); }, "genes"));
  }
}

/// Three members of a real study on the default terms, with their disks and an aggregator.
class DefaultStudy : public ::testing::Test {
 protected:
  struct Site {
    dataset::Labelled rows;
    Ledger ledger;
    Bytes record = {};
    std::optional<Membership> member = {};
    Aggregator::LinkId link = 0;
  };

  DefaultStudy() {
    StudyTerms terms = testing::terms_for(sites.size());
    terms.budget = privacy::Budget{};
    set_learning(terms, plan, {});
    study = read_study(create_study(terms, testing::identity_of(0), {}, plan.start), "study.json");
    aggregator.emplace(study, Waits{}, io::MemoryRangeSource("the log", {}), privacy::Secret{});
    for (size_t id = 0; id < sites.size(); ++id)
      sites[id].rows.datasets = {missense(1500, 10 + id)};
  }

  void start(size_t id) {
    Site& site = sites[id];
    site.member.emplace(Joining{.study = study,
                                .identity = testing::identity_of(id),
                                .ledger = site.ledger,
                                .record = site.record,
                                .protect_rows = true,
                                .read_rows = [&site] { return site.rows; },
                                .start = plan.start,
                                .now = now,
                                .entropy = testing::entropy_from(++draws)});
    site.record = site.member->agree(site.ledger);
    if (site.link != 0) aggregator->disconnect(site.link, now);
    site.link = draws;
    hear(site, aggregator->connect(site.link));
  }

  void hear(Site& site, const Bytes& message) {
    const SiteStep step = site.member->site().receive(message, now);
    if (!step.store.empty()) site.record = step.store;
    for (const Bytes& sent : step.send) aggregator->receive(site.link, sent, now);
  }

  void exchange() {
    for (Site& site : sites) {
      std::ranges::copy(aggregator->take_unstored(), std::back_inserter(log));
      auto answer = aggregator->answer(site.link, false, now);
      if (!answer) continue;
      std::ranges::copy(ByteView(log).subspan(answer->log_offset, answer->log_size),
                        std::back_inserter(answer->message));
      hear(site, answer->message);
    }
  }

  LearningPlan plan = default_plan();
  Study study;
  std::array<Site, 3> sites;
  std::optional<Aggregator> aggregator;
  Bytes log;
  Time now = testing::study_start;
  uint64_t draws = 0;
};

TEST_F(DefaultStudy, TenReloadsAtOneOfThreeSitesStillLeaveAModelThatGains) {
  for (size_t id = 0; id < sites.size(); ++id) start(id);
  for (int reload = 0; reload < 10; ++reload) {
    const uint32_t attempt = aggregator->rounds().attempt();
    while (aggregator->rounds().stage() != privacy::Stage::survivors) exchange();
    start(2);
    while (aggregator->rounds().attempt() == attempt) exchange();
  }
  EXPECT_EQ(sites[0].member->site().status().spares, 0);
  for (int trips = 0; trips < 100; ++trips) exchange();
  for (Site& site : sites) {
    EXPECT_TRUE(site.member->site().status().ran_out);
    ASSERT_TRUE(site.member->has_result());
    const SiteComparison comparison = site.member->learning().compare().at(0);
    EXPECT_GT(*comparison.shared, *comparison.bundled + 0.005) << comparison.advice;
  }
}

TEST_F(DefaultStudy, ReversedLabelsStopASiteBeforeConsentAndNeverAfter) {
  start(0);
  for (const size_t id : {0, 1}) {
    for (uint8_t& label : sites[id].rows.datasets[0].labels) label ^= 1;
  }
  EXPECT_TRUE(fails_with([&] { start(1); }, "labels"));
  EXPECT_TRUE(sites[1].ledger.reservations.empty());
  start(0);
}

}  // namespace
}  // namespace varfed::federate
