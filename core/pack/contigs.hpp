#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/span.hpp"

namespace varfed::pack {

/// One name for every spelling of a contig: "1" for chr1, Chr1 and NC_000001.11, "MT" for chrM.
/// Any other name only loses its "chr". The result may point into `name`.
std::string_view canonical_contig(std::string_view name);

/// "GRCh38", "GRCh37", "NCBI36" or "T2T-CHM13" if this is one of its chromosomes, going by the
/// length or, where that is 0, by a RefSeq accession's version. Otherwise empty, as it is for MT.
std::string_view build_of_contig(std::string_view name, int64_t length);

struct Contig {
  std::string name;  ///< canonical
  int64_t length = 0;
};

/// A contig's place in its pack's list.
using ContigId = uint32_t;

}  // namespace varfed::pack
