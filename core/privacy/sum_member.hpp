#pragma once

#include <optional>

#include "privacy/secure_sum.hpp"

namespace varfed::privacy {

/// A site's side of one attempt at one sum. Each step runs once, in order, and throws if the
/// aggregator has broken the protocol. Nothing here is ever stored.
class SumMember {
 public:
  /// `signer`, `verifier` and `random` must outlive it.
  SumMember(SumSetting setting, MemberId self, const Signer& signer, Verifier& verifier,
            SecureRandom& random);
  SumMember(const SumMember&) = delete;
  SumMember& operator=(const SumMember&) = delete;
  ~SumMember();

  Bytes advertise();
  Bytes share(ByteView task);
  Bytes mask(ByteView task, std::vector<field::Residue> blinded, const SumBasis& basis);
  /// The same signature serves for the keys of `next`, unless it has advertised them.
  Bytes endorse(ByteView task, SumMember* next = nullptr);
  Bytes unmask(ByteView task);

  const SumSetting& setting() const { return setting_; }
  const Advert& advert() const { return advert_; }

 private:
  struct Peer {
    Advert advert;
    Secret channel;
    SharePair held;  ///< this site's shares of the peer's secrets
  };

  void enter(Stage stage);
  std::vector<Advert> read_adverts(ByteView task) const;
  Secret share_key(const Peer& peer, MemberId from, MemberId to) const;
  Peer& peer_of(MemberId member);

  SumSetting setting_;
  const Signer& signer_;
  Verifier& verifier_;
  SecureRandom& random_;
  Secret cipher_secret_;
  Secret mask_secret_;
  Secret self_seed_;
  Advert advert_;
  std::optional<Attestation> advert_attestation_;
  Stage next_ = Stage::keys;
  std::vector<Peer> peers_;          // the paper's U1, this site included
  std::vector<MemberId> sharers_;    // U2
  std::vector<MemberId> survivors_;  // U3
  Hash adverts_hash_{};
  SumBasis basis_;
  Hash endorsed_{};
};

}  // namespace varfed::privacy
