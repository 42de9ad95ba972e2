#include "study/reports.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "federate/document.hpp"

namespace varfed::native {
namespace {

std::string state_of(const federate::Study& study, const federate::Rounds& rounds) {
  if (rounds.ended()) return "finished";
  if (rounds.stopped() != federate::wire::Reason::none)
    return text("stopped: {}", explain(rounds.stopped()));
  if (rounds.paused()) return text("paused, waiting for {}", study.names(rounds.missing()));
  constexpr std::array<std::string_view, 5> stages = {"keys", "shares", "vectors", "signatures",
                                                      "unmasking shares"};
  return text("collecting {}", stages.at(static_cast<size_t>(rounds.stage())));
}

std::string_view state_of(const federate::Presence& presence) {
  if (presence.standing == federate::wire::Standing::finished) return "has the model";
  if (!presence.online) return presence.seen ? "offline" : "not seen";
  return presence.standing == federate::wire::Standing::spent ? "budget spent" : "online";
}

}  // namespace

std::string event_line(const federate::Aggregator& aggregator, const federate::Event& event,
                       federate::Time now) {
  federate::Document line;
  line.set_number("time", static_cast<double>(now) / 1000).set_string("event", event.name);
  line.set_integer("rounds", aggregator.rounds().head().rounds);
  line.set_integer("attempt", aggregator.rounds().attempt());
  if (event.member) line.set_string("member", aggregator.study().members[*event.member].name);
  if (!event.detail.empty()) line.set_string("detail", event.detail);
  return line.canonical();
}

std::string metrics_page(const federate::Aggregator& aggregator, const Traffic& traffic) {
  const federate::Rounds& rounds = aggregator.rounds();
  std::string page;
  const auto add = [&page](std::string_view name, std::string_view help, uint64_t value) {
    page += text("# HELP varfed_{0} {1}\n# TYPE varfed_{0} {2}\nvarfed_{0} {3}\n", name, help,
                 name.ends_with("_total") ? "counter" : "gauge", value);
  };
  add("rounds_total", "Sums in the log.", rounds.head().rounds);
  add("retries_total", "Attempts given up.", rounds.attempt());
  add("members", "Members on the roster.", rounds.members.size());
  add("members_online", "Members connected.",
      std::ranges::count(rounds.members, true, &federate::Presence::online));
  add("threshold", "Sites needed for a sum over the whole roster.", rounds.threshold());
  add("paused", "1 while the study waits for missing sites.", rounds.paused() ? 1 : 0);
  add("finished", "1 once the final head is signed.", rounds.ended() ? 1 : 0);
  add("deadline_seconds", "The study's deadline, in Unix time.",
      aggregator.study().deadline / 1000);
  add("log_bytes", "The size of the log.", rounds.log_size());
  add("received_bytes_total", "Bytes of messages received.", traffic.bytes_received);
  add("sent_bytes_total", "Bytes of messages sent.", traffic.bytes_sent);
  add("connections_total", "WebSockets opened.", traffic.connections);
  add("refusals_total", "Connections and answers refused.", traffic.refusals);
  return page;
}

std::string status_page(const federate::Aggregator& aggregator) {
  const federate::Study& study = aggregator.study();
  const federate::Rounds& rounds = aggregator.rounds();
  std::string page = text(
      "Study        {}\nFingerprint  {}\nState        {}\nRounds       {}\nAttempt      {}\n"
      "Threshold    {} of {} sites\nDeadline     {}\n\nRounds  State          Member\n",
      study.name, federate::fingerprint(study.hash), state_of(study, rounds), rounds.head().rounds,
      rounds.attempt(), rounds.threshold(), study.sites().size(),
      federate::format_time(study.deadline));
  for (size_t id = 0; id < study.members.size(); ++id) {
    page += text("{:>6}  {:<13}  {}{}\n", rounds.members[id].rounds, state_of(rounds.members[id]),
                 study.members[id].name, study.members[id].has_data ? "" : " (no data)");
  }
  return page;
}

}  // namespace varfed::native
