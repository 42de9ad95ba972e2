#pragma once

#include <string>

#include "privacy/passphrase.hpp"

namespace varfed::federate {

/// What an institution gives to a study's creator.
struct PublicIdentity {
  std::string name;
  privacy::PublicKey key{};
};

/// An institution's name and its secret key.
struct Identity {
  std::string name;
  privacy::Signer signer;
  PublicIdentity public_half() const { return {name, signer.public_key()}; }
};

inline constexpr size_t largest_key_file = 16 << 10;

/// Throws unless `name` is 1 to 80 bytes of UTF-8 that cannot disguise the text around it.
void check_name(std::string_view name);

Identity new_identity(std::string_view name, const privacy::Secret& entropy);

/// One line, to send by email: "varfed-key-1:", the key and a checksum in hex, a space, the name.
std::string write_public_key(const PublicIdentity& owner);
/// `source` says where the line came from, for messages.
PublicIdentity read_public_key(std::string_view line, const std::string& source);

/// A key file, which is also its own backup. With a passphrase the secret is encrypted (Argon2id).
std::string write_key_file(const Identity& identity, std::string_view passphrase,
                           const privacy::Secret& entropy);

struct KeyFileSummary {
  PublicIdentity owner;
  bool needs_passphrase = false;
};
KeyFileSummary summarise_key_file(std::string_view file, const std::string& source);
Identity read_key_file(std::string_view file, std::string_view passphrase,
                       const std::string& source);

/// 192 bits of a hash or key as twelve groups of four hex digits, to compare by phone.
std::string fingerprint(ByteView hash);
/// Whether `typed` is that fingerprint, in any case and with any spaces or dashes.
bool is_fingerprint_of(std::string_view typed, ByteView hash);

}  // namespace varfed::federate
