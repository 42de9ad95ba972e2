#pragma once

#include <span>
#include <string_view>

#include "annotate/effect.hpp"
#include "annotate/variant.hpp"

namespace varfed::annotate {

/// Why an allele has no score.
enum class Problem : uint8_t {
  none,
  unsupported,     ///< a duplication, an inversion, a breakend, a long insertion
  invalid_allele,  ///< letters that are not bases, ALT equal to REF, a place off the contig
  unknown_contig,
  no_sequence,    ///< the pack has no bases here, which says nothing about the build
  ref_mismatch,   ///< many of these mean that the file and the pack are of different builds
  no_annotation,  ///< there is no pack, and no CSQ, ANN or BCSQ entry for this allele
  unreadable,     ///< a line that holds no variant, or a name that stands for none
  broken_frame,   ///< its transcript's coding sequence does not translate
  no_model,       ///< found by the scorer: no submodel takes this class with the data at hand
};

/// What is known of one allele. Its views last until the next allele is annotated.
struct AnnotatedAllele {
  Problem problem = Problem::none;
  std::string_view note;  ///< the problem in words; the fields below then mean nothing
  Variant variant;
  Effect effect;  ///< the one to report: the worst over the preferred transcripts of all genes
  /// For a large deletion, every gene that it overlaps, in the genome's order.
  std::span<const std::string_view> genes;

  bool scorable() const { return problem == Problem::none; }
};

}  // namespace varfed::annotate
