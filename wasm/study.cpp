// Keys and study files. worker/study.ts has the types of the JSON.
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "classifications.hpp"
#include "federate/membership.hpp"
#include "learn/settings.hpp"
#include "pack/pack.hpp"
#include "privacy/accountant.hpp"

namespace varfed::wasm {
namespace {

using emscripten::val;
using nlohmann::json;
using std::string;

json public_key_json(const federate::PublicIdentity& owner) {
  return {{"name", owner.name},
          {"line", federate::write_public_key(owner)},
          {"fingerprint", federate::fingerprint(owner.key)}};
}

string locked(const federate::Identity& identity, const string& passphrase) {
  privacy::check_passphrase(passphrase);
  return federate::write_key_file(identity, passphrase, privacy::system_entropy());
}

string new_key(const string& name, const string& passphrase) {
  return locked(federate::new_identity(trim(name), privacy::system_entropy()), passphrase);
}

/// A backup that has no passphrase is given this one.
string restore_key(const string& file, const string& name, const string& passphrase) {
  return locked(federate::read_key_file(file, passphrase, name), passphrase);
}

string describe_key(const string& file, const string& name) {
  const federate::KeyFileSummary summary = federate::summarise_key_file(file, name);
  return js::to_text(
      {{"publicKey", public_key_json(summary.owner)}, {"locked", summary.needs_passphrase}});
}

string describe_public_key(const string& line, const string& name) {
  return js::to_text(public_key_json(federate::read_public_key(line, name)));
}

/// `example` is null, or classifications that show the features.
string new_study(const string& draft_json, const string& key, const string& passphrase,
                 const val& pack_files, const val& example, const js::Uint8Array& start) {
  const federate::Identity creator = federate::read_key_file(key, passphrase, "this site's key");
  const json draft = json::parse(draft_json);
  json learning = draft["learning"];
  learning["settings"] = json::parse(learn::settings_json({draft["settings"].get<string>()}));
  federate::LearningChoice choice = federate::read_choice(js::to_text(learning));
  choice.start_model = read_start(start);
  federate::StudyTerms terms{.name = draft["name"],
                             .aggregator = draft["aggregator"],

                             .budget = std::nullopt,
                             .colluders = draft["colluders"],
                             .deadline = draft["deadline"]};
  if (!draft["epsilon"].is_null()) terms.budget = privacy::Budget{draft["epsilon"], draft["delta"]};
  for (const json& member : draft["members"]) {
    terms.members.push_back(
        {federate::read_public_key(member["line"].get<string>(), "a key"), member["hasData"]});
  }
  std::vector<pack::Pack> packs;
  for (const auto& ranges : emscripten::vecFromJSArray<js::Ranges>(pack_files)) {
    packs.emplace_back(js::range_source(ranges));
  }
  const auto list = [&draft](const char* key) { return split_lists({draft[key].get<string>()}); };
  const dataset::LabelledOptions features{.groups = list("groups"),
                                          .columns = list("columns"),
                                          .column_groups = list("columnGroups"),
                                          .categories = list("categories"),
                                          .classes = draft["classes"]};
  federate::ExampleRows rows;
  if (!example.isNull())
    rows = [&] { return read_example(Classifications(example), features).datasets; };
  federate::set_learning(
      terms, federate::plan_learning(choice, terms.budget.has_value(), packs, features, rows),
      packs);
  return federate::create_study(std::move(terms), creator, privacy::system_entropy(),
                                choice.start_model);
}

string describe_study(const string& file, const string& name, const string& own_key) {
  const federate::Study study = federate::read_study(file, name);
  federate::check_version(study);
  json members = json::array();
  for (const auto& member : study.members) {
    members.push_back({{"name", member.name}, {"hasData", member.has_data}});
  }
  json packs = json::array();
  for (const auto& [build, print] : study.packs) {
    packs.push_back({{"build", build}, {"fingerprint", print}});
  }
  const federate::LearningTerms learning = federate::learning_plan(study).terms;
  json consent = json::array();
  for (const auto& [title, lines, warning] : federate::consent_terms(study)) {
    consent.push_back({{"title", title}, {"lines", lines}, {"warning", warning}});
  }
  return js::to_text({{"name", study.name},
                      {"fingerprint", federate::fingerprint(study.hash)},
                      {"aggregator", study.aggregator},
                      {"deadline", federate::format_time(study.deadline)},
                      {"epsilon", study.budget ? json(study.budget->epsilon) : json()},
                      {"members", members},
                      {"self", study.find(federate::read_public_key(own_key, "this site's key"))},
                      {"packs", packs},
                      {"start", learning.start == federate::Start::file ? learning.start_hash : ""},
                      {"consent", consent}});
}

/// What a site is told of its rows before it agrees.
string preview_rows(const string& file, const Classifications& data, const js::Uint8Array& start) {
  const federate::Study study = federate::read_study(file, "the study");
  dataset::Labelled rows = read_classifications(data, &study);
  const federate::RowsInUse used = federate::describe_rows(study, rows);
  const federate::StudyLearning learning(federate::learning_plan(study, read_start(start)),
                                         std::move(rows.datasets));
  constexpr std::array<std::string_view, 3> levels = {"note", "warning", "stop"};
  json findings = json::array();
  for (const auto& [sentence, level] : learning.findings()) {
    findings.push_back({{"text", sentence}, {"level", levels.at(static_cast<size_t>(level))}});
  }
  return js::to_text({{"loneRows", used.lone_rows}, {"lines", used.lines}, {"findings", findings}});
}

EMSCRIPTEN_BINDINGS(study) {
  using emscripten::function;
  function("newKey", new_key);
  function("restoreKey", restore_key);
  function("describeKey", describe_key);
  function("describePublicKey", describe_public_key);
  function("newStudy", new_study);
  function("describeStudy", describe_study);
  function("previewRows", preview_rows);
}

}  // namespace
}  // namespace varfed::wasm
