#include "privacy/sum_member.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"

namespace varfed::privacy {
namespace {

void wipe_shares(SharePair& pair) { wipe({reinterpret_cast<uint8_t*>(&pair), sizeof pair}); }

}  // namespace

SumMember::SumMember(SumSetting setting, MemberId self, const Signer& signer, Verifier& verifier,
                     SecureRandom& random)
    : setting_(std::move(setting)),
      signer_(signer),
      verifier_(verifier),
      random_(random),
      cipher_secret_(random.draw<Secret>()),
      mask_secret_(random.draw<Secret>()),
      self_seed_(random.draw<Secret>()),
      advert_{self, exchange_key(cipher_secret_), exchange_key(mask_secret_),
              random.draw<Nonce>()} {}

SumMember::~SumMember() {
  for (Peer& peer : peers_) wipe_shares(peer.held);
}

void SumMember::enter(Stage stage) {
  if (stage != next_) throw Error("the steps of a sum came out of order");
  next_ = static_cast<Stage>(static_cast<int>(stage) + 1);
}

SumMember::Peer& SumMember::peer_of(MemberId member) {
  return *std::ranges::find(peers_, member, [](const Peer& peer) { return peer.advert.member; });
}

// With the whole key list in it, sites that were shown different lists cannot read each other.
Secret SumMember::share_key(const Peer& peer, MemberId from, MemberId to) const {
  return derive(peer.channel, "varfed shares", {adverts_hash_, bytes_of(from), bytes_of(to)});
}

Bytes SumMember::advertise() {
  enter(Stage::keys);
  if (!advert_attestation_) {
    const Hash statement = advert_statement(setting_, advert_);
    advert_attestation_ = verifier_.attest(signer_, statement, statement);
  }
  ByteWriter out;
  out.put(SignedAdvert{advert_, *advert_attestation_});
  return out.take();
}

std::vector<Advert> SumMember::read_adverts(ByteView task) const {
  const auto listed = read_array_message<SignedAdvert>(task, "the list of keys");
  std::vector<Advert> adverts(listed.size());
  std::ranges::transform(listed, adverts.begin(), &SignedAdvert::advert);
  check_quorum(members_of(adverts), setting_.cohort, setting_.threshold, "the list of keys");
  if (std::ranges::find(adverts, advert_) == adverts.end()) {
    throw Error("the list of keys lacks this site's own");
  }
  std::set<ExchangeKey> distinct;
  for (const auto& [advert, attestation] : listed) {
    if (advert != advert_ && !verifier_.verify(setting_.roster[advert.member],
                                               advert_statement(setting_, advert), attestation)) {
      throw Error("the list of keys holds one that its member did not sign for this sum");
    }
    distinct.insert({advert.cipher_key, advert.mask_key});
  }
  if (distinct.size() != 2 * adverts.size()) throw Error("the list of keys repeats a key");
  return adverts;
}

Bytes SumMember::share(ByteView task) {
  enter(Stage::shares);
  const std::vector<Advert> adverts = read_adverts(task);
  adverts_hash_ =
      hash_parts("varfed adverts", {setting_.study, bytes_of(setting_.id), bytes_of_all(adverts)});
  const std::vector<MemberId> holders = members_of(adverts);
  const auto of_key = split_secret(mask_secret_, holders, setting_.threshold, random_);
  const auto of_seed = split_secret(self_seed_, holders, setting_.threshold, random_);
  std::vector<SealedShares> sealed;
  peers_.resize(adverts.size());
  for (size_t at = 0; at < adverts.size(); ++at) {
    Peer& peer = peers_[at];
    peer.advert = adverts[at];
    const SharePair pair{of_key[at], of_seed[at]};
    if (peer.advert == advert_) {
      peer.held = pair;
      continue;
    }
    peer.channel = agree(cipher_secret_, peer.advert.cipher_key);
    sealed.push_back({.peer = holders[at]});
    std::ranges::copy(encrypt_once(share_key(peer, advert_.member, holders[at]), bytes_of(pair)),
                      sealed.back().cipher.begin());
  }
  return array_message(sealed);
}

Bytes SumMember::mask(ByteView task, std::vector<field::Residue> blinded, const SumBasis& basis) {
  enter(Stage::vector);
  basis_ = basis;
  const auto sealed = read_array_message<SealedShares>(task, "the list of shares");
  sharers_ = {advert_.member};
  for (const SealedShares& shares : sealed) sharers_.push_back(shares.peer);
  std::ranges::sort(sharers_);
  std::vector<MemberId> listed(peers_.size());
  std::ranges::transform(peers_, listed.begin(), [](const Peer& p) { return p.advert.member; });
  check_quorum(sharers_, listed, setting_.threshold, "the list of shares");

  field::add_stream(blinded, mask_seed(self_seed_, setting_, basis.model));
  for (const auto& [sender, cipher] : sealed) {
    Peer& peer = peer_of(sender);
    std::optional<Bytes> pair = decrypt_once(share_key(peer, sender, advert_.member), cipher);
    if (!pair) throw Error("a peer's shares were altered, or made for another list of keys");
    std::memcpy(&peer.held, pair->data(), sizeof peer.held);
    wipe(*pair);
    if (!field::contains(peer.held.mask_key) || !field::contains(peer.held.self_seed)) {
      throw Error("a peer sent a share outside the field");
    }
    add_pairwise_mask(blinded, setting_, basis.model, advert_, mask_secret_, peer.advert);
  }
  ByteWriter out;
  out.put(basis.model);
  out.put_array(blinded);
  return out.take();
}

Bytes SumMember::endorse(ByteView task, SumMember* next) {
  enter(Stage::survivors);
  survivors_ = read_array_message<MemberId>(task, "the survivor list");
  check_quorum(survivors_, sharers_, setting_.threshold, "the survivor list");
  if (!std::ranges::binary_search(survivors_, advert_.member)) {
    throw Error("the survivor list calls this site dropped, though it is being asked to sign it");
  }
  std::vector<Advert> adverts(survivors_.size());
  std::ranges::transform(survivors_, adverts.begin(),
                         [this](MemberId member) { return peer_of(member).advert; });
  endorsed_ = survivor_statement(setting_, basis_, adverts);
  const bool jointly = next != nullptr && !next->advert_attestation_;
  const Attestation attestation = verifier_.attest(
      signer_, endorsed_, jointly ? advert_statement(next->setting_, next->advert_) : endorsed_);
  if (jointly) next->advert_attestation_ = {attestation.signature, endorsed_};
  ByteWriter out;
  out.put(attestation);
  return out.take();
}

Bytes SumMember::unmask(ByteView task) {
  enter(Stage::unmask);
  const auto endorsements = read_array_message<Endorsement>(task, "the signatures");
  check_endorsements(verifier_, setting_, endorsed_, endorsements, survivors_, "the survivor list");
  // One kind of share for each peer, never both: together they would open its vector.
  std::vector<Share> released(sharers_.size());
  std::ranges::transform(sharers_, released.begin(), [this](MemberId member) {
    const SharePair& held = peer_of(member).held;
    return std::ranges::binary_search(survivors_, member) ? held.self_seed : held.mask_key;
  });
  return array_message(released);
}

}  // namespace varfed::privacy
