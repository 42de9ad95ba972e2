#include "annotate/genetic_code.hpp"
#include "features/groups.hpp"

namespace varfed::features {
namespace {

bool is_strong(char base) { return base == 'C' || base == 'G'; }

// Annotations do not always give the strand, so these read the same on both.
void fill(const Locus& locus, float* values) {
  ValueWriter out(values);
  const annotate::Variant& variant = locus.variant;
  if (!variant.is_placed()) return out.put_missing(5);
  if (variant.is_snv()) {
    const char ref = variant.ref[0];
    const char alt = variant.alt[0];
    out.put((annotate::base_index(ref) ^ annotate::base_index(alt)) == 2, is_strong(ref),
            is_strong(alt));
  } else {
    out.put_missing(3);
  }
  out.put(log_scale(variant.length_change()), log_scale(variant.end - variant.start));
}

}  // namespace

Group allele_group() {
  return {{.name = "alleles",
           .columns = {{"transition", 0, 1},
                       {"ref_is_gc", 0, 1},
                       {"alt_is_gc", 0, 1},
                       {"length_change", -6, 6},
                       {"ref_length", 0, 6}}},
          small_classes(),
          true,
          fill};
}

}  // namespace varfed::features
