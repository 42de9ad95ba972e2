#include "pack/pages.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "io/checksum.hpp"
#include "io/hashed_source.hpp"

namespace varfed::pack {
namespace {

using Checksum = std::array<uint8_t, sizeof(uint32_t)>;

Checksum checksum(uint64_t page, const uint8_t* payload) {
  return std::bit_cast<Checksum>(io::crc_of({payload, page_payload}, static_cast<uint32_t>(page)));
}

[[noreturn]] void fail_damaged(const io::RangeSource& source, std::string_view cause) {
  throw Error("{} is damaged: {}. Copy or build it again", source.name(), cause);
}

void check_page(const io::RangeSource& source, uint64_t page, const uint8_t* bytes) {
  if (!std::ranges::equal(checksum(page, bytes), ByteView(bytes + page_payload, 4))) {
    fail_damaged(source, text("the checksum fails at byte {}", page * page_size));
  }
}

}  // namespace

struct StreamHash::State {
  crypto_generichash_state hash;
};

constexpr size_t fingerprint_size = 16;

StreamHash::StreamHash() : state_(std::make_unique<State>()) {
  // This picks the processor's fastest BLAKE2b.
  if (sodium_init() < 0) throw Error("libsodium cannot start");
  crypto_generichash_init(&state_->hash, nullptr, 0, fingerprint_size);
}

StreamHash::~StreamHash() = default;

void StreamHash::add(ByteView bytes) {
  crypto_generichash_update(&state_->hash, bytes.data(), bytes.size());
}

std::string StreamHash::digest(ByteView ending) const {
  crypto_generichash_state copy = state_->hash;
  crypto_generichash_update(&copy, ending.data(), ending.size());
  std::array<uint8_t, fingerprint_size> digest{};
  crypto_generichash_final(&copy, digest.data(), digest.size());
  return io::to_hexadecimal(digest);
}

Extent PageWriter::write(ByteView bytes) {
  const Extent extent{offset_, bytes.size()};
  hash_.add(bytes);
  while (!bytes.empty()) {
    const size_t count = std::min<size_t>(bytes.size(), page_payload - offset_ % page_payload);
    pages_.insert(pages_.end(), bytes.begin(), bytes.begin() + count);
    bytes = bytes.subspan(count);
    offset_ += count;
    if (offset_ % page_payload != 0) break;
    const Checksum sum = checksum(offset_ / page_payload - 1, &*(pages_.end() - page_payload));
    pages_.insert(pages_.end(), sum.begin(), sum.end());
    if (pages_.size() < 1024 * page_size) continue;
    sink_.write(pages_);
    pages_.clear();
  }
  return extent;
}

void PageWriter::finish(ByteView trailer) {
  write(Bytes((page_payload - (offset_ + trailer.size()) % page_payload) % page_payload));
  write(trailer);
  sink_.write(pages_);
}

Bytes read_extent(const io::RangeSource& source, Extent extent) {
  if (extent.size == 0) return {};
  const uint64_t stream_size = source.size() / page_size * page_payload;
  if (extent.offset > stream_size || extent.size > stream_size - extent.offset ||
      extent.size > uint64_t{1} << 30) {
    fail_damaged(source, "a part of it lies outside the file");
  }
  const uint64_t first = extent.offset / page_payload;
  const auto count =
      static_cast<size_t>((extent.offset + extent.size - 1) / page_payload - first + 1);
  Bytes bytes(count * page_size);
  source.read_at(first * page_size, bytes);
  size_t kept = 0;
  for (size_t index = 0; index < count; ++index) {
    const uint8_t* page = &bytes[index * page_size];
    check_page(source, first + index, page);
    const size_t skipped = index == 0 ? extent.offset % page_payload : 0;
    std::memmove(&bytes[kept], page + skipped, page_payload - skipped);
    kept += page_payload - skipped;
  }
  bytes.resize(static_cast<size_t>(extent.size));
  return bytes;
}

void PageCache::read(uint64_t offset, std::span<uint8_t> buffer) {
  for (size_t done = 0; done < buffer.size();) {
    const ByteView bytes = from(offset + done);
    const size_t count = std::min(bytes.size(), buffer.size() - done);
    std::memcpy(&buffer[done], bytes.data(), count);
    done += count;
  }
}

void PageCache::load(uint64_t page) {
  constexpr size_t most_pages = 64;
  constexpr size_t near = 8;
  if (!slots_) slots_ = std::make_unique_for_overwrite<Slots>();
  const size_t slot = page % slot_count;
  uint8_t* bytes = slots_->pages + slot * page_size;
  if (slots_->held[slot] != page + 1) {
    const uint64_t page_count = source_->size() / page_size;
    if (page >= page_count) fail_damaged(*source_, "a part of it lies outside the file");
    const bool forward = page >= read_end_ && page < read_end_ + near;
    read_pages_ = std::clamp<size_t>(forward ? read_pages_ * 2 : read_pages_ / 2, 2, most_pages);
    const auto count = static_cast<size_t>(
        std::min<uint64_t>({read_pages_, slot_count - slot, page_count - page}));
    std::fill_n(slots_->held + slot, count, 0);
    std::fill_n(slots_->checked + slot, count, 0);
    source_->read_at(page * page_size, {bytes, count * page_size});
    for (size_t index = 0; index < count; ++index) slots_->held[slot + index] = page + index + 1;
    read_end_ = page + count;
  }
  check_page(*source_, page, bytes);
  slots_->checked[slot] = page + 1;
}

}  // namespace varfed::pack
