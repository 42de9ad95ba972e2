#include "privacy/blinding.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace varfed::privacy {
namespace {

using field::Residue;

/// The streams of one sum.
struct Blinds {
  Secret key;

  Blinds(const Secret& study_key, const Hash& study, SumId id)
      : key(derive(study_key, "varfed blinds", {study, bytes_of(id)})) {}

  /// ⟨r, x⟩, with an r that all sites share.
  Residue tag(std::span<const Residue> values) const {
    return field::dot_with_stream(values, derive(key, "tag", {}));
  }
  /// The stream's last word lands on the tag, and is that site's one-time offset sᵢ.
  Secret pad(const Advert& site) const {
    return derive(key, "pad", {bytes_of(site.member), site.nonce});
  }
};

}  // namespace

std::vector<Residue> blind(std::span<const int64_t> values, const Secret& study_key,
                           const SumSetting& setting, const Advert& own) {
  const Blinds blinds(study_key, setting.study, setting.id);
  std::vector<Residue> blinded(values.size() + 1);
  std::ranges::transform(values, blinded.begin(), field::encode);
  blinded.back() = blinds.tag(std::span(blinded).first(values.size()));
  field::add_stream(blinded, blinds.pad(own));
  return blinded;
}

std::vector<int64_t> unblind(PaddedSum sum, const Secret& study_key, const Hash& study) {
  const auto altered = [round = sum.id.round + 1] {
    return Error("the sum of round {} was altered: its tag is wrong", round);
  };
  if (sum.values.empty() || !field::contains(sum.values)) throw altered();
  const Blinds blinds(study_key, study, sum.id);
  for (const Advert& site : sum.survivors) field::subtract_stream(sum.values, blinds.pad(site));
  const Residue tag = sum.values.back();
  sum.values.pop_back();
  if (tag != blinds.tag(sum.values)) throw altered();
  std::vector<int64_t> values(sum.values.size());
  std::ranges::transform(sum.values, values.begin(), field::decode);
  return values;
}

}  // namespace varfed::privacy
