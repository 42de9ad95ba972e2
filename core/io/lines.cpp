#include "io/lines.hpp"

#include <algorithm>
#include <array>

#include "io/gzip.hpp"

namespace varfed::io {
namespace {

using namespace std::string_view_literals;

// A chunk and its results should stay in a core's cache between inflating, scoring and writing.
constexpr size_t lines_a_chunk = 2048;
constexpr size_t least_read = size_t{16} << 10;
constexpr size_t largest_read = size_t{256} << 10;
constexpr auto byte_order_mark = "\xef\xbb\xbf"sv;

void refuse_other_formats(std::string_view start, const std::string& name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> formats{{
      {"\xff\xfe", "UTF-16 text; save it as UTF-8"},
      {"\xfe\xff", "UTF-16 text; save it as UTF-8"},
      {"PK\x03\x04", "a workbook or a zip archive; save the sheet as CSV, or unzip it"},
      {"\xd0\xcf\x11\xe0", "a workbook; save the sheet as CSV"},
      {"BZh", "compressed with bzip2; unpack it, or use gzip"},
      {"\xfd\x37zXZ", "compressed with xz; unpack it, or use gzip"},
      {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"},
      {"BCF\x02", "BCF; convert it with 'bcftools view'"},
      {"BAM\x01", "BAM, which holds reads; call variants from it first"},
  }};
  for (const auto& [magic, advice] : formats) {
    if (start.starts_with(magic)) throw Error("{} is {}", name, advice);
  }
  constexpr size_t tar_magic = 257;
  if (start.find('\0') < tar_magic && start.find("ustar") == tar_magic) {
    throw Error("{} is a tar archive; unpack it, and give the file that is inside", name);
  }
}

/// Turns "\r\n" and "\r" into "\n" from `start` on. `after_return` carries over between calls.
void unify_line_ends(std::string& characters, size_t start, bool& after_return) {
  if (!after_return && characters.find('\r', start) == std::string::npos) return;
  size_t kept = start;
  for (size_t index = start; index < characters.size(); ++index) {
    const char c = characters[index];
    if (c != '\n' || !after_return) characters[kept++] = c == '\r' ? '\n' : c;
    after_return = c == '\r';
  }
  characters.resize(kept);
}

}  // namespace

void fail_at(std::string_view name, uint64_t line, std::string_view cause) {
  throw Error("{}, line {}: {}", name, line, cause);
}

LineReader::LineReader(Source& source, ParallelFor parallel)
    : name_(source.name()),
      source_(decompressed(source, std::move(parallel))),
      read_size_(size_t{128} << 10) {}

void LineReader::read_more() {
  text_.erase(0, offset_);
  lines_end_ -= offset_;
  offset_ = 0;
  const size_t held = text_.size();
  fresh_.resize(std::max(fresh_.size(), read_size_));
  const size_t count = source_->read(std::span(fresh_).first(read_size_));
  text_ += as_text(ByteView(fresh_).first(count));
  ended_ = count < read_size_;
  if (!started_) {
    refuse_other_formats(text_, name_);
    if (text_.starts_with(byte_order_mark)) text_.erase(0, byte_order_mark.size());
    started_ = true;
  }
  unify_line_ends(text_, held, after_return_);
  if (ended_ && !text_.empty() && text_.back() != '\n') text_ += '\n';

  const auto fail_before = [this](size_t place, std::string_view cause) {
    fail_at(name_, line_number_ + 1 + count_of('\n', {text_.data(), place}), cause);
  };
  if (const size_t zero = text_.find('\0', held); zero != std::string::npos) {
    fail_before(zero, "it holds a zero byte, so the file is damaged or is not UTF-8 text");
  }
  const size_t last_end = std::string_view(text_).substr(held).rfind('\n');
  if (last_end != std::string_view::npos) lines_end_ = held + last_end + 1;
  if (text_.size() - lines_end_ > longest_line) {
    fail_before(lines_end_, text("the line is over the limit of {} MiB", longest_line >> 20));
  }
}

void LineReader::read_until(size_t wanted) {
  while (!ended_ && whole_lines().size() < wanted) read_more();
}

bool LineReader::next(std::string_view& line) {
  read_until(1);
  const std::string_view lines = whole_lines();
  if (lines.empty()) return false;
  line = lines.substr(0, lines.find('\n'));
  offset_ += line.size() + 1;
  ++line_number_;
  return true;
}

std::string_view LineReader::preview() {
  read_until(size_t{64} << 10);
  return whole_lines();
}

bool LineReader::next_chunk(Chunk& chunk) {
  read_until(1);
  if (whole_lines().empty()) return false;
  // The chunk takes the buffer, and its old one goes on with the unfinished line.
  chunk.text.swap(text_);
  text_.assign(chunk.text, lines_end_);
  chunk.text.resize(lines_end_);
  chunk.text.erase(0, offset_);
  offset_ = lines_end_ = 0;
  chunk.first_line = line_number_ + 1;
  const size_t lines = count_of('\n', chunk.text);
  line_number_ += lines;
  const size_t line_length = std::min(chunk.text.size() / lines, largest_read);
  read_size_ = std::clamp(line_length * lines_a_chunk, least_read, largest_read);
  return true;
}

}  // namespace varfed::io
