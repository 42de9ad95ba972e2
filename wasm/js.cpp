#include "js.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace varfed::wasm::js {
namespace {

using emscripten::val;

/// Valid only until memory next grows.
val view(ByteView bytes) { return val(emscripten::typed_memory_view(bytes.size(), bytes.data())); }

class StreamSource : public io::Source {
 public:
  explicit StreamSource(const Stream& stream)
      : io::Source(stream["name"].as<std::string>()), stream_(stream) {}

  size_t read(std::span<uint8_t> buffer) override {
    size_t filled = 0;
    while (filled < buffer.size()) {
      const auto count = stream_.call<size_t>("read", view(buffer.subspan(filled)));
      if (count == 0) break;
      filled += count;
    }
    return filled;
  }

 private:
  val stream_;
};

class RangesSource : public io::RangeSource {
 public:
  explicit RangesSource(const Ranges& ranges)
      : io::RangeSource(ranges["name"].as<std::string>()),
        ranges_(ranges),
        size_(static_cast<uint64_t>(ranges["size"].as<double>())) {}

  uint64_t size() const override { return size_; }

  void read_at(uint64_t offset, std::span<uint8_t> buffer) const override {
    if (ranges_.call<size_t>("readAt", static_cast<double>(offset), view(buffer)) != buffer.size())
      throw Error("{} is truncated: it ends before byte {}", name(), offset + buffer.size());
  }

 private:
  val ranges_;
  uint64_t size_;
};

}  // namespace

Uint8Array copy_out(ByteView bytes) {
  return Uint8Array(val::global("Uint8Array").new_(view(bytes)));
}

Bytes copy_in(const Uint8Array& array) {
  Bytes bytes(array["length"].as<size_t>());
  view(bytes).call<void>("set", array);
  return bytes;
}

void copy_in(const Uint8Array& array, std::string& text) {
  text.resize(array["length"].as<size_t>());
  view(as_bytes(text)).call<void>("set", array);
}

std::string to_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::unique_ptr<io::Source> source(const Stream& stream) {
  return std::make_unique<StreamSource>(stream);
}

std::unique_ptr<io::RangeSource> range_source(const Ranges& ranges) {
  return ranges.isNull() ? nullptr : std::make_unique<RangesSource>(ranges);
}

EMSCRIPTEN_BINDINGS(js) {
  emscripten::register_type<Uint8Array>("Uint8Array<ArrayBuffer>");
  emscripten::register_type<Stream>("{ name: string; read(into: Uint8Array): number }");
  emscripten::register_type<Ranges>(
      "{ name: string; size: number; readAt(offset: number, into: Uint8Array): number } | null");
  emscripten::function("version", +[] { return std::string(VARFED_VERSION); });
}

}  // namespace varfed::wasm::js
