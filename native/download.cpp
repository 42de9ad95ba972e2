#include "download.hpp"

#include <httplib.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "io/file.hpp"
#include "output_file.hpp"

namespace varfed::native {
namespace {

namespace fs = std::filesystem;

/// Hospitals often reach the outside only through the proxy that https_proxy names.
void use_proxy(httplib::Client& client) {
  const char* setting = std::getenv("https_proxy");
  if (setting == nullptr) setting = std::getenv("HTTPS_PROXY");
  if (setting == nullptr || *setting == 0) return;
  std::string_view rest = setting;
  if (rest.starts_with("http://")) rest.remove_prefix(7);
  if (rest.find('@') != std::string_view::npos) {
    std::string_view password = take_until(rest, '@');
    const std::string user(take_until(password, ':'));
    client.set_proxy_basic_auth(user, std::string(password));
  }
  rest = take_until(rest, '/');
  const std::string host(take_until(rest, ':'));
  client.set_proxy(host, static_cast<int>(parse_integer(rest).value_or(80)));
}

class Download {
 public:
  Download(std::string url, const std::string& path)
      : url_(std::move(url)), path_(path), part_(path + ".part"), tag_(path + ".tag") {}

  uint64_t bytes_held() const { return fs::exists(part_) ? fs::file_size(part_) : 0; }

  /// One request. Returns why it failed if another may do better, and otherwise throws.
  std::string attempt() {
    const size_t path_start = std::min(url_.find('/', url_.find("//") + 2), url_.size());
    httplib::Client client(url_.substr(0, path_start));
    if (!client.is_valid()) throw Error("{} is not an address", quote(url_));
    client.set_follow_location(true);
    client.set_decompress(false);
    client.set_payload_max_length(std::numeric_limits<size_t>::max());
    client.set_connection_timeout(30);
    client.set_read_timeout(60);
    if (url_.starts_with("https:")) use_proxy(client);

    httplib::Headers headers = {{"Accept-Encoding", "identity"}};
    done_ = fs::exists(tag_) ? bytes_held() : 0;
    if (done_ > 0) {
      headers.emplace("Range", text("bytes={}-", done_));
      headers.emplace("If-Range", as_text(io::read_file(tag_, 4096)));
    }
    status_ = 0;
    const httplib::Result result = client.Get(
        url_.substr(path_start), headers,
        [this](const httplib::Response& response) { return begin(response); },
        [this](const char* bytes, size_t size) { return append(bytes, size); });
    if (file_.is_open()) file_.close();
    if (!file_) throw Error("cannot write {}: {}", part_, std::generic_category().message(errno));
    return conclude(result);
  }

 private:
  bool begin(const httplib::Response& response) {
    status_ = response.status;
    const bool resumed =
        status_ == httplib::PartialContent_206 &&
        response.get_header_value("Content-Range").starts_with(text("bytes {}-", done_));
    if (status_ != httplib::OK_200 && !resumed) return false;
    if (!resumed) {
      done_ = 0;
      fs::remove(part_);
      fs::remove(tag_);
      // Without a strong mark of its version, the rest of a file may not belong to its start.
      std::string tag = response.get_header_value("ETag");
      if (!tag.starts_with('"')) tag = response.get_header_value("Last-Modified");
      if (!tag.empty()) write_file(tag_, as_bytes(tag));
    }
    total_ = done_ + response.get_header_value_u64("Content-Length");
    file_.open(part_, std::ios::binary | std::ios::app);
    return file_.good();
  }

  bool append(const char* bytes, size_t size) {
    constexpr uint64_t megabyte = 1'000'000;
    if (done_ / megabyte != (done_ + size) / megabyte) {
      show_progress(text("{}: {} of {} MB", fs::path(path_).filename().string(), done_ / megabyte,
                         std::max(total_, done_) / megabyte));
    }
    done_ += size;
    return file_.write(bytes, static_cast<std::streamsize>(size)).good();
  }

  std::string conclude(const httplib::Result& result) {
    if (result && done_ >= total_ && done_ > 0 && status_ / 100 == 2) {
      fs::rename(part_, path_);
      fs::remove(tag_);
      return {};
    }
    const bool refused_range =
        status_ == httplib::RangeNotSatisfiable_416 ||
        (status_ == httplib::PartialContent_206 && result.error() == httplib::Error::Canceled);
    if (refused_range) fs::remove(tag_);
    if (status_ >= 400 && status_ < 500 && status_ != httplib::TooManyRequests_429 &&
        !refused_range) {
      throw Error("cannot download {}: the server answered {} {}", url_, status_,
                  httplib::status_message(status_));
    }
    if (status_ >= 300) return text("the server answered {}", status_);
    return result ? "the file ended early" : httplib::to_string(result.error());
  }

  std::string url_;
  std::string path_;
  std::string part_;
  std::string tag_;  ///< holds the server's mark of the version that `part_` is the start of
  std::ofstream file_;
  int status_ = 0;
  uint64_t done_ = 0;
  uint64_t total_ = 0;
};

}  // namespace

void download(const std::string& url, const std::string& path) {
  constexpr int most_fruitless_attempts = 4;
  Download transfer(url, path);
  uint64_t furthest = transfer.bytes_held();
  for (int fruitless = 0;;) {
    const std::string failure = transfer.attempt();
    if (failure.empty()) return;
    fruitless = transfer.bytes_held() > furthest ? 0 : fruitless + 1;
    furthest = std::max(furthest, transfer.bytes_held());
    if (fruitless == most_fruitless_attempts) {
      throw Error("cannot download {}: {}. Run the same command again to go on from here", url,
                  failure);
    }
    say(text("{}; trying again", failure));
    std::this_thread::sleep_for(std::chrono::milliseconds(100 << 2 * fruitless));
  }
}

}  // namespace varfed::native
