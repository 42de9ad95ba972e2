#pragma once

#include <string>
#include <vector>

#include "io/source.hpp"

namespace varfed {

class Pack;

/// A lab's transcripts, one a line or in a table beside their genes. An accession that the pack
/// lacks is an error, since the gene would otherwise be reported on another transcript unnoticed.
std::vector<std::string> read_transcript_list(Source& source, const Pack* pack);

}  // namespace varfed
