#include "study/server.hpp"

#include <algorithm>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <boost/beast/websocket/ssl.hpp>
#include <exception>
#include <iterator>
#include <list>
#include <stdexcept>
#include <utility>

namespace varfed::native {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using namespace std::chrono_literals;
using asio::awaitable;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;

constexpr size_t most_connections = 400;
constexpr auto time_to_prove_key = 10s;
constexpr size_t largest_http_header = 16 << 10;
constexpr size_t most_messages_a_second = 5'000;
constexpr size_t most_messages_a_second_without_key = 20;
/// How long a reply without news is held. It is also how soon a closed connection is noticed.
constexpr auto longest_hold = 1s;
constexpr auto longest_transfer = 600s;
/// For all long messages on their way in together, whatever the number of sites.
constexpr size_t transfer_memory = 24 << 20;
constexpr size_t piece_size = 64 << 10;
constexpr Clock::time_point never = Clock::time_point::max();

struct Connection {
  tcp::socket socket;
  std::string address;
  Responder::LinkId link = 0;
  bool trusted = false;  ///< it has proved a key
  /// It is cut at the earlier of these two.
  Clock::time_point deadline = Clock::now() + time_to_prove_key;
  Clock::time_point silent_at = never;
  size_t transfer_share = 0;  ///< of transfer_memory
  Clock::time_point counted_since = {};
  size_t messages_counted = 0;
  std::string refusal = {};

  /// Whatever waits on the socket then fails, which ends the connection.
  void cut() {
    beast::error_code already_closed;
    already_closed = socket.close(already_closed);
  }

  void count_message() {
    if (Clock::now() > counted_since + 1s) {
      counted_since = Clock::now();
      messages_counted = 0;
    }
    const size_t most = trusted ? most_messages_a_second : most_messages_a_second_without_key;
    if (++messages_counted <= most) return;
    refusal = address + ": over " + std::to_string(most) + " messages a second";
    cut();
  }
};

std::optional<asio::ssl::context> tls_context(const Listening& where) {
  if (where.certificate.empty()) return {};
  asio::ssl::context tls(asio::ssl::context::tls_server);
  tls.set_options(asio::ssl::context::no_tlsv1 | asio::ssl::context::no_tlsv1_1);
  beast::error_code error;
  if (tls.use_certificate_chain_file(where.certificate, error)) {
    throw std::runtime_error("cannot use the certificate " + where.certificate + ": " +
                             error.message());
  }
  // A key of another algorithm than the certificate's loads without complaint.
  if (tls.use_private_key_file(where.private_key, asio::ssl::context::pem, error) ||
      SSL_CTX_check_private_key(tls.native_handle()) != 1) {
    throw std::runtime_error("cannot use the certificate's key " + where.private_key + ": " +
                             (error ? error.message() : "it belongs to another certificate"));
  }
  return tls;
}

tcp::acceptor listen_on(asio::io_context& events, const Listening& where) {
  const std::string port = std::to_string(where.port);
  try {
    return {events, *tcp::resolver(events).resolve(where.host, port).begin()};
  } catch (const beast::system_error& error) {
    throw std::runtime_error("cannot listen on " + where.host + " port " + port + ": " +
                             error.code().message());
  }
}

class Server {
 public:
  Server(const Listening& where, Responder& responder)
      : path_(where.path),
        responder_(responder),
        limits_(responder.limits()),
        tls_(tls_context(where)),
        acceptor_(listen_on(events_, where)) {}

  void run() {
    start(keep_time());
    start(accept());
    events_.run();
  }

 private:
  void start(awaitable<void> task) {
    asio::co_spawn(events_, std::move(task), [](const std::exception_ptr& failure) {
      if (failure) std::rethrow_exception(failure);
    });
  }

  /// Resumes when there is news, when memory comes free, or at the next tick.
  awaitable<void> next_change() { co_await change_.async_wait(asio::as_tuple); }
  void spread_news() {
    if (responder_.take_news()) change_.cancel();
  }

  awaitable<void> keep_time() {
    while (responder_.tick()) {
      cut_stale();
      change_.cancel();
      tick_.expires_after(100ms);
      co_await tick_.async_wait(asio::as_tuple);
    }
    acceptor_.close();
    for (Connection& connection : connections_) connection.cut();
    change_.expires_at(Clock::now());
  }

  void cut_stale() {
    const Clock::time_point now = Clock::now();
    for (Connection& connection : connections_) {
      const bool replaced = connection.trusted && !responder_.proved(connection.link);
      if (replaced || now >= std::min(connection.deadline, connection.silent_at)) connection.cut();
    }
  }

  awaitable<void> accept() {
    while (acceptor_.is_open()) {
      tcp::endpoint peer;
      auto [error, socket] = co_await acceptor_.async_accept(peer, asio::as_tuple);
      if (error) {
        co_await next_change();
      } else if (acceptor_.is_open() && make_room()) {
        connections_.push_back({std::move(socket), peer.address().to_string()});
        start(attend(std::prev(connections_.end())));
      }
    }
  }

  /// The oldest connection without a key makes way for a new one.
  bool make_room() {
    const auto is_open = [](const Connection& one) { return one.socket.is_open(); };
    if (std::cmp_less(std::ranges::count_if(connections_, is_open), most_connections)) return true;
    const auto oldest = std::ranges::find_if(
        connections_, [&](const Connection& one) { return is_open(one) && !one.trusted; });
    if (oldest != connections_.end()) oldest->cut();
    return oldest != connections_.end();
  }

  awaitable<void> attend(std::list<Connection>::iterator place) {
    Connection& connection = *place;
    try {
      connection.socket.set_option(tcp::no_delay(true));
      if (tls_) {
        websocket::stream<asio::ssl::stream<tcp::socket&>, false> stream(connection.socket, *tls_);
        co_await stream.next_layer().async_handshake(asio::ssl::stream_base::server);
        co_await route(stream, connection);
      } else {
        websocket::stream<tcp::socket&, false> stream(connection.socket);
        co_await route(stream, connection);
      }
    } catch (const beast::system_error&) {
      connection.cut();
    } catch (const std::exception& error) {
      connection.refusal = connection.address + ": " + error.what();
    }
    end_transfer(connection);
    if (connection.link != 0) responder_.disconnect(connection.link, connection.refusal);
    if (connection.trusted) tick_.cancel();  // It may have been the last of a finished study.
    connections_.erase(place);
    spread_news();
  }

  template <class Stream>
  awaitable<void> route(Stream& stream, Connection& connection) {
    beast::flat_buffer buffer;
    http::request_parser<http::empty_body> parser;
    parser.header_limit(largest_http_header);
    co_await http::async_read(stream.next_layer(), buffer, parser);
    const auto& request = parser.get();
    const std::string path = request.target().substr(0, request.target().find('?'));
    if (websocket::is_upgrade(request) && (path == path_ || path == "/")) {
      co_await stream.async_accept(request);
      co_await converse(stream, connection);
      co_return;
    }
    const Responder::Page page =
        responder_.page({path, request[http::field::host], connection.address,
                         request.contains("X-Forwarded-For")});
    http::response<http::string_body> response(http::int_to_status(page.status), request.version(),
                                               page.text);
    response.set(http::field::content_type, "text/plain; charset=utf-8");
    response.set("X-Content-Type-Options", "nosniff");
    response.keep_alive(false);
    response.prepare_payload();
    if (request.method() == http::verb::head) response.body().clear();
    co_await http::async_write(stream.next_layer(), response);
  }

  template <class Stream>
  awaitable<void> converse(Stream& stream, Connection& connection) {
    stream.binary(true);
    stream.auto_fragment(false);
    stream.control_callback([&connection](auto...) { connection.count_message(); });
    connection.link = ++last_link_;
    Responder::Answer answer{responder_.connect(connection.link)};
    while (!answer.message.empty()) {
      co_await send(stream, connection, answer);
      if (answer.hang_up) break;
      while (!responder_.owes(connection.link)) co_await take_message(stream, connection);
      answer = co_await next_answer(connection);
    }
  }

  awaitable<Responder::Answer> next_answer(Connection& connection) {
    const Clock::time_point until = Clock::now() + longest_hold;
    while (connection.socket.is_open()) {
      if (auto answer = responder_.answer(connection.link, Clock::now() >= until)) {
        co_return std::move(*answer);
      }
      co_await next_change();
    }
    co_return Responder::Answer{};
  }

  template <class Stream>
  awaitable<void> take_message(Stream& stream, Connection& connection) {
    const size_t allowance = responder_.allowance(connection.link);
    stream.read_message_max(allowance);
    beast::flat_buffer message;
    if (allowance > limits_.short_message) {
      co_await begin_transfer(connection, allowance);
      message.reserve(allowance + piece_size);
    }
    while (message.size() == 0) {
      do {
        connection.silent_at = Clock::now() + limits_.silence;
        co_await stream.async_read_some(message, piece_size);
      } while (!stream.is_message_done());
      connection.count_message();
      // An empty message is a heartbeat, which is echoed.
      if (message.size() == 0) co_await stream.async_write_some(true, asio::const_buffer());
    }
    responder_.receive(connection.link,
                       {static_cast<const uint8_t*>(message.data().data()), message.size()});
    end_transfer(connection);
    if (!connection.trusted && responder_.proved(connection.link)) {
      connection.trusted = true;
      connection.deadline = never;
      cut_stale();
    }
    spread_news();
  }

  /// The log's part goes from the disk in pieces, so that a long answer takes no memory.
  template <class Stream>
  awaitable<void> send(Stream& stream, Connection& connection, Responder::Answer& answer) {
    std::vector<uint8_t> piece = std::move(answer.message);
    do {
      const size_t size = std::min(answer.log_size, piece_size);
      piece.resize(piece.size() + size);
      responder_.read_log(answer.log_offset, std::span(piece).last(size));
      answer.log_offset += size;
      answer.log_size -= size;
      connection.silent_at = Clock::now() + limits_.silence;
      co_await stream.async_write_some(answer.log_size == 0,
                                       asio::const_buffer(piece.data(), piece.size()));
      piece.clear();
    } while (answer.log_size != 0);
  }

  awaitable<void> begin_transfer(Connection& connection, size_t size) {
    connection.silent_at = never;
    while (connection.socket.is_open() && in_transfer_ + size > transfer_memory) {
      co_await next_change();
    }
    in_transfer_ += connection.transfer_share = size;
    connection.deadline = Clock::now() + longest_transfer;
  }

  void end_transfer(Connection& connection) {
    if (connection.transfer_share == 0) return;
    in_transfer_ -= std::exchange(connection.transfer_share, 0);
    connection.deadline = never;
    change_.cancel();
  }

  std::string path_;
  Responder& responder_;
  Responder::Limits limits_;
  std::optional<asio::ssl::context> tls_;
  asio::io_context events_{1};
  tcp::acceptor acceptor_;
  asio::steady_timer tick_{events_};
  asio::steady_timer change_{events_, never};  ///< cancelled to wake all who wait on it
  std::list<Connection> connections_;          ///< oldest first
  Responder::LinkId last_link_ = 0;
  size_t in_transfer_ = 0;
};

}  // namespace

void serve(const Listening& where, Responder& responder) {
  Server server(where, responder);
  responder.listening(where);
  server.run();
}

}  // namespace varfed::native
