#include "io/checksum.hpp"

#include <libdeflate.h>
#include <zlib.h>

namespace varfed::io {

// libdeflate's is the faster only with the carry-less multiplication that WebAssembly lacks.
uint32_t crc_of(ByteView bytes, uint32_t start) {
#ifdef __wasm__
  return crc32_z(start, bytes.data(), bytes.size());
#else
  return libdeflate_crc32(start, bytes.data(), bytes.size());
#endif
}

}  // namespace varfed::io
