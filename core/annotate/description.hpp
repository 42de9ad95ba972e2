#pragma once

#include <span>
#include <string_view>

#include "annotate/effect.hpp"
#include "annotate/variant.hpp"

namespace varfed::annotate {

/// What is known of one allele. Its views last until the next allele is described.
struct Description {
  Obstacle obstacle = Obstacle::none;
  std::string_view note;  ///< the obstacle in words; the fields below then mean nothing
  Variant variant;
  Effect effect;  ///< the one to report: the worst over the preferred transcripts of all genes
  /// For a large deletion, every gene that it overlaps, in the genome's order.
  std::span<const std::string_view> genes;

  bool scorable() const { return obstacle == Obstacle::none; }
};

}  // namespace varfed::annotate
