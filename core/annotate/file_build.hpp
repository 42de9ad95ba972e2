#pragma once

#include <string>

#include "io/source.hpp"

namespace varfed::pack {
class Pack;
}

// Which pack a file of variants needs.
namespace varfed::annotate {

/// The build that the file's header or its first contig's accession states; else empty.
std::string stated_build(io::Source& file);

/// For a file that states no build: false if so many of its first REFs differ from the pack that
/// scoring would stop. A few are slips, which say nothing of the build.
bool suits_pack(io::Source& file, const pack::Pack& pack);

}  // namespace varfed::annotate
