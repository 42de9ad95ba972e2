#pragma once

#include "base/random.hpp"
#include "pack/format.hpp"

namespace varfed::pack {

/// An allele of a sites VCF, trimmed but left where the file put it.
struct Frequency {
  int32_t start = 0;
  uint32_t allele = 0;  ///< a hash, which need only tell apart the alleles of one position
  float value = 0;
};

inline uint32_t hash_allele(std::string_view ref, std::string_view alt) {
  return static_cast<uint32_t>(hash_text(alt, hash_text(ref)));
}

/// Records in order of start. Those of one position are never parted.
struct FrequencyBlock {
  int32_t start = 0;
  uint32_t count = 0;
  uint64_t offset = 0;
};

}  // namespace varfed::pack
