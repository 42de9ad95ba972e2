#include "io/lines.hpp"

#include <algorithm>
#include <array>
#include <utility>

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

struct Survey {
  size_t line_ends = 0;
  bool is_plain = true;  ///< without '\r' or a zero byte
};

/// One pass, since a large file's text is read no faster than the cache can give it.
Survey survey(std::string_view characters) {
  using Lanes [[gnu::vector_size(32)]] = int8_t;
  Survey found;
  Lanes odd{};
  while (characters.size() >= sizeof(Lanes)) {
    // Each lane counts in one byte, so it is emptied before it can overflow.
    const size_t steps = std::min<size_t>(characters.size() / sizeof(Lanes), 127);
    Lanes counts{};
    for (size_t step = 0; step < steps; ++step) {
      Lanes loaded;
      std::memcpy(&loaded, &characters[step * sizeof(Lanes)], sizeof loaded);
      counts -= loaded == '\n';
      odd |= (loaded == '\r') | (loaded == 0);
    }
    for (size_t lane = 0; lane < sizeof(Lanes); ++lane) found.line_ends += counts[lane];
    characters.remove_prefix(steps * sizeof(Lanes));
  }
  for (size_t lane = 0; lane < sizeof(Lanes); ++lane) found.is_plain &= odd[lane] == 0;
  found.line_ends += count_of('\n', characters);
  found.is_plain &= characters.find_first_of("\r\0"sv) == std::string_view::npos;
  return found;
}

/// Turns "\r\n" and "\r" into "\n", and returns the new size. `after_return` carries over.
size_t unify_line_ends(std::span<char> characters, bool& after_return) {
  size_t kept = 0;
  for (const char c : characters) {
    if (c != '\n' || !after_return) characters[kept++] = c == '\r' ? '\n' : c;
    after_return = c == '\r';
  }
  return kept;
}

}  // namespace

void fail_at(std::string_view name, uint64_t line, std::string_view cause) {
  throw Error("{}, line {}: {}", name, line, cause);
}

LineReader::LineReader(Source& source, ParallelFor parallel)
    : name_(source.name()),
      source_(decompressed(source, std::move(parallel))),
      read_size_(size_t{128} << 10) {}

void LineReader::start_with(std::string_view unread) {
  if (text_.size() < unread.size()) text_.resize(unread.size());
  std::ranges::copy(unread, text_.begin());
  end_ = unread.size();
  offset_ = 0;
}

void LineReader::read_more() {
  lines_end_ -= offset_;
  if (offset_ > 0) start_with({text_.data() + offset_, end_ - offset_});
  const size_t held = end_;
  // One more, for the line end that a file may lack.
  if (text_.size() <= held + read_size_) text_.resize(held + read_size_ + 1);
  size_t count = source_->read({reinterpret_cast<uint8_t*>(&text_[held]), read_size_});
  ended_ = count < read_size_;
  if (!std::exchange(started_, true)) {
    const std::string_view start(text_.data(), count);
    refuse_other_formats(start, name_);
    if (start.starts_with(byte_order_mark)) {
      text_.erase(0, byte_order_mark.size());
      count -= byte_order_mark.size();
    }
  }
  const auto fail_before = [this](size_t place, std::string_view cause) {
    fail_at(name_, line_number_ + 1 + count_of('\n', {text_.data(), place}), cause);
  };
  std::string_view fresh(&text_[held], count);
  Survey found = survey(fresh);
  if (!found.is_plain || after_return_) {
    fresh = fresh.substr(0, unify_line_ends({&text_[held], count}, after_return_));
    if (const size_t zero = fresh.find('\0'); zero != std::string_view::npos) {
      fail_before(held + zero, "it holds a zero byte, so the file is damaged or is not UTF-8 text");
    }
    found = survey(fresh);
  }
  end_ += fresh.size();
  lines_read_ += found.line_ends;
  if (ended_ && end_ > 0 && text_[end_ - 1] != '\n') {
    text_[end_++] = '\n';
    ++lines_read_;
  }
  const size_t last_end = std::string_view(&text_[held], end_ - held).rfind('\n');
  if (last_end != std::string_view::npos) lines_end_ = held + last_end + 1;
  if (end_ - lines_end_ > longest_line) {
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
  const size_t given = offset_;
  start_with({chunk.text.data() + lines_end_, end_ - lines_end_});
  chunk.text.resize(std::exchange(lines_end_, 0));
  chunk.text.erase(0, given);
  chunk.first_line = line_number_ + 1;
  const auto lines = static_cast<size_t>(lines_read_ - line_number_);
  line_number_ = lines_read_;
  const size_t line_length = std::min(chunk.text.size() / lines, largest_read);
  read_size_ = std::clamp(line_length * lines_a_chunk, least_read, largest_read);
  return true;
}

}  // namespace varfed::io
