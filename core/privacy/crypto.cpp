#include "privacy/crypto.hpp"

#include <sodium.h>

#include <algorithm>

#include "base/error.hpp"

namespace varfed::privacy {
namespace {

constexpr std::array<uint8_t, 12> zero_nonce{};

void start_sodium() {
  static const bool started = sodium_init() >= 0;
  if (!started) throw Error("libsodium cannot start");
}

template <class Output>
Output blake2b(ByteView key, std::string_view purpose, std::initializer_list<ByteView> parts) {
  start_sodium();
  Output output;
  crypto_generichash_state state;
  crypto_generichash_init(&state, key.data(), key.size(), output.size());
  const auto absorb = [&state](ByteView part) {
    const uint64_t size = part.size();
    crypto_generichash_update(&state, bytes_of(size).data(), sizeof size);
    crypto_generichash_update(&state, part.data(), part.size());
  };
  absorb(as_bytes(purpose));
  for (const ByteView part : parts) absorb(part);
  crypto_generichash_final(&state, output.data(), output.size());
  return output;
}

/// libsodium's form of an Ed25519 secret key: the seed, then the public key.
struct SigningKey : std::array<uint8_t, crypto_sign_SECRETKEYBYTES> {
  SigningKey(const Secret& seed, const PublicKey& key) {
    std::ranges::copy(key, std::ranges::copy(seed, begin()).out);
  }
  ~SigningKey() { wipe(*this); }
};

}  // namespace

void wipe(std::span<uint8_t> bytes) { sodium_memzero(bytes.data(), bytes.size()); }

Hash hash_parts(std::string_view purpose, std::initializer_list<ByteView> parts) {
  return blake2b<Hash>({}, purpose, parts);
}

Secret derive(const Secret& key, std::string_view purpose, std::initializer_list<ByteView> parts) {
  return blake2b<Secret>(key, purpose, parts);
}

Secret system_entropy() {
  start_sodium();
  Secret entropy;
  randombytes_buf(entropy.data(), entropy.size());
  return entropy;
}

SecureRandom::SecureRandom(const Secret& seed) : key_(seed) { start_sodium(); }

SecureRandom::~SecureRandom() { sodium_memzero(words_.data(), sizeof words_); }

void SecureRandom::refill() {
  crypto_stream_chacha20_ietf(reinterpret_cast<uint8_t*>(words_.data()), sizeof words_,
                              zero_nonce.data(), key_.data());
  std::memcpy(key_.data(), words_.data(), key_.size());
  used_ = key_.size() / sizeof(uint64_t);
}

Signer::Signer(const Secret& seed) : seed_(seed), public_key_{} {
  start_sodium();
  SigningKey unused(seed_, public_key_);
  crypto_sign_seed_keypair(public_key_.data(), unused.data(), seed_.data());
}

Signature Signer::sign(const Hash& statement) const {
  Signature signature;
  crypto_sign_detached(signature.data(), nullptr, statement.data(), statement.size(),
                       SigningKey(seed_, public_key_).data());
  return signature;
}

std::optional<Secret> Signer::unseal(ByteView sealed) const {
  Secret own;
  Secret opened;
  crypto_sign_ed25519_sk_to_curve25519(own.data(), SigningKey(seed_, public_key_).data());
  if (sealed.size() != opened.size() + crypto_box_SEALBYTES ||
      crypto_box_seal_open(opened.data(), sealed.data(), sealed.size(), exchange_key(own).data(),
                           own.data()) != 0) {
    return {};
  }
  return opened;
}

bool verify(const PublicKey& key, const Hash& statement, const Signature& signature) {
  return crypto_sign_verify_detached(signature.data(), statement.data(), statement.size(),
                                     key.data()) == 0;
}

ExchangeKey sealing_key(const PublicKey& key) {
  start_sodium();
  ExchangeKey converted;
  if (crypto_sign_ed25519_pk_to_curve25519(converted.data(), key.data()) != 0) {
    throw Error("{} is not a public key", to_hex(key));
  }
  return converted;
}

Bytes seal_to(const PublicKey& key, const Secret& secret) {
  Bytes sealed(secret.size() + crypto_box_SEALBYTES);
  if (crypto_box_seal(sealed.data(), secret.data(), secret.size(), sealing_key(key).data()) != 0) {
    throw Error("libsodium cannot seal to {}", to_hex(key));
  }
  return sealed;
}

ExchangeKey exchange_key(const Secret& own) {
  ExchangeKey key;
  crypto_scalarmult_base(key.data(), own.data());
  return key;
}

Secret agree(const Secret& own, const ExchangeKey& other) {
  Secret shared;
  if (crypto_scalarmult(shared.data(), own.data(), other.data()) != 0) {
    throw Error("a member offered a weak key");
  }
  return shared;
}

Bytes encrypt_once(const Secret& key, ByteView plain) {
  Bytes cipher(plain.size() + encryption_overhead);
  crypto_aead_chacha20poly1305_ietf_encrypt(cipher.data(), nullptr, plain.data(), plain.size(),
                                            nullptr, 0, nullptr, zero_nonce.data(), key.data());
  return cipher;
}

std::optional<Bytes> decrypt_once(const Secret& key, ByteView cipher) {
  if (cipher.size() < encryption_overhead) return {};
  Bytes plain(cipher.size() - encryption_overhead);
  if (crypto_aead_chacha20poly1305_ietf_decrypt(plain.data(), nullptr, nullptr, cipher.data(),
                                                cipher.size(), nullptr, 0, zero_nonce.data(),
                                                key.data()) != 0) {
    return {};
  }
  return plain;
}

std::string to_hex(ByteView bytes) {
  std::string digits(2 * bytes.size(), '\0');
  sodium_bin2hex(digits.data(), digits.size() + 1, bytes.data(), bytes.size());
  return digits;
}

bool from_hex(std::string_view digits, std::span<uint8_t> bytes) {
  return digits.size() == 2 * bytes.size() &&
         sodium_hex2bin(bytes.data(), bytes.size(), digits.data(), digits.size(), nullptr, nullptr,
                        nullptr) == 0;
}

}  // namespace varfed::privacy
