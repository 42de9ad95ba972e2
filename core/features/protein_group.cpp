#include "features/groups.hpp"
#include "genome/annotator.hpp"

namespace varfed {
namespace {

void fill(const Site& site, float* values) { *values = log_scale(site.effect.protein_position); }

}  // namespace

Group protein_group() {
  return {
      {.name = "protein", .columns = {{"protein_position", 0, 13}}}, small_classes(), true, fill};
}

}  // namespace varfed
