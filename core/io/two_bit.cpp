#include <algorithm>

#include "base/error.hpp"
#include "io/sequences.hpp"
#include "io/span.hpp"

namespace varfed::io {
namespace {

constexpr size_t piece_size = size_t{1} << 16;

/// Reads front to back, in pieces, so that a damaged count cannot claim much memory.
class Stream {
 public:
  explicit Stream(Source& source) : source_(source) {}

  ByteView take(size_t size) {
    buffer_.resize(size);
    if (source_.read(buffer_) != size) throw Error("{} is truncated", source_.name());
    offset_ += size;
    return buffer_;
  }
  template <class T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return value;
  }
  void skip(uint64_t size) { skip_to(offset_ + size); }
  void skip_to(uint64_t offset) {
    if (offset < offset_) fail("its sequences overlap");
    while (offset_ < offset) take(std::min<uint64_t>(offset - offset_, piece_size));
  }
  [[noreturn]] void fail(std::string_view cause) const {
    throw Error("{} is damaged: {}", source_.name(), cause);
  }

 private:
  Source& source_;
  Bytes buffer_;
  uint64_t offset_ = 0;
};

std::vector<Span> read_gaps(Stream& stream, int64_t length) {
  std::vector<Span> gaps;
  for (auto left = stream.get<uint32_t>(); left > 0; --left) {
    gaps.push_back({.start = stream.get<int32_t>()});
  }
  for (Span& gap : gaps) {
    const int64_t end = int64_t{gap.start} + stream.get<uint32_t>();
    if (gap.start < 0 || end > length) stream.fail("a gap lies outside its sequence");
    gap.end = static_cast<int32_t>(end);
  }
  merge_spans(gaps);
  return gaps;
}

void read_sequence(Stream& stream, const SequenceVisitor& visitor) {
  const int64_t length = stream.get<uint32_t>();
  if (length > longest_contig) stream.fail("a sequence is too long");
  const std::vector<Span> gaps = read_gaps(stream, length);
  const uint64_t soft_masks = stream.get<uint32_t>();
  stream.skip(soft_masks * 8 + 4);

  auto gap = gaps.begin();
  std::string letters;
  for (int64_t start = 0; start < length; start += std::ssize(letters)) {
    letters.resize(std::min<uint64_t>(length - start, piece_size));
    const ByteView packed = stream.take((letters.size() + 3) / 4);
    for (size_t index = 0; index < letters.size(); ++index) {
      letters[index] = "TCAG"[packed[index / 4] >> (6 - index % 4 * 2) & 3];
    }
    const int64_t end = start + std::ssize(letters);
    for (; gap != gaps.end() && gap->start < end; ++gap) {
      std::fill(letters.begin() + std::max<int64_t>(gap->start - start, 0),
                letters.begin() + (std::min<int64_t>(gap->end, end) - start), 'N');
      if (gap->end > end) break;
    }
    visitor.append(letters);
  }
}

}  // namespace

void read_two_bit(Source& source, const SequenceVisitor& visitor) {
  Stream stream(source);
  if (stream.get<uint32_t>() != two_bit_magic) stream.fail("it does not start as 2bit does");
  const auto version = stream.get<uint32_t>();
  if (version > 1) stream.fail(text("2bit has no version {}", version));
  auto left = stream.get<uint32_t>();
  stream.skip(4);
  std::vector<std::pair<uint64_t, std::string>> index;
  for (; left > 0; --left) {
    std::string name(as_text(stream.take(stream.get<uint8_t>())));
    if (name.empty()) stream.fail("a sequence has no name");
    index.emplace_back(version == 0 ? stream.get<uint32_t>() : stream.get<uint64_t>(),
                       std::move(name));
  }
  std::ranges::sort(index);
  for (const auto& [offset, name] : index) {
    stream.skip_to(offset);
    visitor.begin(name);
    read_sequence(stream, visitor);
  }
}

}  // namespace varfed::io
