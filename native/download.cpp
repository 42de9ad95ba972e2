#include "download.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <filesystem>
#include <fstream>
#include <memory>
#include <system_error>
#include <thread>

#include "base/error.hpp"
#include "console.hpp"
#include "curl.hpp"
#include "io/file.hpp"
#include "output_file.hpp"

namespace varfed::native {
namespace {

namespace fs = std::filesystem;

constexpr int most_fruitless_attempts = 4;
constexpr std::chrono::seconds longest_wait{600};

/// One request for what is still missing of a file.
class Attempt {
 public:
  Attempt(const std::string& url, const std::string& path)
      : curl(url), path_(path), part_(path + ".part"), tag_(path + ".tag") {
    curl.set(CURLOPT_PROTOCOLS_STR, url.starts_with("https:") ? "https" : "http,https");
    curl.set(CURLOPT_FOLLOWLOCATION, 1L);
    curl.set(CURLOPT_FAILONERROR, 1L);
    curl.set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl.set(CURLOPT_LOW_SPEED_TIME, 60L);
    curl.set(CURLOPT_WRITEDATA, this);
    curl.set(CURLOPT_WRITEFUNCTION, &Attempt::on_bytes);
    if (!fs::exists(tag_) || !fs::exists(part_)) return;
    held = fs::file_size(part_);
    const std::string condition = text("If-Range: {}", as_text(io::read_file(tag_, 4096)));
    headers_.reset(curl_slist_append(nullptr, condition.c_str()));
    curl.set(CURLOPT_HTTPHEADER, headers_.get());
    curl.set(CURLOPT_RANGE, text("{}-", held).c_str());
  }

  CURLcode run() {
    const CURLcode result = curl_easy_perform(curl.handle());
    if (failure_) std::rethrow_exception(failure_);
    if (file_.is_open()) file_.close();
    if (!file_) throw Error("cannot write {}: {}", part_, std::generic_category().message(errno));
    if (result == CURLE_OK && !begun_) return CURLE_GOT_NOTHING;
    if (result == CURLE_OK) fs::rename(part_, path_);
    if (result == CURLE_OK || curl.status() == 416) fs::remove(tag_);
    return result;
  }

  Curl curl;
  uint64_t held = 0;  ///< bytes of the file

 private:
  static size_t on_bytes(char* bytes, size_t /*one*/, size_t size, void* self) {
    auto& attempt = *static_cast<Attempt*>(self);
    try {
      if ((attempt.begun_ || attempt.begin()) && attempt.append(bytes, size)) return size;
    } catch (const std::exception&) {
      attempt.failure_ = std::current_exception();
    }
    return CURL_WRITEFUNC_ERROR;
  }

  std::string header(const char* name) const {
    curl_header* found = nullptr;
    const bool has =
        curl_easy_header(curl.handle(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK;
    return has ? found->value : "";
  }

  bool begin() {
    if (curl.status() != 206 || !header("Content-Range").starts_with(text("bytes {}-", held))) {
      held = 0;
      fs::remove(part_);
      fs::remove(tag_);
      if (curl.status() != 200) return false;
      // Without a strong mark of its version, the rest of a file may not belong to its start.
      std::string tag = header("ETag");
      if (!tag.starts_with('"')) tag = header("Last-Modified");
      if (!tag.empty()) write_file(tag_, as_bytes(tag));
    }
    total_ =
        held + std::max<curl_off_t>(0, curl.get<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T));
    file_.open(part_, std::ios::binary | std::ios::app);
    return begun_ = true;
  }

  bool append(const char* bytes, size_t size) {
    constexpr uint64_t megabyte = 1'000'000;
    if (held / megabyte != (held + size) / megabyte) {
      show_progress(text("{}: {} of {} MB", fs::path(path_).filename().string(), held / megabyte,
                         std::max(total_, held) / megabyte));
    }
    held += size;
    return file_.write(bytes, static_cast<std::streamsize>(size)).good();
  }

  std::string path_;
  std::string part_;
  std::string tag_;  ///< holds the server's mark of the version that `part_` is the start of
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::ofstream file_;
  std::exception_ptr failure_;
  bool begun_ = false;
  uint64_t total_ = 0;
};

bool may_pass(CURLcode result, long status) {
  if (status >= 400 && status < 500) return status == 408 || status == 416 || status == 429;
  return result != CURLE_PEER_FAILED_VERIFICATION && result != CURLE_SSL_CACERT_BADFILE &&
         result != CURLE_URL_MALFORMAT && result != CURLE_UNSUPPORTED_PROTOCOL;
}

}  // namespace

void download(const std::string& url, const std::string& path) {
  uint64_t furthest = 0;
  for (int fruitless = 0;;) {
    Attempt attempt(url, path);
    furthest = std::max(furthest, attempt.held);
    const CURLcode result = attempt.run();
    if (result == CURLE_OK) return;
    const std::string cause = attempt.curl.explain(result);
    if (attempt.curl.status() == 404) throw NotFound("cannot download {}: {}", url, cause);
    if (result == CURLE_UNSUPPORTED_PROTOCOL && url.starts_with("https:")) {
      throw Error("cannot download {}: it leads to an address that is not HTTPS", url);
    }
    if (!may_pass(result, attempt.curl.status())) {
      throw Error("cannot download {}: {}{}", url, cause,
                  result == CURLE_PEER_FAILED_VERIFICATION
                      ? "; SSL_CERT_FILE names a file of authorities to trust"
                      : "");
    }
    fruitless = attempt.held > furthest ? 0 : fruitless + 1;
    furthest = std::max(furthest, attempt.held);
    const std::chrono::seconds asked(attempt.curl.get<curl_off_t>(CURLINFO_RETRY_AFTER));
    if (fruitless == most_fruitless_attempts || asked > longest_wait) {
      throw Error("cannot download {}: {}. Run the same command later to go on from here", url,
                  cause);
    }
    say(text("{}; trying again{}", cause,
             asked.count() > 0 ? text(" in {} s", asked.count()) : ""));
    std::this_thread::sleep_for(asked + std::chrono::milliseconds(100 << 2 * fruitless));
  }
}

}  // namespace varfed::native
