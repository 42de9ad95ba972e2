#include "study/connection.hpp"

#include <poll.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "curl.hpp"
#include "federate/address.hpp"
#include "federate/wire.hpp"
#include "study/files.hpp"

namespace varfed::native {
namespace {

/// A WebSocket to the aggregator. One thread at a time uses it.
class SocketClient {
 public:
  SocketClient(const std::string& address, const std::string& authorities)
      : curl_(address, authorities) {
    // Without TLS the aggregator is on loopback, where no proxy leads.
    if (!federate::parse_address(address).tls) curl_.set(CURLOPT_NOPROXY, "*");
    curl_.set(CURLOPT_PROTOCOLS_STR, "ws,wss");
    curl_.set(CURLOPT_CONNECT_ONLY, 2L);
    curl_.set(CURLOPT_TIMEOUT, 30L);
  }

  /// Returns the cause if it fails.
  std::optional<std::string> connect() {
    const CURLcode result = curl_easy_perform(curl_.handle());
    curl_.set(CURLOPT_TIMEOUT, 0L);
    if (result == CURLE_OK) return {};
    const bool untrusted = result == CURLE_PEER_FAILED_VERIFICATION;
    return curl_.explain(result) + (untrusted ? "; --ca names an authority to trust" : "");
  }

  /// Nothing once the connection has closed or fallen silent.
  std::optional<Bytes> read() {
    Bytes message;
    std::array<uint8_t, 64 << 10> piece;
    while (message.size() <= federate::wire::largest_message) {
      size_t size = 0;
      const curl_ws_frame* frame = nullptr;
      const CURLcode result =
          curl_ws_recv(curl_.handle(), piece.data(), piece.size(), &size, &frame);
      if (result == CURLE_AGAIN && wait_until_ready(POLLIN)) continue;
      if (result != CURLE_OK || (frame->flags & (CURLWS_CLOSE | CURLWS_TEXT)) != 0) break;
      if ((frame->flags & CURLWS_BINARY) == 0) continue;
      message.insert(message.end(), piece.data(), piece.data() + size);
      if (frame->bytesleft == 0 && (frame->flags & CURLWS_CONT) == 0) return message;
    }
    return {};
  }

  bool send(ByteView message) {
    for (;;) {
      size_t sent = 0;
      const CURLcode result =
          curl_ws_send(curl_.handle(), message.data(), message.size(), &sent, 0, CURLWS_BINARY);
      message = message.subspan(sent);
      if (result == CURLE_OK && message.empty()) return true;
      if ((result != CURLE_OK && result != CURLE_AGAIN) || !wait_until_ready(POLLOUT)) return false;
    }
  }

 private:
  bool wait_until_ready(short events) const {
    pollfd socket{curl_.get<curl_socket_t>(CURLINFO_ACTIVESOCKET), events, 0};
    const int ready = poll(&socket, 1, static_cast<int>(federate::silence_limit));
    return ready > 0 || (ready < 0 && errno == EINTR);
  }

  Curl curl_;
};

/// Runs one connection to its end.
void converse(federate::StudySite& site, SocketClient& socket, const SiteHooks& hooks) {
  // This thread lets go of the socket only while the site computes, which is when silence is ours.
  std::mutex socket_mutex;
  const std::jthread heart([&](const std::stop_token& stop) {
    std::mutex idle_mutex;
    std::unique_lock idle(idle_mutex);
    std::condition_variable_any never;
    const auto stopping = [&stop] { return stop.stop_requested(); };
    while (!never.wait_for(idle, stop, std::chrono::milliseconds(federate::heartbeat_interval),
                           stopping)) {
      const std::unique_lock lock(socket_mutex, std::try_to_lock);
      if (lock) socket.send({});
    }
  });
  std::unique_lock lock(socket_mutex);
  while (const std::optional<Bytes> message = socket.read()) {
    if (message->empty()) continue;
    lock.unlock();
    const federate::SiteStep step = site.receive(*message, time_now());
    hooks.keep(step);
    lock.lock();
    for (const Bytes& bytes : step.send) {
      if (!socket.send(bytes)) return;
    }
    hooks.report({});
    if (step.hang_up || site.over()) return;
  }
}

}  // namespace

void run_site(federate::StudySite& site, const std::string& address, const std::string& authorities,
              const SiteHooks& hooks) {
  while (!site.over()) {
    std::optional<std::string> failure;
    {
      SocketClient socket(address, authorities);
      failure = socket.connect();
      if (!failure) converse(site, socket, hooks);
    }
    const federate::Time wait = site.disconnected(time_now());
    hooks.report(failure.value_or(""));
    std::this_thread::sleep_for(std::chrono::milliseconds(wait));
  }
}

}  // namespace varfed::native
