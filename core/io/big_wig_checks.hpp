#pragma once

#include "io/source.hpp"

namespace varfed::io {

/// A block's heading, and as many of the widest records as its count can name.
inline constexpr uint32_t largest_big_wig_block = 24 + 12 * UINT16_MAX;

/// Throws unless libBigWig can read `file` safely. The file's offsets and counts have no checksum,
/// and the library follows them on trust.
void check_big_wig(const RangeSource& file);

}  // namespace varfed::io
