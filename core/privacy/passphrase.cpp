#include "privacy/passphrase.hpp"

#include <sodium.h>

#include <algorithm>

#include "base/error.hpp"

namespace varfed::privacy {

static_assert(sizeof(Lock::salt) == crypto_pwhash_SALTBYTES);

Lock new_lock(const Secret& entropy) {
  Lock lock;
  const Secret salt = derive(entropy, "varfed salt", {});
  std::copy_n(salt.begin(), lock.salt.size(), lock.salt.begin());
  return lock;
}

Secret stretch(std::string_view passphrase, const Lock& lock) {
  Secret key;
  if (crypto_pwhash(key.data(), key.size(), passphrase.data(), passphrase.size(), lock.salt.data(),
                    lock.passes, size_t{lock.mebibytes} << 20, crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw Error("there is not enough memory to check the passphrase");
  }
  return key;
}

void check_passphrase(std::string_view passphrase) {
  constexpr size_t shortest = 8;
  if (passphrase.size() < shortest)
    throw Error("a passphrase needs at least {} characters", shortest);
}

}  // namespace varfed::privacy
