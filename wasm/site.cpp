// A study's site, which federate/site.hpp says how to drive. worker/site.ts has the types of the
// JSON.
#include <nlohmann/json.hpp>

#include "classifications.hpp"
#include "federate/membership.hpp"

namespace varfed::wasm {
namespace {

using emscripten::val;
using nlohmann::json;
using std::string;

class Site {
 public:
  /// A coordinator has an empty `ledger` and null for `data`, which is otherwise Classifications.
  Site(const string& study, const string& key, const string& passphrase, const string& ledger,
       const val& data, const js::Uint8Array& stored)
      : study_(federate::read_study(study, "the study")),
        member_(study_, federate::read_key_file(key, passphrase, "this site's key"),
                ledger.empty() ? federate::Ledger{}
                               : federate::read_ledger(ledger, "this site's ledger"),
                data.isNull() ? std::vector<dataset::Dataset>()
                              : read_classifications(Classifications(data), &study_).datasets,
                js::copy_in(stored), privacy::system_entropy()) {}

  val receive(const js::Uint8Array& message, double now) {
    const federate::SiteStep step =
        member_.site.receive(js::copy_in(message), static_cast<federate::Time>(now));
    val messages = val::array();
    for (const Bytes& bytes : step.send) messages.call<void>("push", js::copy_out(bytes));
    val result = val::object();
    result.set("store", js::copy_out(step.store));
    result.set("send", messages);
    result.set("hangUp", step.hang_up);
    return result;
  }

  double disconnected(double now) {
    return static_cast<double>(member_.site.disconnected(static_cast<federate::Time>(now)));
  }

  /// The status and the curve, with what has been sent since the last call.
  string news() {
    json curve = json::array();
    for (const auto& [variant_class, sums, auc] : member_.learning.curve()) {
      curve.push_back({{"class", name_of(variant_class)}, {"round", sums}, {"auc", auc}});
    }
    return js::to_text({{"status", status()}, {"curve", curve}, {"sent", newly_sent()}});
  }

  js::Uint8Array model() const { return js::copy_out(model::save_model(member_.learning.model())); }
  string compare() const { return federate::comparison_json(member_.learning.compare()); }

 private:
  /// The site adds repeats to the last item, so that one may come again with more bytes.
  json newly_sent() {
    const std::vector<federate::Sent>& sent = member_.site.sent();
    json items = json::array();
    if (member_.site.status().bytes_sent == bytes_listed_) return items;
    bytes_listed_ = member_.site.status().bytes_sent;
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

  json status() const {
    constexpr std::array<std::string_view, 7> phases = {
        "connecting", "catching up", "waiting", "training", "following", "finished", "stopped"};
    const federate::SiteStatus& status = member_.site.status();
    return {{"phase", phases.at(static_cast<size_t>(status.phase))},
            {"message", status.message},
            {"notice", status.notice},
            {"round", status.round},
            {"rounds", member_.learning.planned_sums()},
            {"online", status.online},
            {"missing", status.missing},
            {"epsilonSpent", status.epsilon_spent}};
  }

  federate::Study study_;
  federate::Membership member_;
  size_t last_listed_ = 0;
  uint64_t bytes_listed_ = 0;
};

EMSCRIPTEN_BINDINGS(site) {
  emscripten::constant("heartbeatInterval", static_cast<int>(federate::heartbeat_interval));
  emscripten::constant("silenceLimit", static_cast<int>(federate::silence_limit));
  emscripten::class_<Site>("Site")
      .constructor<const string&, const string&, const string&, const string&, const val&,
                   const js::Uint8Array&>()
      .function("receive", &Site::receive)
      .function("disconnected", &Site::disconnected)
      .function("news", &Site::news)
      .function("model", &Site::model)
      .function("compare", &Site::compare);
}

}  // namespace
}  // namespace varfed::wasm
