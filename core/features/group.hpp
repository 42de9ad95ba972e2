#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "annotate/annotated_allele.hpp"
#include "features/schema.hpp"

namespace varfed::pack {
class Pack;
class PackCursor;
}  // namespace varfed::pack

namespace varfed::annotate {
class Annotator;
}

namespace varfed::features {

inline constexpr float missing = std::numeric_limits<float>::quiet_NaN();

/// The variant that a group is asked about.
struct Locus {
  const annotate::Variant& variant;
  const annotate::Effect& effect;
  pack::PackCursor* cursor;  ///< null without a pack
  annotate::Annotator*
      annotator;  ///< for the bases around it, and its effects on other transcripts
};

/// A feature group and the code that fills it. Each thread has its own copy of the functions.
struct Group {
  FeatureGroup schema;
  std::vector<VariantClass> classes;
  bool by_default = false;  ///< whether training uses it without being asked
  /// Writes one value for each column.
  std::function<void(const Locus&, float* values)> fill;
  /// Whether the source has data for this variant. Unset means always.
  std::function<bool(const Locus&)> has_data = {};

  bool applies_to(VariantClass variant_class) const {
    return std::ranges::find(classes, variant_class) != classes.end();
  }
};

}  // namespace varfed::features
