#pragma once

#include <memory>
#include <optional>
#include <span>

#include "features/group.hpp"
#include "io/allele.hpp"

namespace varfed::io {
struct VcfHeader;
}

namespace varfed::features {

constexpr VariantClass class_of(const annotate::Description& description) {
  if (description.variant.is_large_deletion()) return VariantClass::deletion;
  if (!description.variant.is_snv()) return VariantClass::indel;
  return annotate::is_coding(description.effect.terms) ? VariantClass::coding
                                                       : VariantClass::noncoding;
}

/// The one-column group that holds a track's value at the locus, whether or not a pack has the
/// track.
FeatureGroup track_group(std::string_view track);

/// A schema bound to the code that fills it. It belongs to the Featurizer that made it.
struct Plan {
  std::vector<Group> groups;
  size_t width = 0;
  uint32_t classes = 0;  ///< a bit for each class that all its groups apply to
  std::string lacking;   ///< what this input cannot supply, in words; empty if the plan is usable

  bool usable() const { return lacking.empty(); }
};

/// Turns alleles into descriptions and rows of features. Make one for each thread.
class Featurizer {
 public:
  /// With a null `pack`, consequences come from the CSQ, ANN or BCSQ that `header` declares.
  /// `transcripts` are the lab's own: each stands for its gene, whatever its version.
  Featurizer(const pack::Pack* pack, const io::VcfHeader& header,
             const std::vector<std::string>& transcripts = {});
  Featurizer(Featurizer&&) noexcept;
  ~Featurizer();

  /// "pack", "CSQ", "ANN" or "BCSQ"; empty if there is none of them, so nothing can be described.
  std::string_view source() const;

  /// The calls below are about this allele, until the next.
  const annotate::Description& describe(const io::Allele& allele);
  /// On every transcript within 5,000 bases, the reported effect first.
  std::span<const annotate::Effect> all_effects();
  /// Of the reported effect or one of `all_effects`. Valid until the next call.
  const annotate::Hgvs& hgvs(const annotate::Effect& effect);
  /// The highest population frequency in the allele's CSQ entries, with or without a pack.
  std::optional<double> population_frequency();

  /// Every group that this input supplies for a class, with the usual parameters.
  std::vector<FeatureGroup> groups(VariantClass variant_class) const;
  /// The groups of `names` that apply to the class, or its default groups if there are no names.
  /// A name may be a group's, with its parameters ("spectrum_k3_w5", "distance_w100"), a level's
  /// ("annotations", "sequence", "constraint", "phylop"), a paper's ("fathmm-xf", "federated"),
  /// "default" or "all". One that is unknown, or needs data that is absent, is a UsageError.
  Schema schema(VariantClass variant_class, const std::vector<std::string>& names = {}) const;
  Plan plan(const Schema& schema) const;

  /// False if a track has no value at the variant, sequence that the plan reads is missing, or the
  /// plan is for another class.
  bool has_data(const Plan& plan);
  /// Writes `plan.width` values.
  void fill(const Plan& plan, float* row);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace varfed::features
