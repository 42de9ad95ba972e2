// What members of a study get from one another and from the aggregator.
#include "federate/contributor.hpp"
#include "federate/document.hpp"
#include "federate/journal.hpp"
#include "federate/membership.hpp"
#include "support/generated_rows.hpp"
#include "support/study_world.hpp"
#include "target.hpp"

namespace varfed::fuzz {
namespace {

using namespace testing;

constexpr size_t site_count = 3;
const ToyPlan toy_plan{.rounds = 2, .length = 2};

const federate::Identity& creator() {
  static const federate::Identity identity = identity_of(0);
  return identity;
}

/// Its hash is fixed, since sealing draws fresh keys and a corpus must fit the next run too.
const federate::Study& toy_study() {
  static const federate::Study study = [] {
    federate::Study made = signed_study(terms_for(site_count));
    made.hash = {};
    return made;
  }();
  return study;
}

/// Signs whatever terms the file has, as a careless or dishonest creator could.
void run_study(std::string_view input) {
  federate::Document file = federate::Document::parse(input, "study");
  const privacy::Hash hash =
      privacy::hash_parts("varfed study", {as_bytes(file.object("terms").canonical())});
  const federate::Study study = federate::read_study(
      file.set_bytes("signature", creator().signer.sign(hash)).canonical(), "study");
  federate::consent_text(study);
  study.cohort_of(study.sampling.first_round, false);
  federate::Ledger ledger{.limits = {.allow_no_noise = true}};
  ledger.reserve(study, study_start);
  federate::StudyLearning learning(federate::learning_plan(study), {});
  const federate::StudySite site(study, creator(), ledger.limits, federate::site_learning(learning),
                                 {}, entropy_from(1));
  learning.next_sum();
}

void run_study_files(std::string_view input) {
  const std::string_view kind = take_kind(input);
  if (kind == "study") {
    run_study(input);
  } else if (kind == "key") {
    federate::read_key_file(input, "", "key");
  } else if (kind == "public") {
    const federate::PublicIdentity owner = federate::read_public_key(input, "a.pub");
    require(federate::read_public_key(federate::write_public_key(owner), "copy").name == owner.name,
            "a public key's copy is the same");
  } else if (kind == "ledger") {
    const federate::Ledger ledger = federate::read_ledger(input, "ledger", creator().public_half());
    require(ledger.epsilon() >= 0, "a ledger's epsilon is a number");
    federate::write_ledger(ledger);
  } else {
    federate::read_site_record(as_bytes(input), toy_study(), 0);
  }
}

std::vector<std::string> study_file_seeds() {
  std::vector<std::string> seeds;
  federate::StudyTerms terms = terms_for(site_count);
  terms.schemas = {{features::VariantClass::any, {{generated_rows(0, 1).schema.groups[0]}}}};
  federate::Ledger ledger{creator().signer.public_key()};
  for (const char* learner : {"trees", "mlp", "neural-forest"}) {
    for (const bool noised : {false, true}) {
      terms.learning = text(R"({{"learner": "{}"}})", learner);
      terms.budget = noised ? std::optional(privacy::Budget{}) : std::nullopt;
      const std::string file = federate::create_study(terms, creator(), entropy_from(1));
      seeds.push_back("study\n" + federate::Document::parse(file, "study").canonical());
      if (noised) ledger.reserve(federate::read_study(file, "study"), study_start);
    }
  }
  seeds.push_back("key\n" + federate::write_key_file(creator(), "", entropy_from(1)));
  seeds.push_back("public\n" + federate::write_public_key(creator().public_half()));
  seeds.push_back("ledger\n" + federate::write_ledger(ledger));
  seeds.push_back("record\n" + to_string(federate::write_site_record({}, toy_study(), 0)));
  return seeds;
}

/// Gives records that follow their sizes the journal's checksums.
Bytes framed(std::string_view records) {
  Bytes log;
  for (ByteReader in(as_bytes(records), "records"); in.remaining() > 0;) {
    const Bytes record = federate::frame_record(in.get_array<uint8_t>());
    log.insert(log.end(), record.begin(), record.end());
  }
  return log;
}

/// As if enough sites had signed each sum.
void replay_unsigned(const io::RangeSource& log) {
  ToyLearning learning(toy_plan, 0);
  federate::Replay replay(toy_study(), creator(), learning.as_learning());
  federate::scan_journal(log, [&](ByteView bytes, uint64_t /*end*/) {
    federate::LogRecord record = federate::read_log_record(bytes, toy_study(), log.name());
    if (auto* sum = std::get_if<privacy::PaddedSum>(&record)) {
      const privacy::Hash statement = privacy::survivor_statement(
          federate::sum_setting(toy_study(), replay.head(), sum->id), sum->basis, sum->survivors);
      for (auto& [member, attestation] : sum->endorsements) {
        attestation = replay.verifier().attest(identity_of(member).signer, statement);
      }
    }
    replay.apply(std::move(record));
  });
}

void run_logs(std::string_view input) {
  const bool is_whole = take_kind(input) == "log";
  const io::MemoryRangeSource log("log",
                                  is_whole ? Bytes(input.begin(), input.end()) : framed(input));
  accepts([&] { federate::Aggregator(toy_study(), {}, log, entropy_from(1)).tick(study_start); });
  replay_unsigned(log);
}

std::vector<std::string> log_seeds() {
  World world(toy_study(), toy_plan);
  world.start_all();
  world.settle();
  ByteWriter records;
  federate::scan_journal(io::MemoryRangeSource("log", world.log),
                         [&](ByteView record, uint64_t /*end*/) { records.put_array(record); });
  return {"log\n" + to_string(world.log), "records\n" + to_string(records.bytes())};
}

/// Runs a study, and shows `visit` each message in either direction with its number.
void run_world(const std::function<void(uint8_t, Bytes&)>& visit) {
  constexpr int most_exchanges = 40;
  World world(toy_study(), toy_plan);
  size_t number = 0;
  world.on_sent = world.on_answer = [&](size_t /*member*/, Bytes& message) {
    if (number <= UINT8_MAX) visit(static_cast<uint8_t>(number++), message);
  };
  world.start_all();
  for (int count = 0; count < most_exchanges && world.exchange();) ++count;
  for (const WorldMember& member : world.members) {
    const auto& sums = member.learning->sums;
    for (size_t round = 0; round < sums.size(); ++round) {
      int64_t sum = 0;
      for (size_t site = 0; site < site_count; ++site) sum += ToyLearning::value(site, round, 0);
      require(sums[round][0] == sum, "a site absorbs the right sum or none");
    }
  }
}

/// The input is the number of a message in a study, and what arrives in its place.
void run_messages(std::string_view input) {
  ByteReader in(as_bytes(input), "input");
  const auto replaced = in.get<uint8_t>();
  const ByteView forged = in.get_raw(in.remaining());
  require(std::ranges::equal(federate::wire::write(federate::wire::read(forged)), forged),
          "a message has one form");
  run_world([&](uint8_t number, Bytes& message) {
    if (number == replaced) message.assign(forged.begin(), forged.end());
  });
}

std::vector<std::string> message_seeds() {
  std::vector<std::string> seeds;
  run_world([&](uint8_t number, const Bytes& message) {
    if (number % site_count == 0) seeds.push_back(static_cast<char>(number) + to_string(message));
  });
  return seeds;
}

}  // namespace

const Target study_files{"study_files", run_study_files, study_file_seeds};
const Target logs{"logs", run_logs, log_seeds};
const Target messages{"messages", run_messages, message_seeds};

}  // namespace varfed::fuzz
