// Sites against a test double of a dishonest aggregator, and the aggregator against strangers.
#include <algorithm>

#include "support/errors.hpp"
#include "world_checks.hpp"

namespace varfed::federate {
namespace {

using namespace testing;

using Ids = std::vector<privacy::MemberId>;

/// Runs a study of five sites through an aggregator that rewrites some of what it sends.
class Dishonest : public ::testing::Test {
 protected:
  Dishonest() : world(signed_study(terms_for(5))) {
    world.on_sent = [this](size_t id, const Bytes& sent) {
      if (deceived[id]) released_since[id] += answers_in(sent).size();
    };
    world.start_all();
  }

  /// `change` returns whether it has changed the reply to that site.
  void tamper(const std::function<bool(size_t, wire::Reply&)>& change) {
    world.on_answer = [this, change](size_t id, Bytes& bytes) {
      wire::Message message = wire::read(bytes);
      auto* reply = std::get_if<wire::Reply>(&message);
      if (reply == nullptr || !change(id, *reply)) return;
      deceived[id] = true;
      bytes = wire::write(message);
    };
  }

  /// Changes the list that `victim` is sent at one stage of round 1.
  template <class T>
  void tamper_with_list(size_t victim, privacy::Stage stage,
                        const std::function<void(std::vector<T>&)>& change) {
    tamper([=, this](size_t id, wire::Reply& reply) {
      for (wire::Part& task : reply.tasks) {
        if (id != victim || task.stage != stage || task.id.round != 1) continue;
        auto list = privacy::read_array_message<T>(task.body, "a task");
        change(list);
        task.body = forged = privacy::array_message(list);
        return true;
      }
      return false;
    });
  }

  /// Changes the logged sum of round 1 on its way to every site.
  void tamper_with_sum(const std::function<void(privacy::PaddedSum&)>& change) {
    tamper([=, this](size_t, wire::Reply& reply) {
      if (reply.head.rounds != 2 || reply.log.empty()) return false;
      std::vector<privacy::PaddedSum> sums = logged_sums(world);
      change(sums[1]);
      reply.log = forged = write_log_record(sums[1]);
      return true;
    });
  }

  /// The site has stopped for `cause`, and has released nothing since it was first deceived.
  void expect_caught(size_t id, std::string_view cause) {
    world.settle();
    world.on_answer = nullptr;
    world.connect(id);
    world.settle();
    EXPECT_TRUE(stopped_with(world, id, cause));
    EXPECT_TRUE(deceived[id]);
    EXPECT_EQ(released_since[id], 0);
    EXPECT_TRUE(sums_are_right(world, id));
  }

  World world;
  Bytes forged;
  std::array<bool, 5> deceived{};
  std::array<size_t, 5> released_since{};
};

TEST_F(Dishonest, ASwappedKeyStopsTheSite) {
  tamper_with_list<privacy::SignedAdvert>(0, privacy::Stage::shares, [](auto& list) {
    list[2].advert.mask_key = privacy::exchange_key(entropy_from(7));
  });
  expect_caught(0, "did not sign for this sum");
}

TEST_F(Dishonest, ASwappedNonceStopsTheSite) {
  tamper_with_list<privacy::SignedAdvert>(0, privacy::Stage::shares,
                                          [](auto& list) { list[2].advert.nonce[0] ^= 1; });
  expect_caught(0, "did not sign for this sum");
}

TEST_F(Dishonest, KeysFromAnEarlierSumStopTheSite) {
  world.run_until(0, privacy::Stage::shares);
  const auto old = privacy::read_array_message<privacy::SignedAdvert>(
      world.rounds().tasks_for(0)[0].body, "keys");
  tamper_with_list<privacy::SignedAdvert>(0, privacy::Stage::shares,
                                          [&](auto& list) { list[3] = old[3]; });
  expect_caught(0, "did not sign for this sum");
}

TEST_F(Dishonest, AnAddedSiteStopsTheSite) {
  tamper_with_list<privacy::SignedAdvert>(0, privacy::Stage::shares, [](auto& list) {
    list.push_back(list.back());
    list.back().advert.member = 5;
  });
  expect_caught(0, "no place in it");
}

TEST_F(Dishonest, ACohortUnderTheThresholdStopsTheSiteAtTheKeys) {
  tamper_with_list<privacy::SignedAdvert>(0, privacy::Stage::shares,
                                          [](auto& list) { list.resize(3); });
  expect_caught(0, "3 sites, under the threshold of 4");
}

TEST_F(Dishonest, ACohortUnderTheThresholdStopsTheSiteBeforeItsVector) {
  tamper_with_list<privacy::SealedShares>(0, privacy::Stage::vector,
                                          [](auto& list) { list.resize(2); });
  expect_caught(0, "3 sites, under the threshold of 4");
}

TEST_F(Dishonest, ACohortUnderTheThresholdStopsTheSiteAtTheSurvivors) {
  tamper_with_list<privacy::MemberId>(0, privacy::Stage::survivors,
                                      [](auto& list) { list.resize(3); });
  expect_caught(0, "3 sites, under the threshold of 4");
}

TEST_F(Dishonest, OneSignatureCountedTwiceStopsTheSite) {
  tamper_with_list<privacy::Endorsement>(0, privacy::Stage::unmask,
                                         [](auto& list) { list[1] = list[0]; });
  expect_caught(0, "twice");
}

TEST_F(Dishonest, AnAlteredShareStopsTheSite) {
  tamper_with_list<privacy::SealedShares>(0, privacy::Stage::vector,
                                          [](auto& list) { list[1].cipher[5] ^= 1; });
  expect_caught(0, "shares were altered");
}

TEST_F(Dishonest, ASiteShownAnotherSurvivorListReleasesNoShare) {
  world.run_until(1, privacy::Stage::survivors);
  // Site 0 signs a list without site 4, and is then shown the others' signatures on the true one.
  tamper_with_list<privacy::MemberId>(0, privacy::Stage::survivors,
                                      [](auto& list) { list.pop_back(); });
  world.exchange();
  released_since[0] = 0;
  tamper([this](size_t id, wire::Reply& reply) {
    if (id != 0) return false;
    const auto signatures = world.rounds().tasks_for(1).at(0);
    forged = signatures.body;
    reply.tasks = {{signatures.id, privacy::Stage::unmask, forged}};
    return true;
  });
  world.collect(0, true);
  expect_caught(0, "the survivor list");
}

TEST_F(Dishonest, ASiteSignsOnlyOneSurvivorListAnAttempt) {
  world.run_until(1, privacy::Stage::unmask);
  tamper([this](size_t id, wire::Reply& reply) {
    if (id != 0) return false;
    forged = privacy::array_message(Ids{0, 1, 2, 3});
    reply.tasks = {{{0, 1}, privacy::Stage::survivors, forged}};
    return true;
  });
  world.exchange();
  EXPECT_TRUE(deceived[0]);
  EXPECT_EQ(released_since[0], 0);
}

TEST_F(Dishonest, AnAlteredSumStopsEverySite) {
  tamper_with_sum(
      [](privacy::PaddedSum& sum) { sum.values[3] = privacy::field::add(sum.values[3], 1); });
  for (size_t id = 0; id < 5; ++id) expect_caught(id, "its tag is wrong");
  EXPECT_EQ(world.members[0].learning->sums.size(), 1);
}

TEST_F(Dishonest, AnEarlierSumUnderThisRoundsSignaturesStopsTheSite) {
  tamper_with_sum([this](privacy::PaddedSum& sum) { sum.values = logged_sums(world)[0].values; });
  expect_caught(0, "its tag is wrong");
}

TEST_F(Dishonest, ASumWithASurvivorStruckOffStopsTheSite) {
  tamper_with_sum([](privacy::PaddedSum& sum) { sum.survivors.pop_back(); });
  expect_caught(0, "did not sign the logged sum");
}

TEST_F(Dishonest, ASiteKeepsNoSignatureInItsLogThatItHasNotChecked) {
  tamper_with_sum(
      [](privacy::PaddedSum& sum) { sum.endorsements[2].attestation.signature[0] ^= 1; });
  expect_caught(0, "did not sign the logged sum");
  world.start(0);
  EXPECT_EQ(world.status(0).round, 1);
}

TEST_F(Dishonest, ALoggedSignatureWithAnotherSecondStatementStopsTheSite) {
  tamper_with_sum([](privacy::PaddedSum& sum) { sum.endorsements[2].attestation.other[0] ^= 1; });
  expect_caught(0, "did not sign the logged sum");
}

// Site 0 has checked each of these signatures a moment before, as one on the survivor list.
TEST_F(Dishonest, ASignatureOnTheSurvivorsVouchesForNoOtherKeys) {
  tamper_with_list<privacy::SignedAdvert>(0, privacy::Stage::shares, [this](auto& list) {
    const auto endorsements = privacy::read_array_message<privacy::Endorsement>(
        world.rounds().tasks_for(0).at(0).body, "the signatures");
    ASSERT_EQ(list[2].attestation.signature, endorsements.at(2).attestation.signature);
    list[2].attestation = endorsements[2].attestation;
    list[2].advert.cipher_key = privacy::exchange_key(entropy_from(7));
  });
  expect_caught(0, "did not sign for this sum");
}

TEST_F(Dishonest, AForkedLogIsRefusedWhileRunningAndAfterARestart) {
  World other(world.study);
  other.start_all();
  other.start(0);  // so that it draws other keys
  other.run_until(2, privacy::Stage::vector);
  world.run_until(2, privacy::Stage::survivors);
  world.log = other.log;
  world.start_aggregator();
  deceived.fill(true);
  world.connect(0);
  expect_caught(0, "does not extend");
  world.start(1);
  expect_caught(1, "does not extend");
}

TEST_F(Dishonest, ALogThatWasRolledBackIsRefused) {
  world.run_until(1, privacy::Stage::vector);
  const Bytes earlier = world.log;
  world.run_until(2, privacy::Stage::survivors);
  world.log = earlier;
  world.start_aggregator();
  deceived.fill(true);
  world.members[0].log.clear();
  world.start(0);
  expect_caught(0, "does not extend");
}

TEST_F(Dishonest, TheEndOfAStudyCannotBeForged) {
  tamper([this](size_t, wire::Reply& reply) {
    if (!world.rounds().ended()) return false;
    reply.log = forged = write_log_record(LogEnd{logged_sums(world).back().endorsements});
    return true;
  });
  expect_caught(0, "the final head");
}

TEST_F(Dishonest, AReplayIsIgnored) {
  std::vector<Bytes> heard;
  world.on_answer = [&](size_t id, Bytes& bytes) {
    if (id == 0) heard.push_back(bytes);
  };
  world.run_until(2, privacy::Stage::vector);
  world.exchange();
  world.on_answer = nullptr;
  StudySite& site = *world.members[0].site;
  for (const Bytes& old : heard) {
    const SiteStep step = site.receive(old, world.now);
    EXPECT_TRUE(step.send.empty() && step.store.empty());
  }
  // Dressed up as a new reply, an old task is declined and an old sum is not absorbed again.
  tamper([&](size_t id, wire::Reply& reply) {
    if (id != 0 || deceived[0]) return false;
    reply.tasks = std::get<wire::Reply>(wire::read(heard[2])).tasks;
    reply.log = world.log;
    return true;
  });
  world.exchange();
  EXPECT_EQ(released_since[0], 0);
  world.settle();
  EXPECT_TRUE(all_finished(world));
}

TEST_F(Dishonest, AStrangerIsRefusedAndMaySendAlmostNothing) {
  Aggregator& aggregator = *world.aggregator;
  const auto refusal = [&](const std::function<Bytes(const wire::Challenge&)>& speak) {
    const auto challenge = std::get<wire::Challenge>(wire::read(aggregator.connect(1)));
    aggregator.receive(1, speak(challenge), world.now);
    EXPECT_FALSE(aggregator.proved(1));
    EXPECT_EQ(aggregator.allowance(1), wire::largest_hello);
    const auto answer = aggregator.answer(1, true, world.now).value();
    EXPECT_TRUE(answer.hang_up && answer.log_size == 0);
    return std::get<wire::Refusal>(wire::read(answer.message)).reason;
  };
  const auto hello = [](size_t signer, privacy::MemberId as, const wire::Challenge& challenge) {
    const privacy::Signature proof =
        identity_of(signer).signer.sign(hello_statement(challenge, as, {}));
    return wire::write(wire::Hello{as, {}, proof, {.turn = 1}});
  };
  using enum wire::Reason;
  EXPECT_EQ(refusal([&](auto challenge) { return hello(9, 0, challenge); }), not_on_roster);
  EXPECT_EQ(refusal([&](auto challenge) { return hello(9, 9, challenge); }), not_on_roster);
  EXPECT_EQ(refusal([&](auto) { return hello(0, 0, {.study = world.study.hash}); }), not_on_roster);
  EXPECT_EQ(refusal([](auto) { return wire::write(wire::Request{.turn = 1}); }), bad_message);
  EXPECT_EQ(refusal([](auto) { return wire::write(wire::Announcement{1 << 20}); }), bad_message);
  EXPECT_EQ(refusal([](auto) { return Bytes(7, 0xff); }), bad_message);
}

TEST(Mismatch, AnotherStudyOrVersionStopsASiteBeforeItSendsAnything) {
  World world(signed_study(terms_for(3)));
  world.start_all();
  world.to_site(0, wire::write(wire::Challenge{.study = signed_study(terms_for(3), 1).hash}));
  EXPECT_TRUE(stopped_with(world, 0, fingerprint(world.study.hash)));
  world.to_site(1, wire::write(wire::Challenge{.version = 1, .study = world.study.hash}));
  EXPECT_TRUE(stopped_with(world, 1, "version 1 of the protocol"));
  EXPECT_EQ(world.status(0).bytes_sent + world.status(1).bytes_sent, 0);

  StudyTerms terms = terms_for(3);
  terms.varfed_version = "0.0.1";
  World older(signed_study(terms));
  EXPECT_TRUE(fails_with([&] { older.start(0); }, "made with varfed 0.0.1"));
}

TEST(Mismatch, ASiteWithAnotherModelIsLeftOutOfTheSumAndStops) {
  World world(signed_study(terms_for(4)));
  world.start_all();
  world.run_until(1, privacy::Stage::vector);
  world.members[3].learning->state[0] ^= 1;
  world.settle();
  EXPECT_TRUE(stopped_with(world, 3, "another model"));
  world.kill(3);
  world.wait(world.waits.lost);
  EXPECT_TRUE(all_finished(world));
}

TEST(Damage, NoChangedOrCutMessageGivesAWrongSumOrACrash) {
  const Study study = signed_study(terms_for(3));
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    World world(study, {.rounds = 1, .length = 4});
    uint64_t until = random.below(18);
    const auto damage = [&](Bytes& bytes) {
      if (until-- != 0) return;
      bytes[random.below(bytes.size())] ^= 1 << random.below(8);
      if (seed % 5 == 0) bytes.resize(random.below(bytes.size()));
    };
    world.on_sent = [&](size_t, Bytes& bytes) { seed % 2 == 0 ? damage(bytes) : void(); };
    world.on_answer = [&](size_t, Bytes& bytes) { seed % 2 == 1 ? damage(bytes) : void(); };
    world.start_all();
    for (int trips = 0; trips < 30; ++trips) world.exchange();
    for (size_t id = 0; id < 3; ++id) EXPECT_TRUE(sums_are_right(world, id)) << seed;
  }
}

TEST(Recording, NoValueSumOrModelIsInTheTrafficOrOnAnyDisk) {
  World world(signed_study(terms_for(4)), {.length = 40});
  Bytes recording;
  const auto record = [&](size_t, const Bytes& bytes) {
    recording.insert(recording.end(), bytes.begin(), bytes.end());
  };
  world.on_sent = record;
  world.on_answer = record;
  world.start_all();
  world.run_until(1, privacy::Stage::vector);
  world.kill(3);
  world.wait(0);
  world.wait(world.waits.lost);
  ASSERT_TRUE(all_finished(world));
  record(0, world.log);
  for (const WorldMember& member : world.members) record(0, member.disk);

  const auto holds = [&](ByteView bytes) {
    return as_text(recording).find(as_text(bytes)) != std::string::npos;
  };
  const auto holds_value = [&](int64_t value) {
    return holds(privacy::bytes_of(value).first(6)) ||
           holds(privacy::bytes_of(privacy::field::encode(value)).first(6));
  };
  const ToyLearning& learning = *world.members[0].learning;
  for (size_t round = 0; round < 3; ++round) {
    for (size_t at = 0; at < 40; ++at) {
      EXPECT_FALSE(holds_value(learning.sums[round][at]));
      for (size_t id = 0; id < 4; ++id)
        EXPECT_FALSE(holds_value(ToyLearning::value(id, round, at)));
    }
  }
  EXPECT_FALSE(holds(
      privacy::hash_parts("toy", {privacy::Hash{}, privacy::bytes_of_all(learning.sums[0])})));
  EXPECT_FALSE(holds(world.study.open_key(identity_of(0))));
  EXPECT_TRUE(holds(privacy::bytes_of(logged_sums(world)[0].values[0]))) << "the search cannot see";
}

}  // namespace
}  // namespace varfed::federate
