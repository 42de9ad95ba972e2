#include "federate/address.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::federate {
namespace {

constexpr size_t longest_url = 300;

bool only(std::string_view characters, std::string_view marks) {
  return std::ranges::all_of(characters, [marks](char c) {
    return is_digit(c) || to_lower(c) != to_upper(c) || marks.find(c) != std::string_view::npos;
  });
}

}  // namespace

bool is_loopback(std::string_view host) {
  const std::vector<std::string_view> parts = split(host, '.');
  const auto is_byte = [](std::string_view part) {
    return std::ranges::all_of(part, is_digit) && parse_integer(part).value_or(256) < 256;
  };
  return equal_ignoring_case(host, "localhost") || host == "::1" ||
         (parts.size() == 4 && parts[0] == "127" && std::ranges::all_of(parts, is_byte));
}

Address parse_address(std::string_view url) {
  const auto refuse = [url] {
    return Error("{} is not an aggregator's address, such as wss://host.example:8470", quote(url));
  };
  Address address{.tls = url.starts_with("wss://")};
  if ((!address.tls && !url.starts_with("ws://")) || url.size() > longest_url) throw refuse();
  std::string_view rest = url.substr(url.find("//") + 2);
  std::string_view authority = take_until(rest, '/');
  address.path = text("/{}", rest);
  const bool bracketed = authority.starts_with('[');
  const size_t host_end = authority.find(bracketed ? ']' : ':');
  if (bracketed && host_end == std::string_view::npos) throw refuse();
  address.host = bracketed ? authority.substr(1, host_end - 1) : authority.substr(0, host_end);
  authority.remove_prefix(address.host.size() + (bracketed ? 2 : 0));
  int64_t port = address.tls ? 443 : 80;
  if (!authority.empty()) {
    const std::string_view digits = authority.substr(1);
    const bool numeric = authority[0] == ':' && std::ranges::all_of(digits, is_digit);
    port = numeric ? parse_integer(digits).value_or(0) : 0;
  }
  if (port < 1 || port > UINT16_MAX || address.host.empty() ||
      !only(address.host, bracketed ? ":" : ".-") || !only(address.path, "/.-_~")) {
    throw refuse();
  }
  address.port = static_cast<uint16_t>(port);
  if (!address.tls && !is_loopback(address.host)) {
    throw Error("{} has no TLS: an aggregator off loopback needs wss://", quote(url));
  }
  return address;
}

}  // namespace varfed::federate
