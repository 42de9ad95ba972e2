#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

#include "base/random.hpp"
#include "privacy/sum_collector.hpp"
#include "privacy/sum_member.hpp"
#include "support/errors.hpp"

namespace varfed::privacy {
namespace {

using namespace testing;

using field::Residue;
using Ids = std::vector<MemberId>;

template <class T>
T hex(std::string_view digits) {
  T value;
  EXPECT_TRUE(from_hex(digits, value));
  return value;
}

TEST(Crypto, KeysAreThoseOfTheRfcs) {
  // RFC 8032, section 7.1, test 1; RFC 7748, section 6.1.
  const Signer signer(
      hex<Secret>("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"));
  EXPECT_EQ(to_hex(signer.public_key()),
            "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
  const auto alice =
      hex<Secret>("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
  const auto bob = hex<Secret>("5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb");
  EXPECT_EQ(to_hex(agree(alice, exchange_key(bob))),
            "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");
  EXPECT_TRUE(fails_with([&] { agree(alice, {}); }, "weak key"));
}

TEST(Attestation, OneSignatureAttestsItsTwoStatementsAndNoOther) {
  const Signer signer(Secret{{1}});
  const PublicKey& key = signer.public_key();
  const Hash list{{1}};
  const Hash keys{{2}};
  const Hash third{{3}};
  Verifier own;
  const Signature signature = own.attest(signer, list, keys).signature;
  Signature damaged = signature;
  damaged[0] ^= 1;
  // What a verifier remembers must change none of its answers.
  for (Verifier verifier : {Verifier(), own}) {
    for (int time = 0; time < 2; ++time) {
      EXPECT_FALSE(verifier.verify(key, list, {signature}));
      EXPECT_FALSE(verifier.verify(key, list, {signature, third}));
      EXPECT_FALSE(verifier.verify(key, third, {signature, list}));
      EXPECT_FALSE(verifier.verify(key, third, {signature, keys}));
      EXPECT_FALSE(verifier.verify(key, list, {damaged, keys}));
      EXPECT_FALSE(verifier.verify(key, list, {damaged, keys}));
      EXPECT_FALSE(verifier.verify(Signer(Secret{{2}}).public_key(), list, {signature, keys}));
      EXPECT_TRUE(verifier.verify(key, list, {signature, keys}));
      EXPECT_TRUE(verifier.verify(key, keys, {signature, list}));
    }
  }
}

TEST(Field, AStreamIsChaCha20AndNeverRepeatsABlock) {
  std::vector<Residue> values(3000);
  field::add_stream(values, Secret{});
  // RFC 8439, appendix A.1, vector 1, which begins 76 b8 e0 ad a0 f1 3d 90.
  EXPECT_EQ(values[0], 0x903df1a0ade0b876 & field::prime);
  std::ranges::sort(values);
  EXPECT_EQ(std::ranges::adjacent_find(values), values.end());
}

TEST(Field, ArithmeticAgreesWithWideIntegers) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Residue a = trial < 4 ? field::prime - 1 - trial % 2 : 1 + random.below(field::prime - 1);
    const Residue b = trial < 2 ? field::prime - 1 : random.below(field::prime);
    ASSERT_EQ(field::multiply(a, b), static_cast<Residue>(__uint128_t{a} * b % field::prime));
    ASSERT_EQ(field::add(field::subtract(a, b), b), a);
    ASSERT_EQ(field::multiply(a, field::inverse(a)), 1);
  }
  for (const int64_t value : {-field::largest, int64_t{-1}, int64_t{0}, field::largest}) {
    EXPECT_EQ(field::decode(field::encode(value)), value);
  }
}

TEST(Shamir, AnyThresholdOfSharesGivesTheSecretAndOneFewerDoesNot) {
  SecureRandom random(Secret{{1}});
  const auto secret = random.draw<Secret>();
  const Ids holders = {0, 1, 4, 7, 9, 119};
  const std::vector<Share> shares = split_secret(secret, holders, 4, random);
  for (unsigned subset = 1; subset < 64; ++subset) {
    Ids present;
    std::vector<Share> held;
    for (size_t at = 0; at < holders.size(); ++at) {
      if ((subset >> at & 1) == 0) continue;
      present.push_back(holders[at]);
      held.push_back(shares[at]);
    }
    EXPECT_EQ(join_shares(held, share_weights(present)) == secret, present.size() >= 4);
  }
}

TEST(Blinding, AHundredSitesAtTheEdgeOfTheRangeAddUpExactly) {
  const int64_t edge = field::largest / 100;
  const Secret study_key{{2}};
  PaddedSum sum{.values = std::vector<Residue>(3)};
  for (MemberId member = 0; member < 100; ++member) {
    sum.survivors.push_back({member});
    const auto blinded = blind(std::vector{edge, -edge}, study_key, {}, sum.survivors.back());
    std::ranges::transform(sum.values, blinded, sum.values.begin(), field::add);
  }
  EXPECT_EQ(unblind(sum, study_key, {}), (std::vector{100 * edge, -100 * edge}));
  EXPECT_TRUE(fails_with([&] { unblind(sum, Secret{{3}}, {}); }, "tag is wrong"));
  // Scaling keeps a plain linear tag right; each site's secret offset is what breaks it.
  for (Residue& value : sum.values) value = field::add(value, value);
  EXPECT_TRUE(fails_with([&] { unblind(sum, study_key, {}); }, "tag is wrong"));
}

TEST(Blinding, APadServesOneSiteNonceRoundAndAttempt) {
  const auto pad = [](SumId id, const Advert& own) {
    return blind(std::vector<int64_t>{0}, Secret{}, {.id = id}, own)[0];
  };
  for (const Residue other :
       {pad({1, 0}, {}), pad({0, 1}, {}), pad({}, {.member = 1}), pad({}, {.nonce = {{1}}})}) {
    EXPECT_NE(other, pad({}, {}));
  }
}

/// The inner layer alone, as an aggregator that holds the study key would see it. Site i sends
/// the single value 1000 + i.
class InnerLayer : public ::testing::Test {
 protected:
  InnerLayer() {
    for (MemberId id = 0; id < 5; ++id) {
      setting.roster.push_back(signers.emplace_back(random.draw<Secret>()).public_key());
    }
    for (MemberId id = 0; id < 5; ++id)
      members.emplace_back(setting, id, signers[id], verifiers[id], random);
    collector.emplace(setting, verifiers.back());
    run({0, 1, 2, 3, 4}, [](SumMember& member, ByteView) { return member.advertise(); });
    run({0, 1, 2, 3, 4}, &SumMember::share);
    for (MemberId id = 0; id < 5; ++id) {
      vectors.push_back(members[id].mask(collector->task_for(id), {Residue{1000} + id}, {}));
    }
  }

  std::vector<Bytes> run(const Ids& ids, const std::function<Bytes(SumMember&, ByteView)>& step) {
    std::vector<Bytes> answers;
    for (const MemberId id : ids) {
      collector->take(id, answers.emplace_back(step(members[id], collector->task_for(id))));
    }
    collector->close_stage({});
    return answers;
  }

  /// Returns what the survivors release.
  std::vector<Bytes> finish(const Ids& survivors) {
    run(survivors, [this](SumMember& member, ByteView) { return vectors[member.advert().member]; });
    run(survivors, [](SumMember& member, ByteView task) { return member.endorse(task); });
    return run(survivors, &SumMember::unmask);
  }

  /// The secret that the first `holders` let the aggregator rebuild for a site.
  static Secret rebuilt(const std::vector<Bytes>& released, MemberId site,
                        const Ids& holders = {0, 1, 2, 3}) {
    std::vector<Share> shares(holders.size());
    for (size_t at = 0; at < holders.size(); ++at)
      shares[at] = read_array_message<Share>(released[at], "shares")[site];
    return join_shares(shares, share_weights(holders));
  }

  std::vector<Residue> masked_value(MemberId site) const {
    return read_array_message<Residue>(ByteView(vectors[site]).subspan(sizeof(Hash)), "a vector");
  }

  SecureRandom random{Secret{{4}}};
  SumSetting setting{.cohort = {0, 1, 2, 3, 4}, .threshold = 4};
  std::deque<Signer> signers;
  std::array<Verifier, 6> verifiers;
  std::deque<SumMember> members;
  std::optional<SumCollector> collector;
  std::vector<Bytes> vectors;
};

TEST_F(InnerLayer, ASurvivorsVectorStaysUnderItsPairwiseMasks) {
  const Secret seed = rebuilt(finish({0, 1, 2, 3, 4}), 2);
  EXPECT_EQ(collector->result().values, std::vector<Residue>{5010});
  EXPECT_NE(exchange_key(seed), members[2].advert().mask_key);
  std::vector<Residue> value = masked_value(2);
  field::subtract_stream(value, mask_seed(seed, setting, {}));
  EXPECT_NE(value[0], 1002);
}

TEST_F(InnerLayer, ALiveSiteThatIsCalledDroppedKeepsItsVectorMasked) {
  const Secret key = rebuilt(finish({0, 1, 2, 3}), 4);
  EXPECT_EQ(collector->result().values, std::vector<Residue>{4006});
  // The aggregator now holds that site's vector and its mask key, and strips every pairwise mask.
  ASSERT_EQ(exchange_key(key), members[4].advert().mask_key);
  std::vector<Residue> masks(1);
  for (MemberId peer = 0; peer < 4; ++peer)
    add_pairwise_mask(masks, setting, {}, members[4].advert(), key, members[peer].advert());
  EXPECT_NE(field::subtract(masked_value(4)[0], masks[0]), 1004);
  // Nobody will now give up the other kind of share.
  const Bytes everyone = array_message(setting.cohort);
  EXPECT_TRUE(fails_with([&] { members[0].endorse(everyone); }, "out of order"));
  members[4].endorse(everyone);
  EXPECT_TRUE(
      fails_with([&] { members[4].unmask(array_message(collector->result().endorsements)); },
                 "did not sign the survivor list"));
}

TEST_F(InnerLayer, OneShareUnderTheThresholdGivesNeitherKindOfSecret) {
  const std::vector<Bytes> released = finish({0, 1, 2, 3});
  for (const MemberId site : {2, 4})
    EXPECT_NE(rebuilt(released, site, {0, 1, 2}), rebuilt(released, site));
}

TEST_F(InnerLayer, ASiteSignsNoListThatCallsItDropped) {
  EXPECT_TRUE(fails_with([&] { members[4].endorse(array_message(Ids{0, 1, 2, 3})); }, "dropped"));
}

TEST_F(InnerLayer, AMaskServesOneStudyRoundAttemptAndModel) {
  const Secret usual = mask_seed({}, {}, {});
  EXPECT_NE(mask_seed({}, {.study = {{1}}}, {}), usual);
  EXPECT_NE(mask_seed({}, {.id = {1, 0}}, {}), usual);
  EXPECT_NE(mask_seed({}, {.id = {0, 1}}, {}), usual);
  EXPECT_NE(mask_seed({}, {}, {{1}}), usual);
}

/// Three sites. Site 1 is honest and sends 1001. Site 2 signs whatever keys it likes, and the
/// aggregator helps it. Every secret is drawn from a known seed, so a test can look at any.
class ChosenKeys : public ::testing::Test {
 protected:
  struct Secrets {
    Secret cipher;
    Secret mask;
    Secret self;
  };

  static Secret seed_of(MemberId id) { return Secret{{static_cast<uint8_t>(10 + id)}}; }
  static Secrets secrets_of(MemberId id) {
    SecureRandom random(seed_of(id));
    return {random.draw<Secret>(), random.draw<Secret>(), random.draw<Secret>()};
  }

  ChosenKeys() {
    for (MemberId id = 0; id < 3; ++id) {
      setting.roster.push_back(signers.emplace_back(seed_of(id)).public_key());
    }
    for (MemberId id = 0; id < 3; ++id) {
      SumMember& member = members.emplace_back(setting, id, signers[id], verifiers[id],
                                               randoms.emplace_back(seed_of(id)));
      adverts.push_back(ByteReader(member.advertise(), "keys").get<SignedAdvert>().advert);
    }
  }

  /// Site 1's vector without its own mask, which the aggregator rebuilds for every survivor.
  Residue seen_of_site_1(const SharePair& from_site_2 = {}) {
    std::vector<SignedAdvert> listed;
    for (const Advert& advert : adverts) {
      listed.push_back({advert, {signers[advert.member].sign(advert_statement(setting, advert))}});
    }
    const Bytes from_site_0 = members[0].share(array_message(listed));
    members[1].share(array_message(listed));
    std::vector<SealedShares> sealed = {
        {0, read_array_message<SealedShares>(from_site_0, "shares")[0].cipher}, {2}};
    const Hash list =
        hash_parts("varfed adverts", {setting.study, bytes_of(setting.id), bytes_of_all(adverts)});
    const Secret key = derive(agree(secrets_of(2).cipher, adverts[1].cipher_key), "varfed shares",
                              {list, bytes_of(MemberId{2}), bytes_of(MemberId{1})});
    std::ranges::copy(encrypt_once(key, bytes_of(from_site_2)), sealed[1].cipher.begin());
    const Bytes sent = members[1].mask(array_message(sealed), {1001}, {});
    auto vector = read_array_message<Residue>(ByteView(sent).subspan(sizeof(Hash)), "a vector");
    field::subtract_stream(vector, mask_seed(secrets_of(1).self, setting, {}));
    return vector[0];
  }

  /// Site 1 adds its mask with site 0 and subtracts that with site 2, so equal seeds would cancel.
  void expect_masked_despite(const ExchangeKey& alias) {
    ASSERT_NE(alias, adverts[0].mask_key);
    ASSERT_EQ(agree(secrets_of(1).mask, alias), agree(secrets_of(1).mask, adverts[0].mask_key));
    adverts[2].mask_key = alias;
    EXPECT_NE(seen_of_site_1(), 1001);
  }

  SumSetting setting{.cohort = {0, 1, 2}, .threshold = 3};
  std::deque<Signer> signers;
  std::array<Verifier, 3> verifiers;
  std::deque<SecureRandom> randoms;
  std::deque<SumMember> members;
  std::vector<Advert> adverts;
};

TEST_F(ChosenKeys, AnothersKeyWithItsTopBitFlippedCancelsNoMask) {
  ExchangeKey alias = adverts[0].mask_key;
  alias.back() ^= 0x80;
  expect_masked_despite(alias);
}

TEST_F(ChosenKeys, AnothersKeyPlusAPointOfSmallOrderCancelsNoMask) {
  // Adding the point (0, 0), of order two, turns u into 1/u modulo 2²⁵⁵ − 19.
  ASSERT_EQ(to_hex(adverts[0].mask_key),
            "2879288c2a912e4302e7e60fcd8ac56732982421b8950ebd48511a952af3f405");
  expect_masked_despite(
      hex<ExchangeKey>("1a1eef27c7b30770a73109865daad1d14ce3e4ae2e8f68b2a17f902c4ffa1d69"));
}

TEST_F(ChosenKeys, AShareOutsideTheFieldIsRefusedAndNeverPassedOn) {
  EXPECT_TRUE(
      fails_with([&] { seen_of_site_1({.self_seed = {field::prime}}); }, "outside the field"));
}

}  // namespace
}  // namespace varfed::privacy
