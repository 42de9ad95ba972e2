#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "features/schema.hpp"
#include "genome/description.hpp"

namespace varfed {

class Pack;
class PackCursor;
class Annotator;

inline constexpr float missing = std::numeric_limits<float>::quiet_NaN();

/// The variant that a group is asked about.
struct Site {
  const Variant& variant;
  const Effect& effect;
  PackCursor* cursor;    ///< null without a pack
  Annotator* annotator;  ///< for the bases around it, and its effects on other transcripts
};

/// A feature group and the code that fills it. Each thread has its own copy of the functions.
struct Group {
  FeatureGroup schema;
  std::vector<VariantClass> classes;
  bool by_default = false;  ///< whether training uses it without being asked
  /// Writes one value for each column.
  std::function<void(const Site&, float* values)> fill;
  /// Whether the source has data for this variant. Unset means always.
  std::function<bool(const Site&)> has_data = {};

  bool applies_to(VariantClass variant_class) const {
    return std::ranges::find(classes, variant_class) != classes.end();
  }
};

}  // namespace varfed
