#include "base/bytes.hpp"

#include "base/error.hpp"

namespace varfed {

ByteView ByteReader::get_raw(size_t size) {
  if (size > rest_.size()) fail("it ends too early");
  const ByteView taken = rest_.first(size);
  rest_ = rest_.subspan(size);
  return taken;
}

size_t ByteReader::get_count(size_t least_item_size) {
  const auto count = get<uint32_t>();
  if (count > rest_.size() / least_item_size) fail("it ends too early");
  return count;
}

void ByteReader::expect_end() const {
  if (!rest_.empty()) fail(text("{} bytes follow its end", rest_.size()));
}

void ByteReader::fail(std::string_view cause) const {
  throw Error("{} is damaged: {}", name_, cause);
}

}  // namespace varfed
