#pragma once

#include <cstdint>
#include <string>

namespace varfed::federate {

/// Where an aggregator is.
struct Address {
  bool tls = false;
  std::string host;  ///< an IPv6 address has no brackets
  uint16_t port = 0;
  std::string path;
};
/// Throws unless `url` is wss://, or ws:// on loopback.
Address parse_address(std::string_view url);
bool is_loopback(std::string_view host);

}  // namespace varfed::federate
