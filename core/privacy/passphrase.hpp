#pragma once

#include "privacy/crypto.hpp"

namespace varfed::privacy {

/// How Argon2id turns a passphrase into a key. It is stored beside what the key encrypts.
struct Lock {
  // RFC 9106's second recommendation, which a browser tab can afford.
  uint32_t passes = 3;
  uint32_t mebibytes = 64;
  std::array<uint8_t, 16> salt{};

  static constexpr uint32_t most_passes = 10;
  static constexpr uint32_t most_mebibytes = 1024;
  bool is_affordable() const {
    return passes >= 1 && passes <= most_passes && mebibytes >= 1 && mebibytes <= most_mebibytes;
  }
};

/// With a salt of its own, so that its key encrypts one message only.
Lock new_lock(const Secret& entropy);
Secret stretch(std::string_view passphrase, const Lock& lock);

/// Throws if a new passphrase is too short.
void check_passphrase(std::string_view passphrase);

}  // namespace varfed::privacy
