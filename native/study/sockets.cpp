#include "study/sockets.hpp"

#include "federate/site.hpp"
#include "federate/wire.hpp"

namespace {
// cpp-httplib has one limit for all messages. Here each connection has a thread, and so its own.
thread_local size_t message_limit = varfed::federate::wire::largest_message;
}  // namespace

#define CPPHTTPLIB_WEBSOCKET_MAX_PAYLOAD_LENGTH message_limit
#define CPPHTTPLIB_LISTEN_BACKLOG 256
#include <httplib.h>

#include <filesystem>
#include <future>
#include <list>

#include "base/error.hpp"

namespace varfed::native {
namespace {

using Clock = std::chrono::steady_clock;

constexpr time_t silence_seconds = federate::silence_limit / 1000;
constexpr size_t untrusted_bytes = 16 << 10;

/// An accepted socket. cpp-httplib's own stream can neither be cut from outside nor be limited
/// before a key is proved, and it fails on a frame whose header arrives in two pieces.
class Connection : public httplib::Stream, public ServedSocket {
 public:
  explicit Connection(int descriptor) : descriptor_(descriptor) {
    httplib::detail::get_remote_ip_and_port(descriptor, address_, port_);
    deadline = Clock::now() + time_to_prove_key;
  }

  bool accept_tls(SSL_CTX* context) {
    tls_.reset(SSL_new(context));
    return tls_ && SSL_set_fd(tls_.get(), descriptor_) == 1 && SSL_accept(tls_.get()) == 1;
  }
  void cut() const { shutdown(descriptor_, SHUT_RDWR); }

  bool flush() { return put(std::exchange(unsent_, {})); }

  std::optional<std::string> read(size_t limit) override {
    message_limit = limit;
    std::string message;
    if (socket_in_use->read(message) != httplib::ws::Binary) return {};
    return message;
  }
  bool send(ByteView message) override {
    return socket_in_use->send(reinterpret_cast<const char*>(message.data()), message.size()) &&
           flush();
  }
  void trust() override {
    if (!trusted.exchange(true)) cut_after({});
  }
  void cut_after(std::optional<std::chrono::seconds> time) override {
    deadline = time ? Clock::now() + *time : Clock::time_point::max();
  }
  const std::string& remote_address() const override { return address_; }

  httplib::ws::WebSocket* socket_in_use = nullptr;
  std::atomic<bool> trusted = false;
  std::atomic<Clock::time_point> deadline;

 private:
  /// Fills `into`, or fails.
  ssize_t read(char* into, size_t size) override {
    bytes_read_ += size;
    if (!flush() || (!trusted && bytes_read_ > untrusted_bytes)) return -1;
    for (size_t have = 0; have < size;) {
      const ssize_t count = tls_ ? SSL_read(tls_.get(), into + have, static_cast<int>(size - have))
                                 : recv(descriptor_, into + have, size - have, 0);
      if (count <= 0) return -1;
      have += static_cast<size_t>(count);
    }
    return static_cast<ssize_t>(size);
  }

  /// Gathers small pieces, so that a frame's header and body leave in one packet.
  ssize_t write(const char* from, size_t size) override {
    if (unsent_.size() + size <= 16 << 10) {
      unsent_.append(from, size);
    } else if (!flush() || !put({from, size})) {
      return -1;
    }
    return static_cast<ssize_t>(size);
  }

  bool put(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count =
          tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()))
               : ::send(descriptor_, bytes.data(), bytes.size(), 0);
      if (count <= 0) return false;
      bytes.remove_prefix(static_cast<size_t>(count));
    }
    return true;
  }

  bool is_readable() const override { return true; }
  bool wait_readable() const override { return true; }
  bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    ip = address_;
    port = port_;
  }
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return descriptor_; }
  time_t duration() const override { return 0; }

  int descriptor_;
  std::unique_ptr<SSL, decltype(&SSL_free)> tls_{nullptr, SSL_free};
  std::string address_;
  int port_ = 0;
  std::string unsent_;
  uint64_t bytes_read_ = 0;
};

thread_local Connection* this_connection = nullptr;

/// cpp-httplib's pool can leave a connection waiting behind others that stay open for days.
class ThreadEach : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> task) override {
    std::erase_if(running_, [](const std::future<void>& result) {
      return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    if (running_.size() >= 2 * most_connections) return false;
    running_.push_back(std::async(std::launch::async, std::move(task)));
    return true;
  }
  void shutdown() override { running_.clear(); }

 private:
  std::list<std::future<void>> running_;
};

/// Not through a proxy, and not from a web page that has pointed its own name at this machine.
bool is_local(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  const bool named_local =
      host.starts_with("[::1]") || federate::is_loopback(host.substr(0, host.find(':')));
  return federate::is_loopback(request.remote_addr) && !request.has_header("X-Forwarded-For") &&
         named_local;
}

std::string tls_error() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  return reason != nullptr ? reason : "it cannot be read";
}

}  // namespace

class SocketServer::Server : public httplib::Server {
 public:
  void use_tls(const Listening& listening) {
    tls_.reset(SSL_CTX_new(TLS_server_method()));
    SSL_CTX_set_min_proto_version(tls_.get(), TLS1_2_VERSION);
    SSL_CTX_set_mode(tls_.get(), SSL_MODE_RELEASE_BUFFERS);
    if (SSL_CTX_use_certificate_chain_file(tls_.get(), listening.certificate.c_str()) != 1) {
      throw Error("cannot use the certificate {}: {}", listening.certificate, tls_error());
    }
    const char* key = listening.private_key.c_str();
    if (SSL_CTX_use_PrivateKey_file(tls_.get(), key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(tls_.get()) != 1) {
      throw Error("cannot use the certificate's key {}: {}", listening.private_key, tls_error());
    }
  }

  void cut_due_by(Clock::time_point time) {
    const std::scoped_lock lock(mutex_);
    closing_ = time == Clock::time_point::max();
    for (const Connection* connection : connections_) {
      if (connection->deadline.load() <= time) connection->cut();
    }
  }

  std::thread listener;

 private:
  bool admit(Connection& connection) {
    const std::scoped_lock lock(mutex_);
    if (connections_.size() >= most_connections) {
      const auto oldest =
          std::ranges::find_if(connections_, [](Connection* other) { return !other->trusted; });
      if (oldest == connections_.end()) return false;
      (*oldest)->cut();
      connections_.erase(oldest);
    }
    connections_.push_back(&connection);
    return !closing_;
  }

  bool process_and_close_socket(socket_t descriptor) override {
    Connection connection(descriptor);
    this_connection = &connection;
    bool closed = false;
    if (admit(connection) && (!tls_ || connection.accept_tls(tls_.get()))) {
      process_request(connection, connection.remote_address(), 0, "", 0, true, closed, nullptr);
      connection.flush();
    }
    const std::scoped_lock lock(mutex_);
    std::erase(connections_, &connection);
    close(descriptor);
    return true;
  }

  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> tls_{nullptr, SSL_CTX_free};
  std::mutex mutex_;
  std::vector<Connection*> connections_;  // oldest first
  bool closing_ = false;
};

SocketServer::SocketServer(const Listening& listening,
                           const std::function<void(ServedSocket&)>& serve,
                           const std::vector<WebPage>& pages)
    : server_(std::make_unique<Server>()) {
  if (!listening.certificate.empty()) server_->use_tls(listening);
  server_->new_task_queue = [] { return new ThreadEach; };
  server_->set_tcp_nodelay(true).set_websocket_ping_interval(0).set_payload_max_length(0);
  server_->set_read_timeout(silence_seconds).set_write_timeout(silence_seconds);
  // The default, SO_REUSEPORT, would let a second aggregator take half of the connections.
  server_->set_socket_options(
      [](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  for (const std::string& path : {listening.path, std::string("/")}) {
    server_->WebSocket(path, [serve](const httplib::Request&, httplib::ws::WebSocket& socket) {
      this_connection->socket_in_use = &socket;
      serve(*this_connection);
    });
  }
  for (const WebPage& page : pages) {
    server_->Get(page.path, [page](const httplib::Request& request, httplib::Response& response) {
      const bool allowed = !page.local_only || is_local(request);
      response.status = allowed ? httplib::OK_200 : httplib::Forbidden_403;
      response.set_header("X-Content-Type-Options", "nosniff");
      response.set_content(allowed ? page.text() : "This page is served on loopback only.\n",
                           "text/plain; charset=utf-8");
    });
  }
  if (!server_->bind_to_port(listening.host, listening.port)) {
    throw Error("cannot listen on {} port {}: {}", listening.host, listening.port,
                std::generic_category().message(errno));
  }
  server_->listener = std::thread([this] { server_->listen_after_bind(); });
  server_->wait_until_ready();
}

SocketServer::~SocketServer() {
  server_->stop();
  server_->cut_due_by(Clock::time_point::max());
  server_->listener.join();
}

void SocketServer::sweep() { server_->cut_due_by(Clock::now()); }

struct SocketClient::State {
  federate::Address address;
  std::string authorities;
  std::optional<httplib::ws::WebSocketClient> socket = {};

  std::string origin(std::string_view scheme) const {
    const bool bracketed = address.host.find(':') != std::string::npos;
    return text("{}{}://{}{}{}:{}", scheme, address.tls ? "s" : "", bracketed ? "[" : "",
                address.host, bracketed ? "]" : "", address.port);
  }
};

SocketClient::SocketClient(federate::Address address, std::string authorities)
    : state_(new State{std::move(address), std::move(authorities)}) {
  // The OpenSSL that travels with the command does not know where this system keeps its own.
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/cert.pem"}) {
    if (state_->authorities.empty() && std::filesystem::exists(path)) state_->authorities = path;
  }
}

// Left to its destructor, cpp-httplib would send the closing frame after freeing the TLS session.
SocketClient::~SocketClient() {
  if (state_->socket) state_->socket->close();
}

bool SocketClient::connect() {
  auto& socket = state_->socket.emplace(state_->origin("ws") + state_->address.path);
  socket.set_tcp_nodelay(true);
  socket.set_websocket_ping_interval(0);
  socket.set_connection_timeout(time_to_prove_key.count());
  socket.set_read_timeout(silence_seconds);
  socket.set_write_timeout(silence_seconds);
  socket.set_ca_cert_path(state_->authorities);
  return socket.connect();
}

std::string SocketClient::diagnose() const {
  httplib::Client client(state_->origin("http"));
  client.set_connection_timeout(time_to_prove_key);
  client.set_payload_max_length(untrusted_bytes);
  client.set_ca_cert_path(state_->authorities);
  const httplib::Result result = client.Get("/health");
  if (result && result->status == httplib::OK_200) return "it does not accept the WebSocket";
  if (result) return text("the server answers {}", result->status);
  switch (result.error()) {
    case httplib::Error::SSLServerVerification:
      return "its certificate is not trusted; --ca names an authority to trust";
    case httplib::Error::SSLServerHostnameVerification:
      return "its certificate is for another name";
    default:
      return httplib::to_string(result.error());
  }
}

std::optional<std::string> SocketClient::read() {
  std::string message;
  if (state_->socket->read(message) != httplib::ws::Binary) return {};
  return message;
}

bool SocketClient::send(ByteView message) {
  return state_->socket->send(reinterpret_cast<const char*>(message.data()), message.size());
}

}  // namespace varfed::native
