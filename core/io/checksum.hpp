#pragma once

#include "base/bytes.hpp"

namespace varfed::io {

/// The CRC-32 of gzip, continued from `start`.
uint32_t crc_of(ByteView bytes, uint32_t start = 0);

}  // namespace varfed::io
