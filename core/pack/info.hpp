#pragma once

#include "pack/pack.hpp"

namespace varfed::pack {

/// What a pack holds, from its table of contents alone: for people, and as JSON with the keys
/// build, fingerprint, size, contigs, transcripts, cutToRegions, tracks, intervalSets, geneColumns,
/// frequencies and sources.
std::string pack_info_text(const Pack& pack);
std::string pack_info_json(const Pack& pack);

}  // namespace varfed::pack
