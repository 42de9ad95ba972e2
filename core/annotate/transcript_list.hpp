#pragma once

#include <string>
#include <vector>

#include "io/source.hpp"

namespace varfed::pack {
class Pack;
}

namespace varfed::annotate {

/// A lab's transcripts, one a line or in a table beside their genes. An accession that the pack
/// lacks is an error, since the gene would otherwise be reported on another transcript unnoticed.
std::vector<std::string> read_transcript_list(io::Source& source, const pack::Pack* pack);

/// The same list, line for line, with nothing but its transcripts' names, and so safe to store.
std::string transcript_names(io::Source& source, const pack::Pack* pack);

}  // namespace varfed::annotate
