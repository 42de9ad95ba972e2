#pragma once

#include <map>
#include <utility>

#include "federate/rounds.hpp"

namespace varfed::federate {

/// The aggregator, as a state machine without I/O. It relays messages and adds vectors. It holds no
/// key and no model. After any call, append `take_unstored` to the log before sending anything.
class Aggregator {
 public:
  using LinkId = uint64_t;

  struct Answer {
    Bytes message;
    uint64_t log_offset = 0;  ///< these bytes of the log go on the end of the message
    size_t log_size = 0;
    bool hang_up = false;
  };

  /// `log` is what the last run stored, or empty. Cut it to `stored_size` before appending.
  Aggregator(Study study, const Waits& waits, const io::RangeSource& log,
             const privacy::Secret& entropy);
  Aggregator(const Aggregator&) = delete;
  Aggregator& operator=(const Aggregator&) = delete;

  /// Returns the challenge to send on a new connection.
  Bytes connect(LinkId link);
  /// The most that the link's next message may hold: very little until it has proved its key.
  size_t allowance(LinkId link) const { return links_.at(link).allowance; }
  void receive(LinkId link, ByteView message, Time now);
  /// Whether the link waits for an answer.
  bool owes(LinkId link) const;
  /// The answer that is owed, if it has news in it or `even_without_news`.
  std::optional<Answer> answer(LinkId link, bool even_without_news, Time now);
  void disconnect(LinkId link, Time now);
  /// Lets time pass. Call it a few times a second.
  void tick(Time now) { rounds_.advance(now); }

  uint64_t stored_size() const { return rounds_.log_size() - rounds_.unstored.size(); }
  Bytes take_unstored() { return std::exchange(rounds_.unstored, {}); }
  std::vector<Event> take_events() { return std::exchange(rounds_.events, {}); }

  const Study& study() const { return study_; }
  const Rounds& rounds() const { return rounds_; }
  bool proved(LinkId link) const { return links_.at(link).member.has_value(); }

 private:
  struct Link {
    wire::Challenge challenge;
    size_t allowance = wire::largest_hello;
    std::optional<privacy::MemberId> member;
    privacy::Nonce session{};
    uint32_t turn = 0;
    bool owed = false;
    bool greeted = false;
    wire::Reason refused_answer = wire::Reason::none;
    std::optional<wire::Reason> closing;
  };

  void greet(Link& link, const wire::Hello& hello);
  void take(Link& link, const wire::Request& request);
  void refuse(Link& link, wire::Reason reason, std::optional<privacy::MemberId> member);

  Study study_;
  Waits waits_;
  privacy::SecureRandom random_;
  Rounds rounds_;
  std::map<LinkId, Link> links_;
};

}  // namespace varfed::federate
