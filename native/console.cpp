#include "console.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <string>

#include "output_file.hpp"

namespace varfed::native {
namespace {

std::atomic<bool> progress_showing = false;

void write_line(std::string_view line, bool is_progress) {
  std::string whole = progress_showing.exchange(is_progress) ? "\r\x1b[K" : "";
  whole += line;
  if (!is_progress) whole += '\n';
  static_cast<void>(std::fwrite(whole.data(), 1, whole.size(), stderr));
}

}  // namespace

void say(std::string_view line) { write_line(line, false); }

void show_progress(std::string_view line) {
  if (isatty(STDERR_FILENO) != 0) write_line(line, true);
}

void print(std::string_view result) { write_file("-", as_bytes(result)); }

}  // namespace varfed::native
