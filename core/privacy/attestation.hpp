#pragma once

#include <map>
#include <utility>

#include "privacy/crypto.hpp"

// Checking signatures is most of the work of a sum. So a site signs one sum's survivors and the
// next sum's keys together, and nobody checks that signature twice.
namespace varfed::privacy {

/// A signature on one statement, or on two at once. Each statement is a hash that names its
/// purpose, study and sum, so neither can stand for the other.
struct Attestation {
  Signature signature{};
  Hash other{};  ///< the statement that was signed with this one, or zeros
};

/// Makes and checks attestations, and remembers the last good one of each key.
class Verifier {
 public:
  /// Swap `statement` and the result's `other` to attest that one.
  Attestation attest(const Signer& signer, const Hash& statement, const Hash& other = {});
  bool verify(const PublicKey& key, const Hash& statement, const Attestation& attestation);

 private:
  /// Exactly what was signed, and the signature.
  std::map<PublicKey, std::pair<Hash, Signature>> good_;
};

}  // namespace varfed::privacy
