// Keys, study files, journals and addresses.
#include "federate/membership.hpp"
#include "support/errors.hpp"
#include "world_checks.hpp"

namespace varfed::federate {
namespace {

using namespace testing;

std::string replaced(std::string in, std::string_view from, std::string_view to) {
  EXPECT_NE(in.find(from), std::string::npos) << from;
  for (size_t at = in.find(from); at != std::string::npos; at = in.find(from, at + to.size())) {
    in.replace(at, from.size(), to);
  }
  return in;
}

TEST(Keys, AKeyFileOpensWithItsPassphraseAloneAndHidesItsSecret) {
  const Identity identity = new_identity("Hôpital Nord", entropy_from(1));
  const std::string locked = write_key_file(identity, "correct horse", entropy_from(2));
  EXPECT_EQ(locked.find(privacy::to_hex(identity.signer.seed())), std::string::npos);
  EXPECT_TRUE(summarise_key_file(locked, "a.key").needs_passphrase);
  EXPECT_EQ(read_key_file(locked, "correct horse", "a.key").signer.seed(), identity.signer.seed());
  EXPECT_TRUE(
      fails_with([&] { read_key_file(locked, "wrong", "a.key"); }, "not the passphrase of a.key"));
  const std::string greedy = replaced(locked, "\"mebibytes\": 64", "\"mebibytes\": 64000");
  EXPECT_TRUE(fails_with([&] { read_key_file(greedy, "x", "a.key"); }, "mebibytes"));
}

TEST(Keys, APublicKeySurvivesEmailAndATypoIsCaught) {
  const PublicIdentity owner = identity_of(1).public_half();
  const std::string line = write_public_key(owner);
  for (const std::string& sent :
       {line, "\xef\xbb\xbf" + line + "\r\n", "Ours:\n  " + line + " \nRegards",
        replaced(line, " Site", "\r\nSite")}) {
    EXPECT_EQ(write_public_key(read_public_key(sent, "b.pub")), line);
  }
  std::string typo = line;
  typo[20] = typo[20] == '0' ? '1' : '0';
  EXPECT_TRUE(fails_with([&] { read_public_key(typo, "b.pub"); }, "b.pub is mistyped"));
  EXPECT_TRUE(fails_with([&] { read_public_key(line.substr(0, 50), "b.pub"); }, "cut short"));
  EXPECT_TRUE(fails_with([&] { read_public_key(line + "\n" + line, "b.pub"); }, "more than one"));
  const std::string secret = write_key_file(identity_of(1), "", {});
  EXPECT_TRUE(fails_with([&] { read_public_key(secret, "b.key"); }, "must stay with its owner"));
  EXPECT_TRUE(fails_with([&] { read_key_file(line, "", "b.pub"); }, "is a public key"));
}

TEST(Keys, AFingerprintHas192BitsAndAShorterOneIsNotAccepted) {
  const privacy::Hash hash = privacy::hash_parts("any", {});
  const std::string digits = privacy::to_hex(hash);
  EXPECT_EQ(replaced(fingerprint(hash), "-", ""), digits.substr(0, 48));
  EXPECT_TRUE(is_fingerprint_of(digits.substr(0, 48), hash));
  EXPECT_FALSE(is_fingerprint_of(digits.substr(0, 32), hash));
}

TEST(Keys, ANameCannotDisguiseTheTextAroundIt) {
  for (const char* name : {"A\nε = 0.1", "A\x1b[2J", "A\xe2\x80\xae", "A\xc2\x9b", "A\xff",
                           "A\xc0\xaf", "A\xe2\x80", " A", ""}) {
    EXPECT_TRUE(fails_with([name] { check_name(name); }, "name")) << name;
  }
  check_name("東京 <b>&\"Ünï\"");
}

StudyTerms full_terms() {
  StudyTerms terms = terms_for(4, 1);
  terms.budget = {2.5, 1e-7};
  terms.packs = {{"GRCh37", "aaaa"}, {"GRCh38", "bbbb"}};
  terms.schemas = {{features::VariantClass::coding, {{{"group", "track", 2, {{"x", -0.1F, 7}}}}}}};
  return terms;
}

TEST(StudyFile, HoldsItsTermsHoweverItIsLaidOut) {
  const StudyTerms terms = full_terms();
  const std::string file = write_study(terms, identity_of(4), entropy_from(0));
  const Study study = read_study(file, "study.json");
  EXPECT_EQ(study.schemas, terms.schemas);
  EXPECT_EQ(study.budget, terms.budget);
  EXPECT_EQ(study.creator, 4);
  EXPECT_EQ(study.sites().size(), 4);
  EXPECT_EQ(read_study("\xef\xbb\xbf" + replaced(file, "\n", "\r\n\t"), "copy").hash, study.hash);
  EXPECT_EQ(study.open_key(identity_of(0)), study.open_key(identity_of(4)));
  EXPECT_EQ(file.find(privacy::to_hex(study.open_key(identity_of(0)))), std::string::npos);
}

TEST(StudyFile, NoTermCanBeChangedAfterSigning) {
  const std::string file = write_study(full_terms(), identity_of(0), entropy_from(0));
  for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
           {"2.5", "25"},
           {"Site 2", "Site 9"},
           {"8470", "8471"},
           {"bbbb", "cccc"},
           {"\"creator\": 0", "\"creator\": 1"},
           {"\"has_data\": false", "\"has_data\": true"},
           {"\"learning\": {}", R"("learning": {"learner": "mlp"})"}}) {
    const std::string changed = replaced(file, from, to);
    EXPECT_TRUE(fails_with([&] { read_study(changed, "s.json"); }, "s.json has been changed"))
        << from;
  }
}

TEST(StudyFile, AMemberThatWasGivenAnotherStudyKeyNotices) {
  Study study = signed_study(terms_for(3));
  study.sealed_keys[1] = privacy::seal_to(identity_of(1).public_half().key, entropy_from(5));
  EXPECT_TRUE(fails_with([&] { study.open_key(identity_of(1)); }, "does not give Site 1"));
}

TEST(StudyFile, TermsThatCannotKeepThePromisesAreRefused) {
  const auto refused = [](const std::function<void(StudyTerms&)>& change, std::string_view cause) {
    StudyTerms terms = full_terms();
    change(terms);
    return fails_with([&] { signed_study(terms); }, cause);
  };
  EXPECT_TRUE(refused([](auto& terms) { terms = terms_for(2, 3); }, "at least 3 sites with data"));
  EXPECT_TRUE(refused([](auto& terms) { terms = terms_for(101); }, "at most 100"));
  EXPECT_TRUE(refused([](auto& terms) { terms.colluders = 3; }, "at least 5 sites"));
  EXPECT_TRUE(refused([](auto& terms) { terms.colluders = 0; }, "from 1"));
  EXPECT_TRUE(refused([](auto& terms) { terms.sampling.cohort = 2; }, "from 3 to 4"));
  EXPECT_TRUE(refused([](auto& terms) { terms.members[1] = terms.members[2]; }, "listed twice"));
  const auto negated = [](auto& terms) {
    terms.members[1].key = terms.members[2].key;
    terms.members[1].key.back() ^= 0x80;
  };
  EXPECT_TRUE(refused(negated, "listed twice"));
  // A point of order four.
  EXPECT_TRUE(refused([](auto& terms) { terms.members[1].key = {}; }, "not a public key"));
  EXPECT_TRUE(refused([](auto& terms) { terms.members[1].name = "site 2"; }, "two members"));
  EXPECT_TRUE(refused([](auto& terms) { terms.budget->epsilon = NAN; }, "ε must be"));
  EXPECT_TRUE(refused([](auto& terms) { terms.aggregator = "ws://host.example"; }, "needs wss://"));
}

TEST(StudyFile, ABadFileGetsAnErrorThatNamesIt) {
  const std::string file = write_study(full_terms(), identity_of(0), entropy_from(0));
  const auto refused = [](const std::string& bad, std::string_view cause) {
    return fails_with([&] { read_study(bad, "s.json"); }, cause);
  };
  EXPECT_TRUE(refused(file.substr(0, 200), "s.json is cut short or is not JSON, at line"));
  EXPECT_TRUE(refused(std::string(50'000, '[') + std::string(50'000, ']'), "s.json nests"));
  EXPECT_TRUE(refused(write_ledger({}), "not a varfed study file"));
  EXPECT_TRUE(refused(replaced(file, "\n \"version\": 2", "\n \"version\": 3"), "later varfed"));
  Random random(3);
  for (int trial = 0; trial < 300; ++trial) {
    std::string damaged = file;
    const size_t at = file.find_first_not_of(" \n", random.below(file.size() - 2));
    damaged[at] = damaged[at] == '"' ? '{' : '"';
    EXPECT_TRUE(refused(damaged, "s.json"));
  }
}

TEST(Consent, SaysWhoWhatAndAtWhatEpsilonOrWhatNoNoiseExposes) {
  StudyTerms terms = full_terms();
  const auto consent = [&terms] {
    const Study study = read_study(create_study(terms, identity_of(0), {}), "study.json");
    EXPECT_NE(consent_text(study).find(fingerprint(study.hash)), std::string::npos);
    return consent_text(study);
  };
  const std::string noised = consent();
  for (const char* words :
       {"Site 4 (no data)", "ws://127.0.0.1:8470", "ε = 2.5", "at least 3 sites",
        "as few as 2 other sites", "own noised totals", " MB", "2027-01-16 08:00 UTC"}) {
    EXPECT_NE(noised.find(words), std::string::npos) << words << " is not in\n" << noised;
  }
  terms.budget.reset();
  EXPECT_NE(consent().find("NO NOISE\n  The members see exact sums"), std::string::npos);
}

TEST(Membership, AnotherPackIsStoppedBeforeRoundOneAndNamed) {
  const Study study = read_study(create_study(full_terms(), identity_of(0), {}), "study.json");
  check_pack(study, StudyPack{"GRCh38", "bbbb"});
  EXPECT_TRUE(fails_with([&] { check_pack(study, StudyPack{"GRCh38", "cccc"}); },
                         "or the GRCh38 pack bbbb, and this site has the GRCh38 pack cccc"));
  EXPECT_TRUE(fails_with([&] { check_pack(study, {}); }, "this site has none"));
}

/// Site 1 at the door of a study, with three rows: two of one patient, and one of another.
class JoiningAStudy : public ::testing::Test {
 protected:
  JoiningAStudy() {
    rows.datasets = {{features::VariantClass::coding,
                      study.schemas[0].schema,
                      {1, 2, 3},
                      {1, 0, 1},
                      {{.patient = 7}, {.patient = 7}, {.patient = 9}}}};
  }

  Membership prepare() {
    return Membership({.study = study,
                       .identity = identity_of(1),
                       .ledger = ledger,
                       .record = record,
                       .protect_rows = protect_rows,
                       .read_rows = [this] { return rows; },
                       .now = ++now});
  }
  void join() { record = prepare().agree(ledger); }
  auto refused(std::string_view cause) {
    return fails_with([this] { join(); }, cause);
  }

  Study study = read_study(create_study(full_terms(), identity_of(0), {}), "study.json");
  dataset::Labelled rows{.patient_column = "Hospital No", .columns_read = {"Hospital No", "x"}};
  Ledger ledger{identity_of(1).public_half().key};
  Bytes record;
  bool protect_rows = false;
  Time now = study_start;
};

TEST_F(JoiningAStudy, NothingRunsBeforeConsentAndResumingCostsNothing) {
  Membership member = prepare();
  EXPECT_TRUE(member.needs_consent());
  EXPECT_TRUE(fails_with([&] { member.site(); }, "has not agreed"));
  record = member.agree(ledger);
  EXPECT_FALSE(prepare().needs_consent());
  join();
  EXPECT_EQ(ledger.reservations.size(), 1);
}

TEST_F(JoiningAStudy, RowsThatDoNotFitReserveNothing) {
  rows.datasets[0].schema.groups[0].version = 3;
  EXPECT_TRUE(refused("coding"));
  EXPECT_TRUE(ledger.reservations.empty());
}

TEST_F(JoiningAStudy, ASiteWithItsLedgerButNotItsRecordPaysAgain) {
  join();
  record.clear();
  EXPECT_TRUE(prepare().needs_consent() && prepare().pays_again());
  join();
  EXPECT_EQ(ledger.reservations.size(), 2);
}

TEST_F(JoiningAStudy, OnceItsBudgetIsReleasedASiteSendsNoKeysEvenWithoutItsRecord) {
  join();
  ledger.close(study, read_site_record(record, study, 1));
  EXPECT_EQ(ledger.epsilon(), 0);
  record.clear();
  Membership member = prepare();
  member.agree(ledger);
  EXPECT_EQ(ledger.reservations.size(), 1);
  member.site().receive(wire::write(wire::Challenge{.study = study.hash}), now);
  const wire::Reply asking{.turn = 1, .head = {.hash = study.hash}, .tasks = {{}}};
  const SiteStep step = member.site().receive(wire::write(asking), now);
  EXPECT_TRUE(answers_in(step.send.at(0)).empty());
  EXPECT_EQ(member.site().status().phase, SitePhase::following);
}

TEST_F(JoiningAStudy, TheBudgetComesBackAtTheDeadlineAndNotBefore) {
  Membership member = prepare();
  member.agree(ledger);
  member.site().disconnected(now);
  member.release_unspent(ledger);
  EXPECT_GT(ledger.epsilon(), 2);
  member.site().disconnected(study.deadline);
  member.release_unspent(ledger);
  EXPECT_EQ(ledger.epsilon(), 0);
}

TEST_F(JoiningAStudy, PatientsAreCountedAndProtectingRowsIsAChoice) {
  EXPECT_EQ(describe_rows(study, rows).lines.at(0), "Columns read: Hospital No, x.");
  EXPECT_NE(describe_rows(study, rows).lines.at(1).find("with 2 patients"), std::string::npos);
  rows.datasets[0].info[2].patient = 0;
  EXPECT_TRUE(refused("--protect-rows"));
  protect_rows = true;
  join();
  protect_rows = false;
  EXPECT_FALSE(prepare().needs_consent());
}

TEST_F(JoiningAStudy, ASiteCannotResumeWithAnotherPatientColumn) {
  join();
  protect_rows = true;
  for (const char* other : {"Sample", ""}) {
    rows.patient_column = other;
    EXPECT_TRUE(refused("began the study with the patient column"));
  }
}

TEST(Journal, ATornWriteLosesOnlyItselfAndOtherDamageIsAnError) {
  Bytes whole = frame_record(as_bytes("first"));
  const size_t first_end = whole.size();
  const Bytes second = frame_record(as_bytes("second"));
  whole.insert(whole.end(), second.begin(), second.end());
  const auto sound_size = [](Bytes bytes) {
    return scan_journal(io::MemoryRangeSource("the log", std::move(bytes)),
                        [](ByteView, uint64_t) {});
  };
  for (size_t size = first_end; size < whole.size(); ++size) {
    EXPECT_EQ(sound_size({whole.begin(), whole.begin() + static_cast<ptrdiff_t>(size)}), first_end);
  }
  for (size_t at = 0; at < whole.size(); ++at) {
    Bytes damaged = whole;
    damaged[at] ^= 4;
    EXPECT_TRUE(fails_with([&] { sound_size(damaged); }, "the log is damaged at byte"));
  }
  whole.resize(200);
  EXPECT_EQ(sound_size(whole), first_end + second.size());
}

TEST(Journal, TheAggregatorRefusesAnotherStudysLog) {
  World world(signed_study(terms_for(3)));
  world.study = signed_study(terms_for(3), 1);
  EXPECT_TRUE(fails_with([&] { world.start_aggregator(); }, "belongs to another study"));
}

TEST(Address, TlsIsRequiredOffLoopback) {
  EXPECT_EQ(parse_address("wss://host.example").port, 443);
  EXPECT_EQ(parse_address("wss://host.example:8470/a/b").path, "/a/b");
  EXPECT_EQ(parse_address("ws://[::1]:9").host, "::1");
  EXPECT_FALSE(parse_address("ws://localhost:9").tls);
  for (const char* url :
       {"ws://127.0.0.1.host.example", "ws://127.0.0.1@host.example", "ws://127.host.example",
        "ws://localhost.example", "https://host.example", "wss://", "wss://host.example:0",
        "wss://host.example:99999", "wss://[::1", "wss://host.example/a\r\nb"}) {
    EXPECT_TRUE(fails_with([url] { parse_address(url); }, "wss://")) << url;
  }
}

}  // namespace
}  // namespace varfed::federate
