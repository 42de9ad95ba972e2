#include "io/hashed_source.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>

namespace varfed::io {

struct HashedSource::State {
  Source& source;
  std::array<uint8_t, 4> head{};
  ByteView unread_head;
  crypto_hash_sha256_state hash{};
};

HashedSource::HashedSource(Source& source)
    : Source(source.name()), state_(std::make_unique<State>(source)) {
  crypto_hash_sha256_init(&state_->hash);
  state_->unread_head = ByteView(state_->head).first(source.read(state_->head));
}

HashedSource::~HashedSource() = default;

size_t HashedSource::read(std::span<uint8_t> buffer) {
  size_t count = std::min(buffer.size(), state_->unread_head.size());
  std::copy_n(state_->unread_head.begin(), count, buffer.begin());
  state_->unread_head = state_->unread_head.subspan(count);
  count += state_->source.read(buffer.subspan(count));
  crypto_hash_sha256_update(&state_->hash, buffer.data(), count);
  return count;
}

uint32_t HashedSource::magic() const { return std::bit_cast<uint32_t>(state_->head); }

std::string HashedSource::finish() {
  Bytes buffer(size_t{1} << 18);
  while (read(buffer) == buffer.size()) {
  }
  std::array<uint8_t, crypto_hash_sha256_BYTES> digest{};
  crypto_hash_sha256_final(&state_->hash, digest.data());
  return to_hexadecimal(digest);
}

std::string to_hexadecimal(ByteView bytes) {
  std::string digits(bytes.size() * 2, '0');
  sodium_bin2hex(digits.data(), digits.size() + 1, bytes.data(), bytes.size());
  return digits;
}

}  // namespace varfed::io
