#include "federate/contributor.hpp"
#include "support/errors.hpp"
#include "world_checks.hpp"

namespace varfed::federate {
namespace {

using namespace testing;

double mean_square(const std::vector<int64_t>& values) {
  double total = 0;
  for (const int64_t value : values) total += std::pow(static_cast<double>(value), 2);
  return total / static_cast<double>(values.size());
}

TEST(StudyNoise, IsOnByDefaultAtEpsilonThree) {
  EXPECT_EQ(StudyTerms().budget, (privacy::Budget{3, 1e-6}));
}

TEST(StudyNoise, EachSiteAddsTheShareThatTheSmallestCohortNeeds) {
  StudyTerms terms = terms_for(8);
  terms.budget = privacy::Budget{};
  terms.sampling = {.cohort = 4, .first_round = 1, .end_round = 2};
  World world(signed_study(terms), {.rounds = 2, .length = 4000});
  world.start_all();
  world.settle();
  ASSERT_TRUE(all_finished(world));
  // Two planned sums and three spares, at sensitivity 1000; t − c is 2 in a cohort of four.
  const double one_site = 1000.0 * 1000 / (2 * privacy::rho_for(privacy::Budget{}) / 5) / 2;
  const auto noise = residuals(world, 0);
  EXPECT_NEAR(mean_square(noise[0]) / (8 * one_site), 1, 0.08);
  EXPECT_NEAR(mean_square(noise[1]) / (4 * one_site), 1, 0.08);
  EXPECT_NEAR(world.members[0].learning->deviations[0], std::sqrt(8 * one_site), 3);
}

TEST(StudyNoise, EveryVectorSentIsChargedAndASiteWithNoSparesOnlyFollows) {
  World world(noised_study(4), {.rounds = 2});
  int vectors = 0;
  world.on_sent = [&](size_t id, const Bytes& sent) {
    for (const wire::Part& part : answers_in(sent))
      vectors += id == 0 && part.stage == privacy::Stage::vector;
  };
  world.start_all();
  // Four times, site 0 alone sends its vector, and then both it and the aggregator crash.
  for (int crash = 0; crash < 4; ++crash) {
    world.run_until(0, privacy::Stage::vector);
    world.collect(0);
    world.to_site(0, world.members[0].down.front());
    world.start_aggregator();
    world.start_all();
  }
  world.settle();
  ASSERT_TRUE(all_finished(world));
  EXPECT_EQ(vectors, 5);
  EXPECT_EQ(survivors_of(world, 1), (std::vector<privacy::MemberId>{1, 2, 3}));
  EXPECT_NEAR(world.status(0).epsilon_spent, 3, 1e-6);
  EXPECT_LE(world.status(0).epsilon_spent, 3);
  EXPECT_LT(world.status(1).epsilon_spent, 2);
}

TEST(StudyNoise, AStudyThatHasTooFewSitesWithBudgetStops) {
  World world(noised_study(3), {.rounds = 2});
  world.members[0].disk =
      write_site_record({.head = {.hash = world.study.hash}, .shares_spent = 2}, world.study, 0);
  world.start_all();
  world.settle();
  EXPECT_TRUE(stopped_with(world, 1, "after 1 rounds: too few sites have privacy budget left"));
  EXPECT_TRUE(world.status(1).ran_out);
}

TEST(StudyNoise, ASiteThatLostItsRecordIsChargedWhatTheLogShows) {
  World world(noised_study(3));
  world.start_all();
  world.settle();
  const double spent = world.status(0).epsilon_spent;
  world.members[0].disk.clear();
  world.members[0].log.clear();
  world.start(0);
  world.settle();
  EXPECT_GT(spent, 1);
  EXPECT_DOUBLE_EQ(world.status(0).epsilon_spent, spent);
}

TEST(StudyNoise, ARecordThatWasChangedOrIsAnothersIsRefused) {
  World world(noised_study(3));
  world.start_all();
  world.settle();
  world.members[1].disk = world.members[0].disk;
  EXPECT_TRUE(fails_with([&] { world.start(1); }, "another member's"));
  world.members[0].disk[59] ^= 0x10;
  EXPECT_TRUE(fails_with([&] { world.start(0); }, "changed"));
}

Study with_epsilon(double epsilon, uint64_t seed, double delta = 1e-6) {
  StudyTerms terms = terms_for(4);
  terms.budget = {epsilon, delta};
  return signed_study(terms, seed);
}

const PublicIdentity owner = identity_of(1).public_half();

Ledger stored(const Ledger& ledger) {
  return read_ledger(write_ledger(ledger), "ledger.json", owner);
}

TEST(Ledger, ReservesEachStudyAndStopsAtTheSitesLimit) {
  Ledger ledger{owner.key, {.total_epsilon = 5}};
  const Study first = with_epsilon(3, 1);
  ledger.reserve(first, study_start);
  EXPECT_NEAR(ledger.epsilon(), 3, 1e-9);
  ledger.reserve(with_epsilon(3, 2), study_start);
  ledger = stored(ledger);
  EXPECT_NEAR(ledger.epsilon(), privacy::epsilon_for(2 * privacy::rho_for({3, 1e-6}), 1e-6), 1e-9);
  EXPECT_TRUE(fails_with([&] { ledger.reserve(with_epsilon(3, 3), study_start); }, "limit of 5"));
  EXPECT_EQ(ledger.reservations.size(), 2);
  EXPECT_TRUE(ledger.holds(first));
}

TEST(Ledger, AnotherKeysIsRefused) {
  EXPECT_TRUE(fails_with([] { stored({identity_of(2).public_half().key}); }, "not that of Site 1"));
}

TEST(Ledger, OnlyARecordOfTheReservationReleasesWhatItDidNotSpend) {
  const Study study = with_epsilon(3, 1);
  Ledger ledger{owner.key};
  ledger.reserve(study, study_start);
  EXPECT_TRUE(fails_with([&] { ledger.close(study, {}); }, "is not here"));
  ledger.close(study, {.rho_spent = privacy::rho_for({1, 1e-6}), .agreed = study_start});
  ledger.close(study, {.agreed = study_start});
  EXPECT_NEAR(stored(ledger).epsilon(), 1, 1e-9);
}

TEST(Ledger, RestoringMergesAndNeverForgetsOrLoosens) {
  Ledger saved{owner.key, {.largest_epsilon = 20, .total_epsilon = 9}};
  saved.reserve(with_epsilon(3, 1), study_start);
  Ledger fresh{owner.key};
  fresh.merge(saved);
  EXPECT_EQ(write_ledger(fresh), write_ledger(saved));

  const Study later = with_epsilon(3, 2);
  Ledger in_use{owner.key};
  in_use.reserve(later, study_start);
  in_use.merge(saved);
  in_use.merge(saved);
  EXPECT_NEAR(in_use.epsilon(), 4.41, 0.005);
  EXPECT_EQ(in_use.limits.largest_epsilon, 8);
  EXPECT_EQ(in_use.limits.total_epsilon, 9);

  const Ledger stale = in_use;
  in_use.close(later, {.agreed = study_start});
  in_use.merge(stale);
  EXPECT_NEAR(stored(in_use).epsilon(), 3, 1e-9);
}

TEST(Ledger, ASiteEnforcesItsOwnFloorWhateverTheFileSays) {
  const auto refuses = [](const Study& study, const SiteLimits& limits, std::string_view cause) {
    const ToyPlan plan;
    ToyLearning learning(plan, 0);
    return fails_with(
        [&] { StudySite(study, identity_of(0), limits, learning.as_learning(), {}, {}); }, cause);
  };
  EXPECT_TRUE(refuses(with_epsilon(9, 0), {}, "largest is 8"));
  EXPECT_TRUE(refuses(with_epsilon(7, 0, 1e-3), {}, "largest is 8")) << "a large δ hides ε";
  EXPECT_TRUE(refuses(with_epsilon(3, 0), {.least_cohort = 4}, "a sum of 3 sites"));
  EXPECT_TRUE(refuses(signed_study(terms_for(4)), {}, "no noise"));
  check_limits(with_epsilon(8, 0), {});
}

}  // namespace
}  // namespace varfed::federate
