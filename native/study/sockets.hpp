#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/bytes.hpp"
#include "federate/address.hpp"

// WebSockets, from cpp-httplib. One thread at a time uses each.
namespace varfed::native {

inline constexpr size_t most_connections = 400;
inline constexpr std::chrono::seconds time_to_prove_key{10};

/// The server's end of a WebSocket. Until `trust`, it may send 16 KB, for time_to_prove_key, and
/// is the first to go when connections run short.
class ServedSocket {
 public:
  virtual ~ServedSocket() = default;
  /// Nothing once it has closed, fallen silent, or begun a message longer than `limit`.
  virtual std::optional<std::string> read(size_t limit) = 0;
  virtual bool send(ByteView message) = 0;
  virtual void trust() = 0;
  /// Cuts the connection if this is not called again in time. Nothing for no limit.
  virtual void cut_after(std::optional<std::chrono::seconds> time) = 0;
  virtual const std::string& remote_address() const = 0;
};

struct Listening {
  std::string host;
  uint16_t port = 0;
  std::string path;
  std::string certificate;  ///< PEM files; both empty for no TLS
  std::string private_key;
};

struct WebPage {
  std::string path;
  bool local_only = true;
  std::function<std::string()> text;
};

/// Serves from its own threads, one for each connection, until it is destroyed.
class SocketServer {
 public:
  SocketServer(const Listening& listening, const std::function<void(ServedSocket&)>& serve,
               const std::vector<WebPage>& pages);
  ~SocketServer();
  /// Cuts the connections that are out of time.
  void sweep();

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

class SocketClient {
 public:
  /// `authorities` is a PEM file of certificates to trust, in place of the system's.
  SocketClient(federate::Address address, std::string authorities);
  ~SocketClient();

  bool connect();
  /// After `connect` has failed: the cause, in a few words.
  std::string diagnose() const;
  std::optional<std::string> read();
  bool send(ByteView message);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace varfed::native
