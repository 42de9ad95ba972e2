#include "curl.hpp"

#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"

namespace varfed::native {
namespace {

const char* setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? value : nullptr;
}

/// The libcurl that travels with the command does not know where this system keeps its own.
const char* system_authorities() {
  for (const char* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (const char* path = setting(name)) return path;
  }
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::filesystem::exists(path)) return path;
  }
  return nullptr;
}

}  // namespace

Curl::Curl(const std::string& url, const std::string& authorities) {
  if (!handle_) throw Error("cannot start libcurl");
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_ERRORBUFFER, error_.data());
  set(CURLOPT_USERAGENT, "varfed/" VARFED_VERSION);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 30L);
  const char* folder = setting("SSL_CERT_DIR");
  set(CURLOPT_CAINFO, authorities.empty() ? system_authorities() : authorities.c_str());
  set(CURLOPT_CAPATH, authorities.empty() ? folder : nullptr);
  set(CURLOPT_PROXY_CAINFO, system_authorities());
  set(CURLOPT_PROXY_CAPATH, folder);
}

long Curl::status() const {
  const auto tunnel = get<long>(CURLINFO_HTTP_CONNECTCODE);
  return tunnel >= 300 ? tunnel : get<long>(CURLINFO_RESPONSE_CODE);
}

std::string Curl::explain(CURLcode result) const {
  const bool from_proxy = get<long>(CURLINFO_HTTP_CONNECTCODE) >= 300;
  if (status() == 407 || (from_proxy && status() == 401)) {
    return text(
        "the proxy answers {}: it wants a name and password, as in "
        "https_proxy=http://NAME:PASSWORD@HOST:PORT",
        status());
  }
  if (from_proxy) return text("the proxy answers {}", status());
  if (status() >= 400) return text("the server answers {}", status());
  const char* cause = error_[0] != 0 ? error_.data() : curl_easy_strerror(result);
  if (result != CURLE_PEER_FAILED_VERIFICATION) return cause;
  return text("its certificate is not trusted: {}", cause);
}

}  // namespace varfed::native
