// Each of a site's own checks, alone: in a whole study another check often catches the same lie.
#include "federate/contributor.hpp"
#include "support/errors.hpp"
#include "world_checks.hpp"

namespace varfed::federate {
namespace {

using namespace testing;

/// Five sites' sides of one sum, whose messages a test carries by hand. The threshold is four.
class SumGuards : public ::testing::Test {
 protected:
  SumGuards() {
    for (privacy::MemberId id = 0; id < 5; ++id) {
      privacy::SumMember& member =
          members.emplace_back(setting, id, signer_of(id), verifiers[id], random);
      const Bytes advert = member.advertise();
      adverts.push_back(ByteReader(advert, "keys").get<privacy::SignedAdvert>());
    }
  }

  const privacy::Signer& signer_of(privacy::MemberId id) {
    return signers.emplace_back(identity_of(id).signer);
  }

  /// Shows site `id` the first `listed[id]` keys, and then gives site 0 the shares of sites 1 to 3.
  void mask_without_site_4(const std::array<size_t, 4>& listed = {5, 5, 5, 5}) {
    std::vector<privacy::SealedShares> for_first;
    for (privacy::MemberId id = 0; id < 4; ++id) {
      std::vector<privacy::SignedAdvert> shown = adverts;
      shown.resize(listed[id]);
      const Bytes shares = members[id].share(privacy::array_message(shown));
      if (id != 0)
        for_first.push_back(
            {id, privacy::read_array_message<privacy::SealedShares>(shares, "")[0].cipher});
    }
    members[0].mask(privacy::array_message(for_first), {1}, {});
  }

  Study study = signed_study(terms_for(5));
  privacy::SumSetting setting = sum_setting(study, {}, {});
  privacy::SecureRandom random{entropy_from(1)};
  std::deque<privacy::Signer> signers;
  std::array<privacy::Verifier, 5> verifiers;
  std::deque<privacy::SumMember> members;
  std::vector<privacy::SignedAdvert> adverts;
};

TEST_F(SumGuards, KeysAndTheNonceAreFreshEachTime) {
  const privacy::SumMember again(setting, 0, signer_of(0), verifiers[0], random);
  EXPECT_NE(again.advert().nonce, members[0].advert().nonce);
  EXPECT_NE(again.advert().mask_key, members[0].advert().mask_key);
  EXPECT_NE(again.advert().cipher_key, members[0].advert().cipher_key);
}

TEST_F(SumGuards, AListOfKeysMustHoldTheSitesOwn) {
  adverts.erase(adverts.begin());
  EXPECT_TRUE(
      fails_with([&] { members[0].share(privacy::array_message(adverts)); }, "this site's own"));
}

TEST_F(SumGuards, AColluderCannotSignAnothersKeyAsItsOwn) {
  auto& [copied, attestation] = adverts[4];
  copied.mask_key = adverts[1].advert.mask_key;
  attestation = {signer_of(4).sign(privacy::advert_statement(setting, copied))};
  EXPECT_TRUE(
      fails_with([&] { members[0].share(privacy::array_message(adverts)); }, "repeats a key"));
}

TEST_F(SumGuards, KeysSignedForAnotherStudyAreRefused) {
  const privacy::SumSetting other = sum_setting(signed_study(terms_for(5), 1), {}, {});
  adverts[4].attestation = {signer_of(4).sign(privacy::advert_statement(other, adverts[4].advert))};
  EXPECT_TRUE(
      fails_with([&] { members[0].share(privacy::array_message(adverts)); }, "did not sign"));
}

TEST_F(SumGuards, SitesShownDifferentListsOfKeysCannotReadEachOthersShares) {
  EXPECT_TRUE(fails_with([&] { mask_without_site_4({5, 4, 5, 5}); }, "another list of keys"));
}

TEST_F(SumGuards, ASiteSignsNoSurvivorWithWhomItSharesNoMask) {
  mask_without_site_4();
  EXPECT_TRUE(
      fails_with([&] { members[0].endorse(privacy::array_message(setting.cohort)); }, "no place"));
}

/// Site 0 of five, apart from its aggregator. A finished study supplies its log.
class SiteGuards : public ::testing::Test {
 protected:
  SiteGuards() {
    world.start_all();
    world.settle();
    sums = logged_sums(world);
  }

  static StudyTerms sampling_round_one() {
    StudyTerms terms = terms_for(5);
    terms.sampling = {.cohort = 4, .first_round = 1, .end_round = 2};
    return terms;
  }

  bool answers(privacy::SumId id, privacy::Stage stage = privacy::Stage::keys) {
    return !contributor->answer({id, stage, {}}).empty();
  }

  /// As only the threshold of sites together could.
  static std::vector<privacy::Endorsement> signed_by_all(const privacy::Hash& statement) {
    std::vector<privacy::Endorsement> all;
    for (privacy::MemberId id = 0; id < 5; ++id)
      all.push_back({id, {identity_of(id).signer.sign(statement)}});
    return all;
  }

  ::testing::AssertionResult refuses_though_signed(privacy::PaddedSum sum, std::string_view cause) {
    const privacy::SumSetting setting = sum_setting(world.study, replay.head(), sum.id);
    sum.endorsements =
        signed_by_all(privacy::survivor_statement(setting, sum.basis, sum.survivors));
    return fails_with([&] { replay.apply(sum); }, cause);
  }

  World world{signed_study(sampling_round_one())};
  std::vector<privacy::PaddedSum> sums;
  Identity identity = identity_of(world.study.cohort_of(1, false).front());
  ToyLearning learning{world.plan, 0};
  Replay replay{world.study, identity, learning.as_learning()};
  SiteRecord record;
  privacy::SecureRandom random{entropy_from(1)};
  std::optional<Contributor> contributor{std::in_place, replay, identity.signer, record, random};
};

TEST_F(SiteGuards, AttemptsOnlyIncrease) {
  ASSERT_TRUE(answers({0, 0}));
  ASSERT_TRUE(answers({1, 0}));
  EXPECT_FALSE(answers({0, 0}));
}

TEST_F(SiteGuards, ARestartedSiteMakesNoSecondKeysForOneAttempt) {
  ASSERT_TRUE(answers({0, 0}));
  contributor.emplace(replay, identity.signer, record, random);
  EXPECT_FALSE(answers({0, 0}));
  EXPECT_TRUE(answers({1, 0}));
}

TEST_F(SiteGuards, NoRoundIsSkipped) {
  EXPECT_FALSE(answers({0, 2}));
  ASSERT_TRUE(answers({0, 1}));
  EXPECT_FALSE(answers({0, 1}, privacy::Stage::vector));
}

TEST_F(SiteGuards, ASiteOutsideTheSampledCohortStaysOut) {
  privacy::MemberId outsider = 0;
  for (const privacy::MemberId member : world.study.cohort_of(1, false))
    outsider += member == outsider;
  const Identity other = identity_of(outsider);
  Replay theirs(world.study, other, learning.as_learning());
  EXPECT_TRUE(Contributor(theirs, other.signer, record, random).answer({{0, 1}}).empty());
}

TEST_F(SiteGuards, ARetryCannotKeepASampledCohort) {
  ASSERT_TRUE(answers({1, 1}));
  replay.apply(sums[0]);
  EXPECT_TRUE(fails_with([&] { answers({1, 1}, privacy::Stage::vector); }, "sampled cohort"));
}

TEST_F(SiteGuards, ALoggedSumMustFollowTheHeadAndHoldOnlyTheCohort) {
  privacy::PaddedSum forked = sums[0];
  forked.basis.previous[0] ^= 1;
  EXPECT_TRUE(refuses_though_signed(forked, "forked"));
  sums[0].survivors.push_back({.member = 5});
  EXPECT_TRUE(refuses_though_signed(sums[0], "no place"));
}

TEST_F(SiteGuards, ALogEndsNeitherBeforeNorAfterTheLastSum) {
  const LogEnd early{signed_by_all(final_statement(world.study, replay.head()))};
  EXPECT_TRUE(fails_with([&] { replay.apply(early); }, "ends before"));
  for (const privacy::PaddedSum& sum : sums) replay.apply(sum);
  privacy::PaddedSum extra = sums.back();
  ++extra.id.round;
  extra.basis = replay.basis();
  EXPECT_TRUE(refuses_though_signed(extra, "goes on after"));
}

TEST_F(SiteGuards, TheModelsHashCannotBeMadeWithoutTheStudysKey) {
  Study other_key = signed_study(sampling_round_one(), 1);
  other_key.hash = world.study.hash;
  EXPECT_NE(Replay(other_key, identity, learning.as_learning()).basis().model,
            replay.basis().model);
}

}  // namespace
}  // namespace varfed::federate
