#include "federate/keys.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "federate/document.hpp"

namespace varfed::federate {
namespace {

constexpr std::string_view line_prefix = "varfed-key-1:";
constexpr size_t line_check_size = 4;
/// A creator who shows two sites different files chooses both, so collisions are what counts.
constexpr size_t fingerprint_size = 24;
constexpr size_t longest_name = 80;

/// Removes the first character. Nothing if it is not UTF-8.
std::optional<char32_t> take_character(std::string_view& rest) {
  const int length = std::max(1, std::countl_one(static_cast<uint8_t>(rest[0])));
  const bool continuation = (rest[0] & 0xc0) == 0x80;
  if (continuation || length > 4 || rest.size() < static_cast<size_t>(length)) return {};
  char32_t code = rest[0] & (length == 1 ? 0x7f : 0x7f >> length);
  for (int at = 1; at < length; ++at) {
    if ((rest[at] & 0xc0) != 0x80) return {};
    code = code << 6 | (rest[at] & 0x3f);
  }
  rest.remove_prefix(length);
  constexpr std::array<char32_t, 5> least = {0, 0, 0x80, 0x800, 0x10000};
  if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return {};
  return code;
}

/// Controls, line breaks, and marks that are invisible or change the direction of text.
bool disguises(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x200b || code == 0x200e ||
         code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2060 && code <= 0x206f) || code == 0xfeff;
}

std::string line_digits(const privacy::PublicKey& key) {
  return privacy::to_hex(key) +
         privacy::to_hex(privacy::hash_parts("varfed card", {key})).substr(0, 2 * line_check_size);
}

privacy::Lock read_lock(const Document& lock) {
  return {static_cast<uint32_t>(lock.integer("passes", 1, privacy::Lock::most_passes)),
          static_cast<uint32_t>(lock.integer("mebibytes", 1, privacy::Lock::most_mebibytes)),
          lock.fixed<decltype(privacy::Lock::salt)>("salt")};
}

Document open_key_file(std::string_view file, const std::string& source) {
  if (file.find(line_prefix) < 8) {
    throw Error("{} is a public key; the secret key file is needed here", source);
  }
  return Document::open(file, key_format, source);
}

privacy::Secret unlock(const Document& lock, std::string_view passphrase,
                       const std::string& source) {
  if (passphrase.empty()) throw Error("{} needs its passphrase", source);
  privacy::Secret seed;
  std::optional<Bytes> opened =
      privacy::decrypt_once(privacy::stretch(passphrase, read_lock(lock)),
                            lock.bytes("secret", seed.size() + privacy::encryption_overhead));
  if (!opened) throw Error("that is not the passphrase of {}", source);
  std::ranges::copy(*opened, seed.begin());
  privacy::wipe(*opened);
  return seed;
}

}  // namespace

void check_name(std::string_view name) {
  if (name.empty() || name.size() > longest_name || trim(name) != name) {
    throw Error("the name {} must have 1 to {} bytes, and no space at either end", quote(name),
                longest_name);
  }
  for (std::string_view rest = name; !rest.empty();) {
    const std::optional<char32_t> code = take_character(rest);
    if (!code) throw Error("a name is not in UTF-8");
    if (disguises(*code)) throw Error("a name holds an invisible or control character");
  }
}

Identity new_identity(std::string_view name, const privacy::Secret& entropy) {
  check_name(name);
  return {std::string(name), privacy::Signer(privacy::derive(entropy, "varfed identity", {}))};
}

std::string write_public_key(const PublicIdentity& owner) {
  return text("{}{} {}", line_prefix, line_digits(owner.key), owner.name);
}

PublicIdentity read_public_key(std::string_view line, const std::string& source) {
  const size_t start = line.find(line_prefix);
  if (start == std::string_view::npos) {
    const bool secret = line.find(key_format.name) != std::string_view::npos;
    throw Error("{} is {}: a public key is one line that starts with {}", source,
                secret ? "a secret key, which must stay with its owner" : "not a public key",
                line_prefix);
  }
  std::string_view rest = line.substr(start + line_prefix.size());
  if (rest.find(line_prefix) != std::string_view::npos) {
    throw Error("{} holds more than one public key", source);
  }
  PublicIdentity owner;
  const std::string digits = to_lower(rest.substr(0, 2 * (owner.key.size() + line_check_size)));
  if (!privacy::from_hex(digits.substr(0, 2 * owner.key.size()), owner.key) ||
      digits != line_digits(owner.key)) {
    throw Error("the public key in {} is mistyped or cut short", source);
  }
  // Email may have wrapped the name onto the next line.
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n", digits.size()), rest.size()));
  owner.name = trim(rest.substr(0, rest.find_first_of("\r\n")));
  if (owner.name.empty()) throw Error("the public key in {} has no name after it", source);
  check_name(owner.name);
  return owner;
}

std::string write_key_file(const Identity& identity, std::string_view passphrase,
                           const privacy::Secret& entropy) {
  Document file = Document::of_format(key_format);
  file.set_string("name", identity.name).set_bytes("public_key", identity.signer.public_key());
  if (passphrase.empty()) return file.set_bytes("secret", identity.signer.seed()).pretty();
  const privacy::Lock fresh = privacy::new_lock(entropy);
  Document lock;
  lock.set_integer("passes", fresh.passes).set_integer("mebibytes", fresh.mebibytes);
  lock.set_bytes("salt", fresh.salt);
  lock.set_bytes(
      "secret", privacy::encrypt_once(privacy::stretch(passphrase, fresh), identity.signer.seed()));
  return file.set_object("argon2id", lock).pretty();
}

KeyFileSummary summarise_key_file(std::string_view file, const std::string& source) {
  const Document key = open_key_file(file, source);
  check_name(key.string("name"));
  return {{key.string("name"), key.fixed<privacy::PublicKey>("public_key")}, key.has("argon2id")};
}

Identity read_key_file(std::string_view file, std::string_view passphrase,
                       const std::string& source) {
  const auto [owner, locked] = summarise_key_file(file, source);
  const Document key = open_key_file(file, source);
  const privacy::Signer signer(locked ? unlock(key.object("argon2id"), passphrase, source)
                                      : key.fixed<privacy::Secret>("secret"));
  if (signer.public_key() != owner.key) key.fail("secret", "the secret of its public key");
  return {owner.name, signer};
}

std::string fingerprint(ByteView hash) {
  std::vector<std::string> groups;
  for (size_t at = 0; at < fingerprint_size; at += 2)
    groups.push_back(privacy::to_hex(hash.subspan(at, 2)));
  return join(groups, "-");
}

bool is_fingerprint_of(std::string_view typed, ByteView hash) {
  std::string digits = to_lower(trim(typed));
  std::erase_if(digits, [](char character) { return character == ' ' || character == '-'; });
  return digits == privacy::to_hex(hash.first(fingerprint_size));
}

}  // namespace varfed::federate
