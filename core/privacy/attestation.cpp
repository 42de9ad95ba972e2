#include "privacy/attestation.hpp"

#include <algorithm>

namespace varfed::privacy {
namespace {

Hash message_of(const Hash& statement, const Hash& other) {
  if (other == Hash{}) return statement;
  const auto [first, second] = std::minmax(statement, other);
  return hash_parts("varfed two statements", {first, second});
}

}  // namespace

Attestation Verifier::attest(const Signer& signer, const Hash& statement, const Hash& other) {
  const Hash message = message_of(statement, other);
  const Signature signature = signer.sign(message);
  good_[signer.public_key()] = {message, signature};
  return {signature, other};
}

bool Verifier::verify(const PublicKey& key, const Hash& statement, const Attestation& attestation) {
  const std::pair claim(message_of(statement, attestation.other), attestation.signature);
  if (const auto last = good_.find(key); last != good_.end() && last->second == claim) return true;
  if (!privacy::verify(key, claim.first, claim.second)) return false;
  good_[key] = claim;
  return true;
}

}  // namespace varfed::privacy
