#include "genome/variant.hpp"

#include "base/random.hpp"

namespace varfed {

uint64_t Variant::identity() const {
  return hash_text(alt, mix(mix(hash_text(contig), start), end));
}

}  // namespace varfed
