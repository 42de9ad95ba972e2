#include "io/checksum.hpp"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <array>

namespace varfed::io {

#ifdef __wasm__
namespace {

// CRC-32's polynomial divides x^300 + x^155 + x^117 + x^89 + 1 (Russell 2024, "Chorba"). So a byte
// may be cleared and added to the four that lie this far after it, and the CRC stays the same.
constexpr std::array<size_t, 4> distances{145, 183, 211, 300};
using Vector [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = uint8_t;
constexpr size_t reach = 19 * sizeof(Vector);
constexpr size_t stretch = 256 * sizeof(Vector);

/// Clears all but the last few bytes in that way, and leaves those to zlib.
uint32_t folded_crc(ByteView bytes, uint32_t start) {
  std::array<uint8_t, reach + stretch> window;
  uint8_t* const cleared = &window[reach];  // what is being cleared, after what last was
  std::fill_n(window.begin(), reach, 0);
  const uint32_t state = ~start;
  std::memcpy(cleared - distances.back(), &state, sizeof state);
  while (bytes.size() >= reach + sizeof(Vector)) {
    const size_t count =
        std::min(stretch, (bytes.size() - reach) / sizeof(Vector) * sizeof(Vector));
    for (size_t place = 0; place < count; place += sizeof(Vector)) {
      Vector sum = *reinterpret_cast<const Vector*>(&bytes[place]);
      for (const size_t back : distances) sum ^= *reinterpret_cast<Vector*>(cleared + place - back);
      *reinterpret_cast<Vector*>(cleared + place) = sum;
    }
    std::copy_n(&window[count], reach, window.begin());
    bytes = bytes.subspan(count);
  }
  std::array<uint8_t, reach + sizeof(Vector)> last;
  std::ranges::copy(bytes, last.begin());
  for (const size_t back : distances) {
    for (size_t place = 0; place < back; ++place) last[place] ^= (cleared - back)[place];
  }
  return crc32_z(~0U, last.data(), bytes.size());
}

}  // namespace

// libdeflate's is fast only with the carry-less multiplication that WebAssembly lacks.
uint32_t crc_of(ByteView bytes, uint32_t start) {
  if (bytes.size() >= 2 * reach) return folded_crc(bytes, start);
  return crc32_z(start, bytes.data(), bytes.size());
}
#else
uint32_t crc_of(ByteView bytes, uint32_t start) {
  return libdeflate_crc32(start, bytes.data(), bytes.size());
}
#endif

}  // namespace varfed::io
