#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/letter_search.hpp"
#include "base/parallel.hpp"
#include "io/source.hpp"

namespace varfed::io {

/// A line of a VCF with 100,000 samples is a few megabytes, and an unwrapped chromosome 250.
inline constexpr size_t longest_line = size_t{256} << 20;

/// Whole lines, each ending in '\n' alone.
struct Chunk {
  std::string text;
  uint64_t first_line = 1;
};

/// Throws "NAME, line N: CAUSE".
[[noreturn]] void fail_at(std::string_view name, uint64_t line, std::string_view cause);

/// The lines of a text file, whether plain, gzip or bgzip, and whatever its line ends.
/// A byte-order mark is dropped. Truncation and damage are errors.
class LineReader {
 public:
  /// `parallel` shares out the inflating of bgzip.
  explicit LineReader(Source& source, ParallelFor parallel = {});

  /// The next line without its end, valid until the next call.
  bool next(std::string_view& line);
  /// The lines that `next` will give first: 64 KB or more of them, or all that are left.
  std::string_view preview();
  /// Many lines at once, for work that is shared out.
  bool next_chunk(Chunk& chunk);

  const std::string& name() const { return name_; }
  /// Of the line last read, from 1.
  uint64_t line_number() const { return line_number_; }

  template <class... Args>
  [[noreturn]] void fail(std::format_string<const Args&...> cause, const Args&... arguments) const {
    fail_at(name_, line_number_, text(cause, arguments...));
  }

 private:
  void start_with(std::string_view unread);
  void read_more();
  void read_until(size_t wanted);
  std::string_view whole_lines() const { return {text_.data() + offset_, lines_end_ - offset_}; }

  std::string name_;
  std::unique_ptr<Source> source_;
  size_t read_size_;
  /// Lines already given, whole lines from `offset_`, a part from `lines_end_`, and spare room from
  /// `end_`. The room is kept, since a string clears what it grows by.
  std::string text_;
  size_t offset_ = 0;
  size_t lines_end_ = 0;
  size_t end_ = 0;
  bool started_ = false;
  bool ended_ = false;
  bool after_return_ = false;
  uint64_t line_number_ = 0;
  uint64_t lines_read_ = 0;  ///< those given, and the whole ones that wait
};

}  // namespace varfed::io
