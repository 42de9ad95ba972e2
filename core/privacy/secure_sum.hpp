#pragma once

#include <compare>
#include <vector>

#include "privacy/attestation.hpp"
#include "privacy/shamir.hpp"

// What both sides of one secure sum share. The inner layer is Bonawitz et al., "Practical Secure
// Aggregation for Privacy-Preserving Machine Learning" (CCS 2017), Figure 4, with its steps for
// active adversaries. The outer layer, `blind` and `unblind`, hides the result from the aggregator.
namespace varfed::privacy {

inline constexpr size_t longest_sum = size_t{1} << 21;

/// Attempts count through the whole study, so sums are ordered by attempt and then by round.
struct SumId {
  uint32_t attempt = 0;
  uint32_t round = 0;
  auto operator<=>(const SumId&) const = default;
};

/// The paper's five rounds. In each the aggregator sets a task and members answer it.
enum class Stage : uint8_t {
  keys,       ///< nothing → a SignedAdvert
  shares,     ///< SignedAdverts → a SealedShares for each peer
  vector,     ///< SealedShares from peers → the model's hash and the masked vector
  survivors,  ///< MemberIds → an Attestation
  unmask,     ///< Endorsements → a Share for each peer that sent shares
  done
};

/// What each party works out for itself, and never takes from another.
struct SumSetting {
  Hash study{};
  SumId id;
  std::vector<PublicKey> roster;
  std::vector<MemberId> cohort;  ///< in order
  size_t threshold = 0;
};

/// A member's fresh keys for one sum.
struct Advert {
  MemberId member = 0;
  ExchangeKey cipher_key{};  ///< for the shares sent to it
  ExchangeKey mask_key{};    ///< for its pairwise masks
  Nonce nonce{};             ///< for its pad and its tag
  bool operator==(const Advert&) const = default;
};

struct SignedAdvert {
  Advert advert;
  Attestation attestation;
};

struct SharePair {
  Share mask_key{};
  Share self_seed{};
};

struct SealedShares {
  MemberId peer = 0;  ///< the recipient on the way up, and the sender on the way down
  std::array<uint8_t, sizeof(SharePair) + encryption_overhead> cipher{};
};

struct Endorsement {
  MemberId member = 0;
  Attestation attestation;
};

static_assert(sizeof(SignedAdvert) == 194 && sizeof(SealedShares) == 98 &&
              sizeof(Endorsement) == 98);

/// The place in a study at which a sum is taken.
struct SumBasis {
  Hash previous{};  ///< the log's head
  Hash model{};     ///< keyed with the study key, so that the aggregator cannot test guesses
};

/// What the aggregator ends with: the sum, still under the survivors' pads.
struct PaddedSum {
  SumId id;
  SumBasis basis;
  std::vector<Advert> survivors;
  std::vector<Endorsement> endorsements;
  std::vector<field::Residue> values;  ///< the last is the tag
};

Hash advert_statement(const SumSetting& setting, const Advert& advert);
Hash survivor_statement(const SumSetting& setting, const SumBasis& basis,
                        std::span<const Advert> survivors);

/// Throws unless `members` are in order, all `within`, and at least `threshold`.
void check_quorum(const std::vector<MemberId>& members, const std::vector<MemberId>& within,
                  size_t threshold, std::string_view what);
/// Throws unless the setting's threshold of `within` have signed `statement`.
void check_endorsements(Verifier& verifier, const SumSetting& setting, const Hash& statement,
                        std::span<const Endorsement> endorsements,
                        const std::vector<MemberId>& within, std::string_view what);
std::vector<MemberId> members_of(std::span<const Advert> adverts);

/// The seed of a mask's stream, which serves one study, round, attempt and model.
Secret mask_seed(const Secret& secret, const SumSetting& setting, const Hash& model);
/// Adds the mask between `own`, whose secret mask key is `own_key`, and `peer`. Its seed binds both
/// members and all their keys, in roster order, and the later of the two adds what the other takes.
void add_pairwise_mask(std::span<field::Residue> values, const SumSetting& setting,
                       const Hash& model, const Advert& own, const Secret& own_key,
                       const Advert& peer);

/// The outer layer, under the study key that the aggregator lacks. Each site appends a linear tag
/// to its `values`, which must be within field::largest, and adds a pad. The pads do not cancel, so
/// the aggregator can neither read the sum nor, except with probability 2⁻⁶⁰, change it.
std::vector<field::Residue> blind(std::span<const int64_t> values, const Secret& study_key,
                                  const SumSetting& setting, const Advert& own);

/// Removes the survivors' pads. Throws if the tag is wrong.
std::vector<int64_t> unblind(PaddedSum sum, const Secret& study_key, const Hash& study);

/// A message that is one array.
template <Plain T>
Bytes array_message(const std::vector<T>& items) {
  ByteWriter out;
  out.put_array(items);
  return out.take();
}

template <Plain T>
std::vector<T> read_array_message(ByteView message, std::string name) {
  ByteReader in(message, std::move(name));
  std::vector<T> items = in.get_array<T>();
  in.expect_end();
  return items;
}

}  // namespace varfed::privacy
