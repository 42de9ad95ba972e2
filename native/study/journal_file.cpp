#include "study/journal_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "base/error.hpp"
#include "output_file.hpp"

namespace varfed::native {

JournalFile::JournalFile(const std::string& path, IfHeld if_held)
    : io::RangeSource(path), descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) fail("open");
  if (flock(descriptor_, if_held == IfHeld::wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
    close(descriptor_);
    throw Error("another varfed is already running with {}", path);
  }
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  if (end < 0 || !sync_folder_of(path)) fail("open");
  size_ = static_cast<uint64_t>(end);
}

JournalFile::~JournalFile() { close(descriptor_); }

void JournalFile::read_at(uint64_t offset, std::span<uint8_t> buffer) const {
  const ssize_t count =
      pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
  if (count != static_cast<ssize_t>(buffer.size())) fail("read");
}

void JournalFile::cut_to(uint64_t size) {
  // The sync also covers a last record that a killed process wrote but never saw to the disk.
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0 || fsync(descriptor_) != 0)
    fail("write");
  size_ = size;
}

void JournalFile::append(ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(size_));
    if (count < 0) fail("write");
    size_ += static_cast<uint64_t>(count);
    bytes = bytes.subspan(static_cast<size_t>(count));
  }
  if (fdatasync(descriptor_) != 0) fail("write");
}

void JournalFile::fail(std::string_view action) const {
  throw Error("cannot {} {}: {}", action, name(), std::generic_category().message(errno));
}

}  // namespace varfed::native
