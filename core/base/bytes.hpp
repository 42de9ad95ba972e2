#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace varfed {

static_assert(std::endian::native == std::endian::little, "stored formats are little-endian");

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

inline ByteView as_bytes(std::string_view characters) {
  return {reinterpret_cast<const uint8_t*>(characters.data()), characters.size()};
}

inline std::string_view as_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A value stored as its bytes. Use fixed-width types without padding: size_t is 32 bits in wasm.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>;

/// Builds a stored format or a message. Arrays and strings follow a 32-bit count.
class ByteWriter {
 public:
  template <Plain T>
  void put(const T& value) {
    put_raw({reinterpret_cast<const uint8_t*>(&value), sizeof(T)});
  }
  template <class Range>
    requires Plain<typename Range::value_type>
  void put_array(const Range& values) {
    put(static_cast<uint32_t>(values.size()));
    put_raw({reinterpret_cast<const uint8_t*>(values.data()),
             values.size() * sizeof(typename Range::value_type)});
  }
  void put_string(std::string_view characters) { put_array(characters); }
  void put_raw(ByteView raw) { bytes_.insert(bytes_.end(), raw.begin(), raw.end()); }

  const Bytes& bytes() const { return bytes_; }
  Bytes take() { return std::move(bytes_); }

 private:
  Bytes bytes_;
};

/// Reads what ByteWriter wrote, and never past the end or into more memory than the input holds.
class ByteReader {
 public:
  /// `name` says what is being read, for messages.
  ByteReader(ByteView bytes, std::string name) : rest_(bytes), name_(std::move(name)) {}

  template <Plain T>
  T get() {
    T value;
    std::memcpy(&value, get_raw(sizeof(T)).data(), sizeof(T));
    return value;
  }
  template <Plain T>
  std::vector<T> get_array() {
    std::vector<T> values(get_count(sizeof(T)));
    const ByteView raw = get_raw(values.size() * sizeof(T));
    if (!raw.empty()) std::memcpy(values.data(), raw.data(), raw.size());
    return values;
  }
  std::string get_string() { return std::string(as_text(get_raw(get<uint32_t>()))); }
  ByteView get_raw(size_t size);
  /// A reader of its own for bytes that `put_array` wrote.
  ByteReader get_section() { return {get_raw(get<uint32_t>()), name_}; }
  /// A 32-bit count of items that each take at least `least_item_size` of the remaining bytes.
  size_t get_count(size_t least_item_size = 1);

  size_t remaining() const { return rest_.size(); }
  void expect_end() const;
  /// Throws "NAME is damaged: CAUSE".
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  ByteView rest_;
  std::string name_;
};

}  // namespace varfed
