#include "io/checksum.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

#include "base/random.hpp"

namespace varfed::io {
namespace {

TEST(Checksum, IsZlibsForEveryLengthAndStart) {
  Random random(5);
  Bytes bytes(70'000);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.below(256));
  for (size_t size = 1; size < bytes.size() - 16; size += size < 5000 ? 1 : 997) {
    const ByteView some = ByteView(bytes).subspan(size % 16, size);
    const auto start = static_cast<uint32_t>(size % 3 == 0 ? 0 : random.below(uint64_t{1} << 32));
    ASSERT_EQ(crc_of(some, start), crc32_z(start, some.data(), some.size())) << size;
  }
}

}  // namespace
}  // namespace varfed::io
