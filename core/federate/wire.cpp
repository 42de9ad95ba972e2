#include "federate/wire.hpp"

#include "base/format.hpp"

namespace varfed::federate::wire {
namespace {

/// A message's first byte, which is its place in Message.
enum class Kind : uint8_t { challenge, hello, request, announcement, refusal, reply };

/// One for the current sum, and one for the next.
constexpr uint8_t most_parts = 2;

template <class Enum>
Enum get_up_to(ByteReader& in, Enum last) {
  const auto value = in.get<uint8_t>();
  if (value > static_cast<uint8_t>(last)) in.fail("a code is unknown");
  return static_cast<Enum>(value);
}

void put(ByteWriter& out, const std::vector<Part>& parts) {
  out.put(static_cast<uint8_t>(parts.size()));
  for (const Part& part : parts) {
    out.put(part.id);
    out.put(part.stage);
    out.put_array(part.body);
  }
}

std::vector<Part> get_parts(ByteReader& in) {
  std::vector<Part> parts(get_up_to(in, most_parts));
  for (Part& part : parts) {
    part = {in.get<privacy::SumId>(), get_up_to(in, privacy::Stage::unmask),
            in.get_raw(in.get<uint32_t>())};
  }
  return parts;
}

void put(ByteWriter& out, const Request& request) {
  out.put(request.turn);
  out.put(request.rounds);
  out.put(request.standing);
  if (request.standing == Standing::done) out.put(request.final_signature);
  put(out, request.answers);
}

Request get_request(ByteReader& in) {
  Request request{in.get<uint32_t>(), in.get<uint32_t>(), get_up_to(in, Standing::finished)};
  if (request.standing == Standing::done) request.final_signature = in.get<privacy::Signature>();
  request.answers = get_parts(in);
  return request;
}

void put(ByteWriter& out, const Hello& hello) {
  out.put(hello.member);
  out.put(hello.session);
  out.put(hello.proof);
  put(out, hello.request);
}

void put(ByteWriter& out, const Reply& reply) {
  out.put(reply.turn);
  out.put(reply.head);
  out.put(reply.refused);
  out.put(reply.stopped);
  out.put(reply.paused);
  out.put_array(reply.online);
  out.put_array(reply.missing);
  put(out, reply.tasks);
  out.put_raw(reply.log);
}

Reply get_reply(ByteReader& in) {
  return {.turn = in.get<uint32_t>(),
          .head = in.get<LogHead>(),
          .refused = get_up_to(in, Reason::budgets_spent),
          .stopped = get_up_to(in, Reason::budgets_spent),
          .paused = get_up_to(in, true),
          .online = in.get_array<privacy::MemberId>(),
          .missing = in.get_array<privacy::MemberId>(),
          .tasks = get_parts(in),
          .log = in.get_raw(in.remaining())};
}

void put(ByteWriter& out, const Challenge& challenge) { out.put(challenge); }
void put(ByteWriter& out, const Announcement& announcement) { out.put(announcement); }
void put(ByteWriter& out, const Refusal& refusal) { out.put(refusal); }

Message get_message(ByteReader& in) {
  switch (in.get<Kind>()) {
    case Kind::challenge:
      return in.get<Challenge>();
    case Kind::hello:
      return Hello{in.get<privacy::MemberId>(), in.get<privacy::Nonce>(),
                   in.get<privacy::Signature>(), get_request(in)};
    case Kind::request:
      return get_request(in);
    case Kind::announcement:
      return in.get<Announcement>();
    case Kind::refusal:
      return Refusal{get_up_to(in, Reason::budgets_spent)};
    case Kind::reply:
      return get_reply(in);
  }
  in.fail("it is of an unknown kind");
}

}  // namespace

std::string_view explain(Reason reason) {
  constexpr std::array<std::string_view, 8> reasons = {
      "",
      "this key is not on the study's roster",
      "this key is already connected, in another tab or process",
      "a message was malformed or too long",
      "an update came after its sum had closed, and was not counted",
      "an answer did not fit the other sites' answers, and was not counted",
      "the study's deadline has passed",
      "too few sites have privacy budget left"};
  return reasons.at(static_cast<size_t>(reason));
}

std::string explain_stop(Reason reason, const Study& study,
                         const std::vector<privacy::MemberId>& missing) {
  if (missing.empty()) return std::string(explain(reason));
  return text("{}, with {} missing", explain(reason), study.names(missing));
}

Bytes write(const Message& message) {
  ByteWriter out;
  out.put(static_cast<Kind>(message.index()));
  std::visit([&out](const auto& content) { put(out, content); }, message);
  return out.take();
}

Message read(ByteView bytes) {
  ByteReader in(bytes, "a message");
  Message message = get_message(in);
  in.expect_end();
  return message;
}

privacy::Hash hello_statement(const Challenge& challenge, privacy::MemberId member,
                              const privacy::Nonce& session) {
  return privacy::hash_parts("varfed hello",
                             {privacy::bytes_of(challenge), privacy::bytes_of(member), session});
}

}  // namespace varfed::federate::wire
