#include "federate/aggregator.hpp"

#include "base/error.hpp"

namespace varfed::federate {

using wire::Reason;

Aggregator::Aggregator(Study study, const Waits& waits, const io::RangeSource& log,
                       const privacy::Secret& entropy)
    : study_(std::move(study)), waits_(waits), random_(entropy), rounds_(study_, waits, log) {}

Bytes Aggregator::connect(LinkId link) {
  const wire::Challenge challenge{.study = study_.hash, .nonce = random_.draw<privacy::Nonce>()};
  links_[link] = {challenge};
  return wire::write(challenge);
}

void Aggregator::receive(LinkId id, ByteView bytes, Time now) {
  Link& link = links_.at(id);
  if (link.closing) return;
  std::optional<wire::Message> message;
  try {
    if (bytes.size() <= link.allowance) message = wire::read(bytes);
  } catch (const Error&) {
    message.reset();
  }
  const auto* hello = message ? std::get_if<wire::Hello>(&*message) : nullptr;
  const auto* request = message ? std::get_if<wire::Request>(&*message) : nullptr;
  const auto* announced = message ? std::get_if<wire::Announcement>(&*message) : nullptr;
  if (hello != nullptr) {
    if (!link.member) greet(link, *hello);
  } else if (link.member && request != nullptr) {
    take(link, *request);
  } else if (link.member && announced != nullptr && announced->size <= wire::largest_message) {
    link.allowance = std::max<size_t>(announced->size, wire::largest_unannounced);
  } else {
    refuse(link, Reason::bad_message, link.member);
  }
  rounds_.advance(now);
}

void Aggregator::greet(Link& link, const wire::Hello& hello) {
  const privacy::Hash statement = hello_statement(link.challenge, hello.member, hello.session);
  if (hello.member >= study_.members.size() ||
      !privacy::verify(study_.members[hello.member].key, statement, hello.proof)) {
    refuse(link, Reason::not_on_roster, {});
    return;
  }
  for (auto& [id, other] : links_) {
    if (other.member != hello.member) continue;
    if (other.session != hello.session) {
      refuse(link, Reason::key_in_use, hello.member);
      return;
    }
    // The same site has come back before its old connection was seen to be dead.
    other.member.reset();
    other.closing = Reason::none;
  }
  link.member = hello.member;
  link.session = hello.session;
  Presence& presence = rounds_.members[hello.member];
  presence.online = presence.seen = true;
  rounds_.events.push_back({"connected", hello.member});
  take(link, hello.request);
}

void Aggregator::take(Link& link, const wire::Request& request) {
  link.allowance = wire::largest_unannounced;
  if (request.turn <= link.turn) return;
  link.turn = request.turn;
  link.owed = request.standing != wire::Standing::finished;
  link.refused_answer = rounds_.take(*link.member, request);
}

void Aggregator::refuse(Link& link, Reason reason, std::optional<privacy::MemberId> member) {
  link.closing = reason;
  rounds_.events.push_back({"refused", member, std::string(explain(reason))});
}

bool Aggregator::owes(LinkId id) const {
  const Link& link = links_.at(id);
  return link.owed || link.closing;
}

std::optional<Aggregator::Answer> Aggregator::answer(LinkId id, bool even_without_news, Time now) {
  Link& link = links_.at(id);
  if (link.closing == Reason::none) return Answer{.hang_up = true};
  if (link.closing) return Answer{wire::write(wire::Refusal{*link.closing}), 0, 0, true};
  if (!link.owed) return {};
  Presence& presence = rounds_.members[*link.member];
  const Rounds::LogRange log = rounds_.log_after(presence.rounds);
  const auto tasks =
      log.reaches_head ? rounds_.tasks_for(*link.member) : std::vector<Rounds::Task>();
  // A sum can open before the slowest site has sent its next shares. Were the others told at once,
  // they would have to ask again for their next task.
  const bool task_is_near = log.reaches_head && rounds_.stage() == privacy::Stage::shares;
  const bool news = !link.greeted || (log.size != 0 && !task_is_near) || !tasks.empty() ||
                    link.refused_answer != Reason::none || rounds_.stopped() != Reason::none;
  if (!news && !even_without_news) return {};

  wire::Reply reply{.turn = link.turn,
                    .head = rounds_.head(),
                    .refused = link.refused_answer,
                    .stopped = rounds_.stopped(),
                    .paused = rounds_.paused(),
                    .missing = rounds_.missing()};
  for (size_t member = 0; member < rounds_.members.size(); ++member) {
    if (rounds_.members[member].online)
      reply.online.push_back(static_cast<privacy::MemberId>(member));
  }
  for (const Rounds::Task& task : tasks) reply.tasks.push_back({task.id, task.stage, task.body});
  link.owed = false;
  link.greeted = true;
  presence.thinking_since = now;
  return Answer{wire::write(reply), log.offset, log.size};
}

void Aggregator::disconnect(LinkId id, Time now) {
  const std::optional<privacy::MemberId> member = links_.at(id).member;
  links_.erase(id);
  if (!member) return;
  rounds_.members[*member].online = false;
  rounds_.members[*member].awaited_until = now + waits_.lost;
  rounds_.events.push_back({"disconnected", member});
  rounds_.advance(now);
}

}  // namespace varfed::federate
