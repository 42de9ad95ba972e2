#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <string>

#include "base/bytes.hpp"

// libsodium's primitives, with a type for each kind of byte string.
namespace varfed::privacy {

struct Hash : std::array<uint8_t, 32> {};         ///< BLAKE2b-256
struct PublicKey : std::array<uint8_t, 32> {};    ///< Ed25519
struct Signature : std::array<uint8_t, 64> {};    ///< Ed25519
struct ExchangeKey : std::array<uint8_t, 32> {};  ///< X25519, public
struct Nonce : std::array<uint8_t, 32> {};

void wipe(std::span<uint8_t> bytes);

/// 256 bits that are wiped when they go.
struct Secret : std::array<uint8_t, 32> {
  ~Secret() { wipe(*this); }
};

template <Plain T>
ByteView bytes_of(const T& value) {
  return {reinterpret_cast<const uint8_t*>(&value), sizeof(T)};
}

template <class Range>
ByteView bytes_of_all(const Range& values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(*values.data())};
}

/// `purpose` and the parts' lengths are hashed too, so no two uses can be confused.
Hash hash_parts(std::string_view purpose, std::initializer_list<ByteView> parts);
Secret derive(const Secret& key, std::string_view purpose, std::initializer_list<ByteView> parts);

/// 256 bits from the operating system. The shells call it; the state machines are handed it.
Secret system_entropy();

/// ChaCha20's stream under a seed.
class SecureRandom {
 public:
  explicit SecureRandom(const Secret& seed);
  SecureRandom(const SecureRandom&) = delete;
  SecureRandom& operator=(const SecureRandom&) = delete;
  ~SecureRandom();

  /// Each word is erased as it is handed out, and the key at each refill, so that the state
  /// never tells what was drawn before.
  uint64_t next() {
    if (used_ == words_.size()) refill();
    const uint64_t word = words_[used_];
    words_[used_++] = 0;
    return word;
  }
  /// A Secret, a Nonce or the like.
  template <class T>
  T draw() {
    T value;
    for (size_t at = 0; at < value.size(); at += sizeof(uint64_t)) {
      const uint64_t word = next();
      std::memcpy(value.data() + at, &word, sizeof word);
    }
    return value;
  }

 private:
  void refill();

  Secret key_;
  std::array<uint64_t, 256> words_{};
  size_t used_ = words_.size();
};

/// A member's long-term Ed25519 key.
class Signer {
 public:
  explicit Signer(const Secret& seed);
  const PublicKey& public_key() const { return public_key_; }
  const Secret& seed() const { return seed_; }
  Signature sign(const Hash& statement) const;
  /// Opens what `seal_to` made for this key.
  std::optional<Secret> unseal(ByteView sealed) const;

 private:
  Secret seed_;
  PublicKey public_key_;
};

bool verify(const PublicKey& key, const Hash& statement, const Signature& signature);
/// The X25519 key that `seal_to` uses, which `key` shares with its negation. Throws unless `key` is
/// a point of the prime-order group.
ExchangeKey sealing_key(const PublicKey& key);
Bytes seal_to(const PublicKey& key, const Secret& secret);

ExchangeKey exchange_key(const Secret& own);
/// X25519. Throws on a key of small order.
Secret agree(const Secret& own, const ExchangeKey& other);

/// ChaCha20-Poly1305 under a key that is used for this one message.
Bytes encrypt_once(const Secret& key, ByteView plain);
std::optional<Bytes> decrypt_once(const Secret& key, ByteView cipher);
inline constexpr size_t encryption_overhead = 16;

std::string to_hex(ByteView bytes);
/// Fills `bytes` exactly, or returns false.
bool from_hex(std::string_view digits, std::span<uint8_t> bytes);

}  // namespace varfed::privacy
