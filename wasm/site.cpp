// A site's ledger, and its part in a study, which federate/site.hpp says how to drive.
// worker/site.ts has the types of the JSON.
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "classifications.hpp"
#include "federate/membership.hpp"

namespace varfed::wasm {
namespace {

using emscripten::val;
using nlohmann::json;
using std::string;

federate::PublicIdentity owner_of(const string& line) {
  return federate::read_public_key(line, "this site's key");
}

/// A key that has agreed to nothing has the ledger "".
federate::Ledger ledger_of(const string& file, const federate::PublicIdentity& owner) {
  if (file.empty()) return {owner.key};
  return federate::read_ledger(file, "this site's ledger", owner);
}

string describe_ledger(const string& file, const string& owner) {
  const federate::Ledger ledger = ledger_of(file, owner_of(owner));
  json studies = json::array();
  for (const auto& [study, name, agreed, rho, unit, closed] : ledger.reservations) {
    studies.push_back(
        {{"fingerprint", federate::fingerprint(study)},
         {"name", name},
         {"agreed", agreed},
         {"closed", closed},
         {"epsilon", rho ? json(privacy::epsilon_for(*rho, federate::ledger_delta)) : json()}});
  }
  const json limits = {{"leastCohort", ledger.limits.least_cohort},
                       {"largestEpsilon", ledger.limits.largest_epsilon},
                       {"totalEpsilon", ledger.limits.total_epsilon}};
  return js::to_text({{"limits", limits}, {"epsilon", ledger.epsilon()}, {"studies", studies}});
}

string restore_ledger(const string& file, const string& owner, const string& saved,
                      const string& name) {
  federate::Ledger ledger = ledger_of(file, owner_of(owner));
  ledger.merge(federate::read_ledger(saved, name, owner_of(owner)));
  return federate::write_ledger(ledger);
}

string with_limits(const string& file, const string& owner, const string& limits_json) {
  const json limits = json::parse(limits_json);
  federate::Ledger ledger = ledger_of(file, owner_of(owner));
  ledger.limits = {limits["leastCohort"], limits["largestEpsilon"], limits["totalEpsilon"]};
  // Reading it back checks the limits' ranges.
  return federate::write_ledger(ledger_of(federate::write_ledger(ledger), owner_of(owner)));
}

/// A site's ledger, with one study and the site's record of it.
struct Account {
  Account(const string& file, const string& owner, const string& study_file,
          const js::Uint8Array& stored)
      : ledger(ledger_of(file, owner_of(owner))),
        study(federate::read_study(study_file, "the study")),
        self(study.find(owner_of(owner))),
        record(federate::read_site_record(js::copy_in(stored), study, self)) {}

  federate::Ledger ledger;
  federate::Study study;
  privacy::MemberId self;
  federate::SiteRecord record;
};

/// What joining would do to the ledger. Throws what would forbid it.
string preview_ledger(const string& file, const string& owner, const string& study_file,
                      const js::Uint8Array& stored, double now) {
  auto [ledger, study, self, record] = Account(file, owner, study_file, stored);
  federate::check_version(study);
  const federate::Reservation* held = ledger.find(study, record);
  json preview = {{"resumes", held != nullptr},
                  {"closed", held != nullptr && held->closed},
                  {"paysAgain", held == nullptr && ledger.holds(study)}};
  if (held == nullptr && study.members[self].has_data)
    ledger.reserve(study, static_cast<federate::Time>(now));
  preview["total"] = ledger.epsilon();
  return js::to_text(preview);
}

string withdraw(const string& file, const string& owner, const string& study_file,
                const js::Uint8Array& stored) {
  Account account(file, owner, study_file, stored);
  account.ledger.close(account.study, account.record);
  return federate::write_ledger(account.ledger);
}

/// `given` is worker/site.ts's Joining, with its data and its log opened.
federate::Joining joining_of(const val& given, const io::RangeSource* log, double now) {
  const federate::Study study = federate::read_study(given["study"].as<string>(), "the study");
  const federate::Identity identity = federate::read_key_file(
      given["key"].as<string>(), given["passphrase"].as<string>(), "this site's key");
  return {.study = study,
          .identity = identity,
          .ledger = ledger_of(given["ledger"].as<string>(), identity.public_half()),
          .record = js::copy_in(js::Uint8Array(given["record"])),
          .log = log,
          .allow_no_noise = given["allowNoNoise"].as<bool>(),
          .protect_rows = given["protectRows"].as<bool>(),
          .read_rows = [=] { return read_classifications(Classifications(given["data"]), &study); },
          .start = read_start(js::Uint8Array(given["start"])),
          .now = static_cast<federate::Time>(now),
          .entropy = privacy::system_entropy()};
}

class Membership {
 public:
  Membership(const val& given, const string& owner, double now)
      : owner_(owner_of(owner)),
        member_(joining_of(given, js::range_source(js::Ranges(given["log"])).get(), now)) {}

  val agree(const string& file) {
    federate::Ledger ledger = ledger_of(file, owner_);
    val result = val::object();
    result.set("record", js::copy_out(member_.agree(ledger)));
    result.set("ledger", federate::write_ledger(ledger));
    return result;
  }

  string release_unspent(const string& file) const {
    federate::Ledger ledger = ledger_of(file, owner_);
    member_.release_unspent(ledger);
    return federate::write_ledger(ledger);
  }

  val receive(const js::Uint8Array& message, double now) {
    const federate::SiteStep step =
        member_.site().receive(js::copy_in(message), static_cast<federate::Time>(now));
    val messages = val::array();
    for (const Bytes& bytes : step.send) messages.call<void>("push", js::copy_out(bytes));
    val result = val::object();
    result.set("store", js::copy_out(step.store));
    result.set("log", js::copy_out(step.log));
    result.set("send", messages);
    result.set("hangUp", step.hang_up);
    return result;
  }

  double disconnected(double now) {
    return static_cast<double>(member_.site().disconnected(static_cast<federate::Time>(now)));
  }

  /// The status and the curve, with what has been sent since the last call.
  string news() {
    json curve = json::array();
    for (const auto& [variant_class, sums, auc] : member_.learning().curve()) {
      curve.push_back({{"class", name_of(variant_class)}, {"round", sums}, {"auc", auc}});
    }
    return js::to_text({{"status", status()}, {"curve", curve}, {"sent", newly_sent()}});
  }

  /// As text, since JavaScript's numbers cannot hold what is sent.
  string last_update() {
    json entries = json::array();
    for (const auto& [own, noised, sent] : member_.site().last_update()) {
      entries.push_back(
          {{"own", text("{}", own)}, {"noised", text("{}", noised)}, {"sent", text("{}", sent)}});
    }
    return js::to_text(entries);
  }

  js::Uint8Array model() const {
    return js::copy_out(model::save_model(member_.learning().model()));
  }
  string compare() const { return federate::comparison_json(member_.learning().compare()); }

 private:
  /// The site adds repeats to the last item, so that one may come again with more bytes.
  json newly_sent() {
    const std::vector<federate::Sent>& sent = member_.site().sent();
    json items = json::array();
    if (member_.site().status().bytes_sent == bytes_listed_) return items;
    bytes_listed_ = member_.site().status().bytes_sent;
    for (size_t index = last_listed_; index < sent.size(); ++index) {
      const federate::Sent& item = sent[index];
      items.push_back({{"index", index},
                       {"time", item.time},
                       {"what", item.what},
                       {"round", item.round + 1},
                       {"attempt", item.attempt},
                       {"bytes", item.bytes}});
      last_listed_ = index;
    }
    return items;
  }

  json status() {
    constexpr std::array<std::string_view, 7> phases = {
        "connecting", "catching up", "waiting", "training", "following", "finished", "stopped"};
    const federate::SiteStatus& status = member_.site().status();
    return {{"phase", phases.at(static_cast<size_t>(status.phase))},
            {"message", status.message},
            {"advice", status.advice},
            {"notice", status.notice},
            {"spares", status.spares},
            {"usable", member_.has_result()},
            {"round", status.round},
            {"rounds", member_.learning().planned_sums()},
            {"online", status.online},
            {"missing", status.missing},
            {"epsilonSpent", status.epsilon_spent}};
  }

  federate::PublicIdentity owner_;
  federate::Membership member_;
  size_t last_listed_ = 0;
  uint64_t bytes_listed_ = 0;
};

EMSCRIPTEN_BINDINGS(site) {
  emscripten::constant("heartbeatInterval", static_cast<int>(federate::heartbeat_interval));
  emscripten::constant("silenceLimit", static_cast<int>(federate::silence_limit));
  emscripten::function("describeLedger", describe_ledger);
  emscripten::function("restoreLedger", restore_ledger);
  emscripten::function("ledgerWithLimits", with_limits);
  emscripten::function("previewLedger", preview_ledger);
  emscripten::function("withdraw", withdraw);
  emscripten::class_<Membership>("Membership")
      .constructor<const val&, const string&, double>()
      .function("agree", &Membership::agree)
      .function("releaseUnspent", &Membership::release_unspent)
      .function("receive", &Membership::receive)
      .function("disconnected", &Membership::disconnected)
      .function("news", &Membership::news)
      .function("lastUpdate", &Membership::last_update)
      .function("model", &Membership::model)
      .function("compare", &Membership::compare);
}

}  // namespace
}  // namespace varfed::wasm
