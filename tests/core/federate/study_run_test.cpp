// Honest studies, and the everyday faults that they must ride out.
#include <map>
#include <set>

#include "federate/contributor.hpp"
#include "support/errors.hpp"
#include "world_checks.hpp"

namespace varfed::federate {
namespace {

using namespace testing;

using Ids = std::vector<privacy::MemberId>;

TEST(StudyRun, ThreeSitesAndACoordinatorEndWithTheExactSums) {
  World world(signed_study(terms_for(3, 1)));
  world.on_sent = [](size_t id, const Bytes& sent) {
    EXPECT_TRUE(id < 3 || answers_in(sent).empty());
  };
  world.start_all();
  world.settle();
  EXPECT_TRUE(all_finished(world));
  EXPECT_EQ(world.members[3].learning->sums.size(), 3);
}

TEST(StudyRun, ACoordinatorDoesNotCountTowardsTheThreshold) {
  World world(signed_study(terms_for(3, 1)));
  for (const size_t id : {0, 1, 3}) world.start(id);
  world.settle();
  world.wait(2 * world.waits.start);
  EXPECT_EQ(world.rounds().head().rounds, 0);
  EXPECT_EQ(world.status(0).message, "Waiting for Site 2.");
}

TEST(StudyRun, ARunningStudyTakesThreeRoundTripsAndOneWriteASum) {
  World world(signed_study(terms_for(4)), {.rounds = 8});
  world.start_all();
  world.run_until(2, privacy::Stage::vector);
  int trips = 0;
  int writes = 0;
  for (; world.rounds().head().rounds < 7; ++trips) {
    const Bytes before = world.members[0].disk;
    ASSERT_TRUE(world.exchange());
    writes += world.members[0].disk != before ? 1 : 0;
  }
  EXPECT_EQ(trips, 3 * 5);
  EXPECT_EQ(writes, 5);
}

TEST(StudyRun, ASlowSiteCostsTheOthersNoRoundTrip) {
  World world(signed_study(terms_for(4)));
  world.start_all();
  world.run_until(1, privacy::Stage::unmask);
  world.members[3].frozen = true;
  world.exchange();
  ASSERT_EQ(world.rounds().head().rounds, 2);
  EXPECT_FALSE(world.collect(0));
  world.members[3].frozen = false;
  world.exchange();
  world.exchange();
  EXPECT_EQ(world.rounds().stage(), privacy::Stage::survivors);
}

TEST(StudyRun, FourSitesRideOutADropoutAtEveryStageWithoutARetry) {
  for (const privacy::Stage stage :
       {privacy::Stage::keys, privacy::Stage::shares, privacy::Stage::vector,
        privacy::Stage::survivors, privacy::Stage::unmask}) {
    World world(signed_study(terms_for(4)));
    world.start_all();
    world.exchange();
    world.run_until(0, stage);
    world.kill(1);
    world.settle();
    world.wait(world.waits.lost);
    EXPECT_TRUE(all_finished(world));
    EXPECT_EQ(world.rounds().attempt(), 0);
    EXPECT_EQ(survivors_of(world, 0).size(), stage > privacy::Stage::vector ? 4 : 3);
  }
}

TEST(StudyRun, BelowTheThresholdItPausesNamesTheMissingAndResumes) {
  World world(signed_study(terms_for(8)));
  world.start_all();
  world.run_until(1, privacy::Stage::vector);
  for (const size_t id : {2, 5, 7}) world.kill(id);
  world.settle();
  world.wait(one_day / 2);
  EXPECT_EQ(world.rounds().head().rounds, 1);
  EXPECT_EQ(world.status(0).message, "Waiting for Site 2, Site 5 and Site 7.");
  world.start(5);
  world.settle();
  EXPECT_TRUE(all_finished(world));
  EXPECT_EQ(survivors_of(world, 1), (Ids{0, 1, 3, 4, 5, 6}));
}

TEST(StudyRun, TheFirstRoundWaitsForEveryoneForAWhileAndALateJoinerCatchesUp) {
  World world(signed_study(terms_for(4)), {.rounds = 5});
  for (const size_t id : {0, 1, 2}) world.start(id);
  world.settle();
  world.wait(world.waits.start - 1);
  EXPECT_EQ(world.status(0).message, "Waiting for Site 3.");
  world.now += 1;
  world.aggregator->tick(world.now);
  world.run_until(2, privacy::Stage::vector);
  world.start(3);
  world.settle();
  EXPECT_TRUE(all_finished(world));
  EXPECT_EQ(survivors_of(world, 1), (Ids{0, 1, 2}));
  EXPECT_EQ(survivors_of(world, 4), (Ids{0, 1, 2, 3}));
}

TEST(StudyRun, WhenEverySiteDiesTheAggregatorNamesThemAndStopsAtTheDeadline) {
  World world(signed_study(terms_for(3)));
  world.start_all();
  world.run_until(1, privacy::Stage::survivors);
  for (size_t id = 0; id < 3; ++id) world.kill(id);
  world.wait(one_day - 1);
  EXPECT_TRUE(world.rounds().paused());
  world.wait(1);
  EXPECT_EQ(world.aggregator->take_events().back().detail,
            "the study's deadline has passed, with Site 0, Site 1 and Site 2 missing");
  world.start(0);
  world.settle();
  EXPECT_TRUE(stopped_with(world, 0, "deadline"));
  EXPECT_EQ(world.members[0].learning->sums.size(), 1);
}

TEST(StudyRun, ASiteKeepsTheDeadlineByItsOwnClock) {
  World world(signed_study(terms_for(3)));
  world.start_all();
  world.run_until(1, privacy::Stage::vector);
  world.collect(0);
  StudySite& site = *world.members[0].site;
  EXPECT_TRUE(site.receive(world.members[0].down.front(), world.study.deadline).send.empty());
  EXPECT_TRUE(stopped_with(world, 0, "deadline"));
  world.members[1].site->disconnected(world.study.deadline);
  EXPECT_TRUE(stopped_with(world, 1, "deadline"));
}

TEST(StudyRun, TenMinutesOfLocalTrainingLoseNothing) {
  World world(signed_study(terms_for(4)));
  world.start_all();
  world.run_until(1, privacy::Stage::vector);
  world.members[2].frozen = true;
  world.settle();
  for (int minute = 0; minute < 10; ++minute) world.wait(60'000);
  world.members[2].frozen = false;
  world.settle();
  EXPECT_TRUE(all_finished(world));
  EXPECT_EQ(survivors_of(world, 1).size(), 4);
}

TEST(StudyRun, ALateUpdateIsRefusedWithAReasonAndTheRoundIsUnharmed) {
  World world(signed_study(terms_for(4)), {.rounds = 6});
  world.start_all();
  world.run_until(1, privacy::Stage::vector);
  world.members[2].frozen = true;
  world.settle();
  world.now += world.waits.slow;
  world.aggregator->tick(world.now);
  world.members[2].frozen = false;
  world.settle();
  EXPECT_TRUE(all_finished(world));
  EXPECT_EQ(survivors_of(world, 1), (Ids{0, 1, 3}));
  EXPECT_EQ(survivors_of(world, 5).size(), 4);
  EXPECT_NE(world.status(2).notice.find("after its sum had closed"), std::string::npos);
}

TEST(StudyRun, AKeyOpenTwiceIsRefusedWithAReasonAndTheRoundIsUnharmed) {
  World world(signed_study(terms_for(3)));
  world.start_all();
  world.run_until(1, privacy::Stage::vector);
  world.members.push_back({identity_of(1)});
  world.start(3);
  world.exchange();
  world.collect(3);
  EXPECT_GT(world.members[3].site->disconnected(world.now), 0);
  EXPECT_NE(world.status(3).message.find("another tab"), std::string::npos);
  world.now += 2 * silence_limit;
  world.connect(3);
  world.settle();
  EXPECT_TRUE(stopped_with(world, 3, "already connected"));
  world.kill(3);
  EXPECT_TRUE(all_finished(world));
  EXPECT_EQ(world.rounds().attempt(), 0);
}

TEST(StudyRun, AfterADroppedLinkASiteRepeatsTheSameBytesAndIsChargedOnce) {
  World world(noised_study(3));
  std::vector<Bytes> vectors;
  world.on_sent = [&](size_t id, const Bytes& sent) {
    for (const wire::Part& part : answers_in(sent)) {
      if (id == 0 && part.stage == privacy::Stage::vector)
        vectors.emplace_back(part.body.begin(), part.body.end());
    }
  };
  world.start_all();
  world.run_until(0, privacy::Stage::vector);
  world.collect(0);
  world.to_site(0, world.members[0].down.front());
  world.connect(0);
  world.settle();
  EXPECT_TRUE(all_finished(world));
  ASSERT_EQ(vectors.size(), 4);
  EXPECT_EQ(vectors[0], vectors[1]);
  EXPECT_EQ(world.status(0).epsilon_spent, world.status(1).epsilon_spent);
}

TEST(StudyRun, WhatASiteShowsOfItsLastUpdateIsWhatItSent) {
  World world(noised_study(3),
              {.rounds = 1, .alter = [](size_t, size_t, std::span<int64_t> vector) {
                 vector[7] = -(int64_t{1} << 40);
               }});
  uint64_t on_the_wire = 0;
  world.on_sent = [&](size_t id, const Bytes& sent) {
    for (const wire::Part& part : answers_in(sent)) {
      if (id != 0 || part.stage != privacy::Stage::vector) continue;
      on_the_wire =
          privacy::read_array_message<uint64_t>(part.body.subspan(sizeof(privacy::Hash)), "")[7];
    }
  };
  world.start_all();
  world.settle();
  const UpdateEntry largest = world.members[0].site->last_update().at(0);
  EXPECT_EQ(largest.own, -(int64_t{1} << 40));
  EXPECT_NE(largest.noised, largest.own);
  EXPECT_LT(std::abs(largest.noised - largest.own), 8 * world.members[0].learning->deviations[0]);
  EXPECT_EQ(largest.sent, on_the_wire);
}

TEST(StudyRun, ASiteBacksOffToEightSeconds) {
  World world(signed_study(terms_for(3)));
  world.start(0);
  StudySite& site = *world.members[0].site;
  EXPECT_LE(site.disconnected(world.now), 250);
  for (int tries = 0; tries < 10; ++tries) EXPECT_LE(site.disconnected(world.now), 8000);
  EXPECT_GE(site.disconnected(world.now), 4000);
}

TEST(StudyRun, ARestartedSiteSitsItsAttemptOutAndARestartedAggregatorGoesOnWithItsOwn) {
  World world(signed_study(terms_for(3)));
  world.start_all();
  world.run_until(1, privacy::Stage::survivors);
  world.start(2);
  world.run_until(2, privacy::Stage::unmask);
  EXPECT_EQ(logged_sums(world)[1].id.attempt, 1);
  world.start_aggregator();
  for (size_t id = 0; id < 3; ++id) world.connect(id);
  world.settle();
  EXPECT_TRUE(all_finished(world));
  EXPECT_EQ(logged_sums(world)[2].id.attempt, 1);
}

TEST(StudyRun, RestartingTheAggregatorAfterEveryRoundTripSpendsNothing) {
  for (const size_t sites : {3, 5}) {
    World calm(noised_study(sites));
    calm.start_all();
    int trips = 0;
    while (calm.exchange()) ++trips;
    for (int before = 0; before < trips; ++before) {
      World world(calm.study);
      world.start_all();
      for (int trip = 0; trip < before; ++trip) world.exchange();
      // Some have answered the next task, to an aggregator that never hears it.
      if (world.collect(1) && !world.members[1].down.empty())
        world.to_site(1, world.members[1].down.front());
      world.start_aggregator();
      for (size_t id = 0; id < sites; ++id) world.connect(id);
      world.settle();
      ASSERT_TRUE(all_finished(world)) << before;
      EXPECT_EQ(world.rounds().attempt(), 0) << before;
      EXPECT_EQ(world.status(1).epsilon_spent, calm.status(1).epsilon_spent) << before;
      EXPECT_EQ(world.status(1).spares, 3);
    }
  }
}

TEST(StudyRun, ASitesOwnCopyOfTheLogGivesTheModelWithNoAggregator) {
  World world(noised_study(3));
  world.start_all();
  world.run_until(2, privacy::Stage::survivors);
  world.start(1);
  EXPECT_EQ(world.status(1).round, 2);
  world.settle();
  ASSERT_TRUE(all_finished(world));
  world.start(1);
  EXPECT_FALSE(world.members[1].link);
  EXPECT_TRUE(all_finished(world));
  EXPECT_EQ(world.members[1].log, world.members[0].log);
  EXPECT_EQ(world.status(0).spares, 2);
}

TEST(StudyRun, AnAggregatorThatLostItsLogGoesOnFromAMembersCopy) {
  World world(noised_study(3));
  world.start_all();
  world.run_until(1, privacy::Stage::survivors);
  world.start(2);
  world.run_until(2, privacy::Stage::survivors);
  world.log = world.members[0].log;
  world.start_aggregator();
  for (size_t id = 0; id < 3; ++id) world.connect(id);
  world.settle();
  EXPECT_TRUE(all_finished(world));
}

TEST(StudyRun, SampledCohortsComeFromTheSeedAndARetryTakesEveryone) {
  StudyTerms terms = terms_for(6);
  terms.sampling = {.cohort = 3, .first_round = 1, .end_round = 7};
  World world(signed_study(terms), {.rounds = 8});
  world.start_all();
  world.run_until(5, privacy::Stage::vector);
  world.start(world.study.cohort_of(5, false)[0]);
  world.settle();
  ASSERT_TRUE(all_finished(world));
  std::set<Ids> cohorts;
  for (const uint32_t round : {1, 2, 3, 4, 6}) {
    EXPECT_EQ(survivors_of(world, round), world.study.cohort_of(round, false));
    EXPECT_EQ(survivors_of(world, round).size(), 3);
    cohorts.insert(survivors_of(world, round));
  }
  EXPECT_GT(cohorts.size(), 2);
  for (const uint32_t round : {0, 5, 7}) EXPECT_EQ(survivors_of(world, round).size(), 6);
}

TEST(StudyRun, ALearnerThatDivergesSendsNothingAndKeepsItsLastGoodModel) {
  World world(signed_study(terms_for(4)), {.alter = [](size_t site, size_t round, auto) {
                if (site == 1 && round == 2) throw Error("the weights are not finite");
              }});
  world.start_all();
  world.settle();
  EXPECT_TRUE(stopped_with(world, 1, "not finite"));
  EXPECT_EQ(world.members[1].learning->sums.size(), 2);
  world.kill(1);
  world.wait(world.waits.lost);
  EXPECT_TRUE(all_finished(world));
}

TEST(StudyRun, AValueBeyondTheRangeIsReportedToItsSiteAndNeverClipped) {
  World world(signed_study(terms_for(3)),
              {.alter = [](size_t site, size_t, std::span<int64_t> vector) {
                if (site == 1) vector[4] = -(int64_t{1} << 40) - 1;
              }});
  world.start_all();
  world.settle();
  EXPECT_TRUE(
      stopped_with(world, 1, "entry 4 of this site's update for round 1 is -1099511627777"));
  EXPECT_EQ(world.rounds().head().rounds, 0);
}

TEST(StudyRun, SitesAtTheEdgeOfTheHeadroomDoNotOverflowAndOnePastItIsRefused) {
  constexpr int64_t edge = privacy::field::largest / 5;
  const auto extremes = [](size_t, size_t, std::span<int64_t> vector) {
    vector[0] = edge;
    vector[1] = -edge;
  };
  World world(signed_study(terms_for(5)), {1, 2, edge, extremes});
  world.start_all();
  world.settle();
  EXPECT_EQ(world.members[0].learning->sums.at(0), (std::vector{5 * edge, -5 * edge}));
  World over(world.study, {1, 2, edge + 1});
  over.start_all();
  over.settle();
  EXPECT_TRUE(stopped_with(over, 0, "would overflow"));
  EXPECT_TRUE(
      fails_with([] { check_headroom({1, privacy::field::largest / 100}, 100, 4); }, "100 sites"));
}

TEST(StudyRun, ALongVectorIsAnnouncedAndEveryByteSentIsListed) {
  World world(signed_study(terms_for(3)), {.rounds = 2, .length = 9000});
  size_t bytes = 0;
  size_t announcements = 0;
  world.on_sent = [&](size_t id, const Bytes& sent) {
    if (id != 0) return;
    bytes += sent.size();
    announcements += std::holds_alternative<wire::Announcement>(wire::read(sent)) ? 1 : 0;
  };
  world.start_all();
  world.settle();
  EXPECT_TRUE(all_finished(world));
  EXPECT_EQ(announcements, 2);
  std::map<std::string_view, int> listed;
  for (const Sent& sent : world.members[0].site->sent()) {
    bytes -= sent.bytes;
    ++listed[sent.what];
  }
  EXPECT_EQ(bytes, 0);
  EXPECT_EQ(listed["An encrypted update"], 2);
}

TEST(StudyRun, AnyMemberCanAuditTheLogAndNoOneElseCan) {
  World world(noised_study(3));
  world.start_all();
  world.settle();
  ToyLearning learning(world.plan, 0);
  Replay audit(world.study, identity_of(2), learning.as_learning());
  audit.apply_all(io::MemoryRangeSource("the log", world.log));
  EXPECT_TRUE(audit.ended());
  EXPECT_EQ(learning.state, world.members[0].learning->state);
  EXPECT_TRUE(fails_with([&] { Replay(world.study, identity_of(3), learning.as_learning()); },
                         "not on the roster"));
}

}  // namespace
}  // namespace varfed::federate
