#pragma once

#include <memory>
#include <span>
#include <string>

#include "io/source.hpp"

// A pack is one stream of bytes cut into pages, each closed by a CRC-32 that starts from the
// page's number. Everything above this layer addresses the stream, so nothing is read unchecked.
namespace varfed::pack {

inline constexpr size_t page_size = 1024;
inline constexpr size_t page_payload = page_size - sizeof(uint32_t);

/// Some bytes of the stream.
struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// BLAKE2b, which gives a pack its fingerprint.
class StreamHash {
 public:
  StreamHash();
  ~StreamHash();
  void add(ByteView bytes);
  /// The hash of all that was added, and then of `ending`, which is not kept.
  std::string digest(ByteView ending = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class PageWriter {
 public:
  explicit PageWriter(io::Sink& sink) : sink_(sink) {}

  uint64_t offset() const { return offset_; }
  Extent write(ByteView bytes);
  /// The hash of all that was written so far, followed by `ending`.
  std::string fingerprint(ByteView ending = {}) const { return hash_.digest(ending); }
  /// Writes `trailer` so that it ends the last page.
  void finish(ByteView trailer);

 private:
  io::Sink& sink_;
  StreamHash hash_;
  Bytes pages_;
  uint64_t offset_ = 0;
};

/// Reads and checks an extent, in as few range reads as its size allows.
Bytes read_extent(const io::RangeSource& source, Extent extent);

/// The pages that one thread has used lately. It reads further ahead the longer that its misses
/// run forward through the file, and checks a page when it is first used.
class PageCache {
 public:
  explicit PageCache(const io::RangeSource& source) : source_(&source) {}

  /// The bytes from `offset` to the end of its page, valid until the next call.
  ByteView from(uint64_t offset) {
    const uint64_t page = offset / page_payload;
    const size_t slot = page % slot_count;
    if (!slots_ || slots_->checked[slot] != page + 1) load(page);
    return ByteView(slots_->pages + slot * page_size, page_payload)
        .subspan(static_cast<size_t>(offset - page * page_payload));
  }
  void read(uint64_t offset, std::span<uint8_t> buffer);

 private:
  static constexpr size_t slot_count = 256;
  /// A slot's page number plus one; 0 for none.
  struct Slots {
    uint64_t held[slot_count] = {};
    uint64_t checked[slot_count] = {};
    uint8_t pages[slot_count * page_size];
  };

  void load(uint64_t page);

  const io::RangeSource* source_;
  std::unique_ptr<Slots> slots_;
  uint64_t read_end_ = 0;  ///< the page after the last read
  size_t read_pages_ = 1;
};

}  // namespace varfed::pack
