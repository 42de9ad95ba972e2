#include "io/gzip.hpp"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "io/checksum.hpp"

namespace varfed::io {
namespace {

using namespace std::string_view_literals;

// A bgzip block is a gzip member of at most 64 KB whose header gives its size (SAM spec, 4.1):
// these 16 bytes, the size less one in 2, the deflated content, its CRC in 4 and its size in 4.
constexpr auto block_magic = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"sv;
constexpr size_t block_header_size = 18;
constexpr size_t block_trailer_size = 8;
constexpr size_t largest_block = size_t{64} << 10;
constexpr size_t blocks_a_task = 4;

bool is_gzip(ByteView bytes) { return as_text(bytes).starts_with(block_magic.substr(0, 2)); }

bool is_block(ByteView bytes) {
  const std::string_view header = as_text(bytes);
  return header.size() >= block_header_size && header.starts_with(block_magic.substr(0, 4)) &&
         header.substr(10, 6) == block_magic.substr(10);
}

template <class Integer>
Integer integer_at(ByteView bytes, size_t offset) {
  Integer value = 0;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

class Decompressed : public Source {
 public:
  Decompressed(Source& source, ParallelFor parallel)
      : Source(source.name()),
        source_(source),
        inflates_ahead_(parallel != nullptr),
        blocks_at_once_(inflates_ahead_ ? 16 * blocks_a_task : blocks_a_task),
        parallel_(parallel ? std::move(parallel) : run_in_order),
        compressed_(is_gzip(look(2))) {}
  Decompressed(const Decompressed&) = delete;
  Decompressed& operator=(const Decompressed&) = delete;
  ~Decompressed() override { inflateEnd(&member_); }

  size_t read(std::span<uint8_t> buffer) override {
    std::span<uint8_t> room = buffer;
    ByteView& ready = compressed_ ? inflated_ : unread_;
    while (!room.empty() && (!ready.empty() || (compressed_ && inflate_more(room)))) {
      const size_t count = std::min(room.size(), ready.size());
      std::copy_n(ready.begin(), count, room.begin());
      ready = ready.subspan(count);
      room = room.subspan(count);
    }
    return buffer.size() - room.size() + (compressed_ || room.empty() ? 0 : source_.read(room));
  }

 private:
  struct Block {
    ByteView packed;
    std::span<uint8_t> content;
  };

  /// The unread input: at least `count` bytes of it, unless it ends first.
  ByteView look(size_t count) {
    if (unread_.size() >= count) return unread_;
    const size_t kept = unread_.size();
    if (kept > 0) std::memmove(input_.data(), unread_.data(), kept);
    input_.resize(blocks_at_once_ * largest_block);
    unread_ = ByteView(input_).first(kept + source_.read(std::span(input_).subspan(kept)));
    return unread_;
  }

  /// Fills some of `room`, or else `inflated_`, or both.
  bool inflate_more(std::span<uint8_t>& room) {
    if (!in_member_ && look(largest_block).empty()) {
      if (wants_end_marker_) fail_truncated();
      return false;
    }
    output_.resize((inflates_ahead_ ? blocks_at_once_ : 1) * largest_block);
    if (!in_member_ && is_block(unread_)) {
      inflate_blocks(room);
    } else {
      inflate_member();
    }
    return true;
  }

  /// Blocks go straight into `room` while they fit, which spares a copy.
  void inflate_blocks(std::span<uint8_t>& room) {
    blocks_.clear();
    std::span<uint8_t> spare = output_;
    bool fits = true;
    while ((fits || inflates_ahead_) && blocks_.size() < blocks_at_once_ && is_block(unread_)) {
      const size_t packed_size = size_t{integer_at<uint16_t>(unread_, 16)} + 1;
      if (packed_size > unread_.size()) break;
      if (packed_size < block_header_size + block_trailer_size) fail_damaged();
      const size_t size = integer_at<uint32_t>(unread_, packed_size - 4);
      if (size > largest_block) fail_damaged();
      fits = fits && size <= room.size();
      std::span<uint8_t>& target = fits ? room : spare;
      blocks_.push_back({unread_.first(packed_size), target.first(size)});
      target = target.subspan(size);
      unread_ = unread_.subspan(packed_size);
    }
    if (blocks_.empty()) fail_truncated();
    wants_end_marker_ = !blocks_.back().content.empty();
    parallel_((blocks_.size() + blocks_a_task - 1) / blocks_a_task, [this](size_t task) {
      const auto rest = std::span(blocks_).subspan(task * blocks_a_task);
      inflate_each(rest.first(std::min(rest.size(), blocks_a_task)));
    });
    inflated_ = ByteView(output_).first(output_.size() - spare.size());
  }

  void inflate_each(std::span<const Block> blocks) {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) throw std::bad_alloc();
    for (const Block& block : blocks) {
      const size_t trailer = block.packed.size() - block_trailer_size;
      const ByteView body = block.packed.first(trailer).subspan(block_header_size);
      const std::span content = block.content;
      const auto result = libdeflate_deflate_decompress(inflater.get(), body.data(), body.size(),
                                                        content.data(), content.size(), nullptr);
      if (result != LIBDEFLATE_SUCCESS) fail_damaged();
      if (crc_of(content) != integer_at<uint32_t>(block.packed, trailer)) fail_damaged();
    }
  }

  // An ordinary member may be of any size, so it needs zlib's streaming.
  void inflate_member() {
    if (!in_member_) {
      constexpr int gzip_wrapper = 16;
      inflateEnd(&member_);
      if (inflateInit2(&member_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
      wants_end_marker_ = false;
    }
    if (look(1).empty()) fail_truncated();
    member_.next_in = const_cast<uint8_t*>(unread_.data());
    member_.avail_in = static_cast<uInt>(unread_.size());
    member_.next_out = output_.data();
    member_.avail_out = static_cast<uInt>(output_.size());
    const int result = inflate(&member_, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) fail_damaged();
    in_member_ = result == Z_OK;
    unread_ = unread_.last(member_.avail_in);
    inflated_ = ByteView(output_).first(output_.size() - member_.avail_out);
  }

  [[noreturn]] void fail_truncated() const {
    throw Error("{} is truncated: its compressed data stops before the end; copy it again", name());
  }
  [[noreturn]] void fail_damaged() const {
    throw Error("{} is damaged: its compressed data fails its check; copy it again", name());
  }

  Source& source_;
  bool inflates_ahead_;  ///< to give every thread a share
  size_t blocks_at_once_;
  ParallelFor parallel_;
  Bytes input_;
  ByteView unread_;
  Bytes output_;
  ByteView inflated_;
  std::vector<Block> blocks_;
  z_stream member_{};
  bool in_member_ = false;
  bool wants_end_marker_ = false;
  bool compressed_;
};

}  // namespace

std::unique_ptr<Source> decompressed(Source& source, ParallelFor parallel) {
  return std::make_unique<Decompressed>(source, std::move(parallel));
}

// Level 1: the higher ones would take longer than all the rest of scoring.
BgzipCompressor::BgzipCompressor()
    : deflater_(libdeflate_alloc_compressor(1), libdeflate_free_compressor) {
  if (!deflater_) throw std::bad_alloc();
}

void BgzipCompressor::append(std::string_view content, std::string& out) {
  // Leaves room in the block for content that does not compress.
  constexpr size_t step = largest_block - 256;
  for (size_t start = 0; start < content.size(); start += step) {
    append_block(content.substr(start, step), out);
  }
}

void BgzipCompressor::append_end_marker(std::string& out) {
  // Readers compare it byte for byte, so it cannot be left to the compressor.
  out += block_magic;
  out += "\x1b\0\x03\0\0\0\0\0\0\0\0\0"sv;
}

void BgzipCompressor::append_block(std::string_view content, std::string& out) {
  const size_t start = out.size();
  out += block_magic;
  out.resize(start + largest_block);
  char* const body = out.data() + start + block_header_size;
  const size_t deflated =
      libdeflate_deflate_compress(deflater_.get(), content.data(), content.size(), body,
                                  largest_block - block_header_size - block_trailer_size);
  const size_t size = block_header_size + deflated + block_trailer_size;
  const auto size_less_one = static_cast<uint16_t>(size - 1);
  const std::array<uint32_t, 2> trailer{crc_of(as_bytes(content)),
                                        static_cast<uint32_t>(content.size())};
  std::memcpy(body - sizeof size_less_one, &size_less_one, sizeof size_less_one);
  std::memcpy(body + deflated, trailer.data(), block_trailer_size);
  out.resize(start + size);
}

}  // namespace varfed::io
