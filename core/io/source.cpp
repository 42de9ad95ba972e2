#include "io/source.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace varfed::io {

size_t MemorySource::read(std::span<uint8_t> buffer) {
  const size_t count = std::min(buffer.size(), content_.size() - offset_);
  std::ranges::copy(as_bytes(content_).subspan(offset_, count), buffer.begin());
  offset_ += count;
  return count;
}

void MemoryRangeSource::read_at(uint64_t offset, std::span<uint8_t> buffer) const {
  if (offset > size() || buffer.size() > size() - offset) throw Error("{} is truncated", name());
  std::copy_n(content_.data() + offset, buffer.size(), buffer.begin());
}

Bytes read_all(Source& source, size_t limit) {
  constexpr size_t step = size_t{64} << 10;
  Bytes all;
  for (size_t count = step; count == step;) {
    const size_t held = all.size();
    all.resize(held + step);
    count = source.read(std::span(all).subspan(held));
    all.resize(held + count);
    if (all.size() > limit) throw Error("{} is over the limit of {} bytes", source.name(), limit);
  }
  return all;
}

}  // namespace varfed::io
