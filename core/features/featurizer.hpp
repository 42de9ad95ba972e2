#pragma once

#include <string>
#include <vector>

#include "features/catalogue.hpp"

namespace varfed::features {

constexpr VariantClass class_of(const annotate::AnnotatedAllele& annotated) {
  if (annotated.variant.is_large_deletion()) return VariantClass::deletion;
  // Several bases that change one residue are judged as that missense change.
  if (!annotated.variant.is_snv() && annotated.effect.alt_residue == 0) return VariantClass::indel;
  return annotate::is_coding(annotated.effect.terms) ? VariantClass::coding
                                                     : VariantClass::noncoding;
}

/// The one-column group that holds a track's value at the locus, whether or not a pack has the
/// track.
FeatureGroup track_group(std::string_view track);

/// A schema bound to the code that fills it. Each thread needs its own.
struct Plan {
  std::vector<Group> groups;
  size_t width = 0;
  uint32_t classes = 0;  ///< a bit for each class that all its groups apply to
  bool needs_pack = false;
  std::string lacking;  ///< what this input cannot supply, in words; empty if the plan is usable

  bool usable() const { return lacking.empty(); }

  /// These two read the allele that `annotator` holds. False if a track has no value there,
  /// sequence that the plan reads is missing, or the plan is for another class.
  bool has_data(annotate::Annotator& annotator) const;
  /// Writes `width` values.
  void fill(annotate::Annotator& annotator, float* row) const;
};

/// Chooses feature groups, and makes plans of them.
class Featurizer {
 public:
  /// With a null `pack`, it has only the groups that a VCF's annotations supply.
  explicit Featurizer(const pack::Pack* pack) : catalogue_(pack), has_pack_(pack != nullptr) {}

  /// The groups of `names` that apply to the class, or its default groups if there are no names.
  /// A name may be a group's, with its parameters ("spectrum_k3_w5", "distance_w100"), a level's
  /// ("annotations", "sequence", "constraint", "phylop"), a paper's ("fathmm-xf", "federated"),
  /// "default" or "all". One that is unknown, or needs data that is absent, is a UsageError.
  Schema schema(VariantClass variant_class, const std::vector<std::string>& names = {}) const;
  Plan plan(const Schema& schema) const;

 private:
  Catalogue catalogue_;
  Catalogue without_pack_{nullptr};
  bool has_pack_;
};

}  // namespace varfed::features
