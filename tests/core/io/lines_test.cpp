#include "io/lines.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

#include "base/random.hpp"
#include "io/gzip.hpp"
#include "support/errors.hpp"

namespace varfed::io {
namespace {

using testing::fails_with;

std::string gzip(std::string content) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, content.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(content.data());
  stream.avail_in = static_cast<uInt>(content.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string bgzip(std::string_view content) {
  std::string packed;
  BgzipCompressor().append(content, packed);
  BgzipCompressor::append_end_marker(packed);
  return packed;
}

/// Reads a few lines one by one and the rest in chunks, checking each chunk's line number.
std::string read(const std::string& file, const ParallelFor& parallel = {}) {
  MemorySource source("in.txt", file);
  LineReader lines(source, parallel);
  std::string all;
  std::string_view line;
  while (lines.line_number() < 2 && lines.next(line)) (all += line) += '\n';
  for (Chunk chunk; lines.next_chunk(chunk); all += chunk.text) {
    EXPECT_EQ(chunk.first_line, count_of('\n', all) + 1);
  }
  return all;
}

std::string generated_lines(size_t size) {
  Random random(3);
  std::string lines;
  while (lines.size() < size) {
    const auto length = random.below(2000) == 0 ? 300'000 : 1 + random.below(80);
    for (uint64_t index = 0; index < length; ++index) lines += "ACGT"[random.below(4)];
    lines += '\n';
  }
  return lines;
}

TEST(Lines, AreTheSameHoweverTheFileIsCompressed) {
  const std::string lines = generated_lines(900'000);
  const std::string head = lines.substr(0, 400'001);
  const std::string tail = lines.substr(head.size());
  for (const std::string& file : {lines, gzip(lines), bgzip(lines), gzip(head) + gzip(tail),
                                  bgzip(head) + gzip(tail), gzip(head) + bgzip(tail)}) {
    EXPECT_TRUE(read(file) == lines);
  }
  EXPECT_TRUE(read(bgzip(lines), run_in_order) == lines);
}

TEST(Lines, AreTheSameWhateverEndsThem) {
  EXPECT_EQ(read("\xef\xbb\xbf"
                 "a\r\nb\rc\n\r\nd"),
            "a\nb\nc\n\nd\n");
  // The reader's blocks are powers of two long, so this return ends one.
  const std::string long_line((size_t{1} << 19) - 1, 'A');
  EXPECT_TRUE(read(long_line + "\r\nb") == long_line + "\nb\n");
}

TEST(Lines, ACompressedFileCutAnywhereIsAnError) {
  const std::string lines = generated_lines(600);
  for (const std::string& file : {gzip(lines), bgzip(lines)}) {
    for (size_t size = 2; size < file.size(); ++size) {
      ASSERT_TRUE(fails_with([&] { read(file.substr(0, size)); }, "in.txt is truncated")) << size;
    }
  }
}

TEST(Lines, AChangedByteOfCompressedContentIsAnError) {
  const std::string lines = generated_lines(600);
  for (std::string file : {gzip(lines), bgzip(lines)}) {
    file[100] ^= 1;
    EXPECT_TRUE(fails_with([&] { read(file); }, "in.txt is "));
  }
}

TEST(Lines, AFileThatIsNotTextIsNamedForWhatItIs) {
  EXPECT_TRUE(fails_with([] { read("\xff\xfeq"); }, "UTF-16"));
  EXPECT_TRUE(fails_with([] { read(bgzip("BCF\x02\x02")); }, "bcftools view"));
  EXPECT_TRUE(fails_with([] { read("BZh91AY&SY"); }, "bzip2"));
  EXPECT_TRUE(fails_with([] { read("\xfd\x37zXZ"); }, "with xz"));
  const std::string tar = "a.vcf" + std::string(252, '\0') + "ustar";
  EXPECT_TRUE(fails_with([&] { read(bgzip(tar)); }, "a tar archive"));
  EXPECT_TRUE(fails_with([] { read(std::string("a\nb\0", 4)); }, "line 2: it holds a zero byte"));
  const std::string late = std::string(300'000, '\n') + '\0' + std::string(99, 'a');
  EXPECT_TRUE(fails_with([&] { read(late); }, "line 300001: it holds a zero byte"));
}

TEST(Lines, AnEndlessLineIsRefused) {
  struct Endless : Source {
    using Source::Source;
    size_t read(std::span<uint8_t> buffer) override {
      std::memset(buffer.data(), 'A', buffer.size());
      return buffer.size();
    }
  } source("endless");
  EXPECT_TRUE(fails_with([&] { LineReader(source).preview(); }, "over the limit of 256 MiB"));
}

}  // namespace
}  // namespace varfed::io
