#pragma once

#include <optional>
#include <variant>

#include "federate/log.hpp"

// The messages between a member and the aggregator. They take turns: the aggregator sends a
// Challenge, the member a Hello, and from then on each Request gets one Reply, which the aggregator
// holds back until it has news or a moment has passed. A Reply says what is wanted now, whatever
// was asked before, so after any loss it is enough to connect again.
namespace varfed::federate::wire {

/// No earlier one is spoken. Version 1 let a member and the aggregator open another site's vector.
inline constexpr uint32_t version = 3;
inline constexpr size_t largest_hello = 1 << 10;
/// A longer message must follow an Announcement.
inline constexpr size_t largest_unannounced = 64 << 10;
inline constexpr size_t largest_message = 18 << 20;

struct Challenge {
  uint32_t version = wire::version;
  privacy::Hash study{};
  privacy::Nonce nonce{};
};

/// A task from the aggregator, or a member's answer to it. An empty answer declines.
struct Part {
  privacy::SumId id;
  privacy::Stage stage = privacy::Stage::keys;
  ByteView body;
};

enum class Standing : uint8_t {
  ready,
  spent,    ///< its privacy budget is used up
  done,     ///< it has absorbed the last sum, and signs the final head
  finished  ///< it holds the end of the log
};

struct Request {
  uint32_t turn = 0;    ///< counts up, and comes back in the Reply
  uint32_t rounds = 0;  ///< how much of the log it holds
  Standing standing = Standing::ready;
  privacy::Signature final_signature{};  ///< when `done`
  std::vector<Part> answers;
};

struct Hello {
  privacy::MemberId member = 0;
  privacy::Nonce session{};  ///< the same when one running site connects again
  privacy::Signature proof{};
  Request request;
};

/// The size of the next message, so that the aggregator can make room before it reads.
struct Announcement {
  uint32_t size = 0;
};

/// Reasons are codes, so that an aggregator cannot put words on a site's screen.
enum class Reason : uint8_t {
  none,
  not_on_roster,
  key_in_use,
  bad_message,
  too_late,
  bad_answer,
  deadline,
  budgets_spent
};
std::string_view explain(Reason reason);
std::string explain_stop(Reason reason, const Study& study,
                         const std::vector<privacy::MemberId>& missing);

/// The aggregator hangs up after it.
struct Refusal {
  Reason reason = Reason::none;
};

struct Reply {
  uint32_t turn = 0;
  LogHead head;
  Reason refused = Reason::none;  ///< about an answer in the Request
  Reason stopped = Reason::none;
  bool paused = false;
  std::vector<privacy::MemberId> online;
  std::vector<privacy::MemberId> missing;
  std::vector<Part> tasks;  ///< the current sum's, then the next one's
  ByteView log;             ///< framed records, to the end of the message
};

/// What is read points into the bytes that it was read from.
using Message = std::variant<Challenge, Hello, Request, Announcement, Refusal, Reply>;
Bytes write(const Message& message);
Message read(ByteView bytes);

privacy::Hash hello_statement(const Challenge& challenge, privacy::MemberId member,
                              const privacy::Nonce& session);

}  // namespace varfed::federate::wire
