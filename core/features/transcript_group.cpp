#include "features/groups.hpp"
#include "genome/annotator.hpp"

namespace varfed {
namespace {

void fill(const Site& site, float* values) {
  const Effect& effect = site.effect;
  ValueWriter(values).put(log_scale(effect.exon_count), log_scale(effect.protein_length));
}

}  // namespace

Group transcript_group() {
  return {{.name = "transcript", .columns = {{"exon_count", 0, 7}, {"protein_length", 6, 13}}},
          small_classes(),
          true,
          fill};
}

}  // namespace varfed
