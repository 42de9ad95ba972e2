#include "annotate/variant.hpp"

#include "base/random.hpp"

namespace varfed::annotate {

uint64_t Variant::identity() const {
  return hash_text(alt, mix(mix(hash_text(contig), start), end));
}

}  // namespace varfed::annotate
