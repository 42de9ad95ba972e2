#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>
#include <string>

namespace varfed::native {

/// One request or connection. It goes through the proxy that the environment names, as curl does.
class Curl {
 public:
  /// `authorities` is a PEM file of certificates to trust in place of the system's, or empty.
  explicit Curl(const std::string& url, const std::string& authorities = {});
  Curl(const Curl&) = delete;
  Curl& operator=(const Curl&) = delete;

  CURL* handle() const { return handle_.get(); }
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle(), option, value);
  }
  template <class Value>
  Value get(CURLINFO fact) const {
    Value value{};
    curl_easy_getinfo(handle(), fact, &value);
    return value;
  }

  /// The HTTP status of the server, or of a proxy that refused the way to it. 0 for no answer.
  long status() const;
  /// Why `result` came about, in a few words.
  std::string explain(CURLcode result) const;

 private:
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace varfed::native
