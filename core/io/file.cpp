#include "io/file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.hpp"

namespace varfed::io {
namespace {

[[noreturn]] void fail_to_read(const std::string& name) {
  throw Error("cannot read {}: {}", name, std::generic_category().message(errno));
}

FileHandle open_file(const std::string& path) {
  FileHandle file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_to_read(path);
  return file;
}

}  // namespace

void FileCloser::operator()(std::FILE* file) const {
  if (file != stdin) static_cast<void>(std::fclose(file));
}

FileSource::FileSource(const std::string& path)
    : Source(path == "-" ? "standard input" : path),
      file_(path == "-" ? FileHandle(stdin) : open_file(path)) {}

size_t FileSource::read(std::span<uint8_t> buffer) {
  const size_t count = std::fread(buffer.data(), 1, buffer.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail_to_read(name());
  return count;
}

FileRangeSource::FileRangeSource(const std::string& path)
    : RangeSource(path), file_(open_file(path)) {
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) != 0) fail_to_read(path);
  size_ = static_cast<uint64_t>(status.st_size);
}

void FileRangeSource::read_at(uint64_t offset, std::span<uint8_t> buffer) const {
  while (!buffer.empty()) {
    const ssize_t count =
        pread(fileno(file_.get()), buffer.data(), buffer.size(), static_cast<off_t>(offset));
    if (count < 0) fail_to_read(name());
    if (count == 0) throw Error("{} is truncated", name());
    buffer = buffer.subspan(static_cast<size_t>(count));
    offset += static_cast<uint64_t>(count);
  }
}

Bytes read_file(const std::string& path, size_t limit) {
  FileSource source(path);
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && std::cmp_greater(status.st_size, limit)) {
    throw Error("{} is over the limit of {} bytes", path, limit);
  }
  return read_all(source, limit);
}

}  // namespace varfed::io
