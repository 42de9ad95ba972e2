#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The aggregator's sockets. Boost.Beast is slow to compile, so this knows nothing of the core.
namespace varfed::native {

struct Listening {
  std::string host;
  uint16_t port = 0;
  std::string path;
  std::string certificate;  ///< PEM files; both empty for no TLS
  std::string private_key;
};

/// What the server asks of the aggregator, always from one thread.
class Responder {
 public:
  using LinkId = uint64_t;

  struct Limits {
    std::chrono::milliseconds silence;
    size_t short_message;  ///< a longer one waits its turn for memory
  };
  struct Answer {
    std::vector<uint8_t> message;
    uint64_t log_offset = 0;  ///< these bytes of the log go on the end of the message
    size_t log_size = 0;
    bool hang_up = false;
  };
  struct PageRequest {
    std::string path;
    std::string host;
    std::string remote_address;
    bool forwarded = false;
  };
  struct Page {
    unsigned status;
    std::string text;
  };

  virtual ~Responder() = default;
  virtual Limits limits() const = 0;
  virtual void listening(const Listening& where) = 0;
  /// Called ten times a second. Returns whether to go on serving.
  virtual bool tick() = 0;
  virtual Page page(const PageRequest& request) = 0;

  /// Returns the first message to send.
  virtual std::vector<uint8_t> connect(LinkId link) = 0;
  /// The most that the link's next message may hold.
  virtual size_t allowance(LinkId link) const = 0;
  virtual void receive(LinkId link, std::span<const uint8_t> message) = 0;
  /// Whether the link holds a member's key. It loses it when that member connects again.
  virtual bool proved(LinkId link) const = 0;
  virtual bool owes(LinkId link) const = 0;
  virtual std::optional<Answer> answer(LinkId link, bool even_without_news) = 0;
  virtual void read_log(uint64_t offset, std::span<uint8_t> into) const = 0;
  /// `refusal` says which limit the link broke, if it broke one.
  virtual void disconnect(LinkId link, const std::string& refusal) = 0;
  /// Whether anything has happened, since the last call, that a waiting link may want to hear.
  virtual bool take_news() = 0;
};

/// Serves WebSockets and pages on this thread, until `tick` says to stop.
void serve(const Listening& where, Responder& responder);

}  // namespace varfed::native
