#include "output_file.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/error.hpp"
#include "federate/journal.hpp"

namespace varfed::native {
namespace {

namespace fs = std::filesystem;

/// A file with no name in the folder of `path`, which vanishes however the run ends.
int open_unnamed(const std::string& path, mode_t mode) {
  const int unnamed =
      open(fs::absolute(path).parent_path().c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
  if (unnamed >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return unnamed;
  // Network drives have no such files.
  unlink(path.c_str());
  const int named = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (named >= 0) unlink(path.c_str());
  return named;
}

/// Returns a descriptor of the file at `path`, which is a copy where it cannot be a link; or -1.
int give_name(int unnamed, const std::string& path) {
  unlink(path.c_str());
  const std::string link = text("/proc/self/fd/{}", unnamed);
  if (linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0) {
    return dup(unnamed);
  }
  struct stat original{};
  if (fstat(unnamed, &original) != 0) return -1;
  const int copy =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, original.st_mode & 0777);
  for (off_t copied = 0; copy >= 0 && copied < original.st_size;) {
    if (sendfile(copy, unnamed, &copied, static_cast<size_t>(original.st_size - copied)) > 0)
      continue;
    close(copy);
    return -1;
  }
  return copy;
}

/// Goes by what the file holds, whatever it is called.
void refuse_to_replace_records(const std::string& path) {
  std::string start(1024, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  const std::string_view kind = federate::irreplaceable_kind(start);
  if (kind.empty()) return;
  throw Error("{} is {}, which could not be made again; name another file", path, kind);
}

}  // namespace

bool sync_folder_of(const std::string& path) {
  const int folder = open(fs::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  const bool synced = folder >= 0 && fsync(folder) == 0;
  close(folder);
  return synced;
}

OutputFile::OutputFile(std::string path, Care care) : path_(std::move(path)), care_(care) {
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (path_ == "-") {
    path_ = "standard output";
    descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    is_new_ = !exists;
    if (care == Care::ordinary) refuse_to_replace_records(path_);
    if (exists && fs::is_symlink(path_)) path_ = fs::canonical(path_);
    const mode_t ordinary_mode = exists ? existing.st_mode & 0777 : 0666;
    draft_path_ = text("{}.{}.part", path_, getpid());
    descriptor_ = open_unnamed(draft_path_, care == Care::secret ? 0600 : ordinary_mode);
  }
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
}

// The kernel takes a long file a fifth sooner in whole pieces, and sooner again if it is asked for
// their room first.
void OutputFile::write(ByteView bytes) {
  constexpr size_t piece = size_t{64} << 10;
  if (is_stream() || care_ == Care::secret) return write_now(bytes);
  const size_t whole = (pending_.size() + bytes.size()) / piece * piece;
  if (whole > 0) {
    // Not in place of an older file: ext4 then no longer saves the new one before it renames it.
    const off_t end = lseek(descriptor_, 0, SEEK_CUR);
    if (is_new_) fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, end, static_cast<off_t>(whole));
    const ByteView head = bytes.first(piece - pending_.size());
    pending_.insert(pending_.end(), head.begin(), head.end());
    write_now(pending_);
    write_now(bytes.subspan(head.size(), whole - piece));
    bytes = bytes.subspan(head.size() + whole - piece);
    pending_.clear();
  }
  pending_.insert(pending_.end(), bytes.begin(), bytes.end());
}

void OutputFile::write_now(ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail();
    if (count > 0) bytes = bytes.subspan(static_cast<size_t>(count));
  }
}

void OutputFile::replace_start(size_t size, ByteView longer) {
  write_now(std::exchange(pending_, {}));
  const auto kept_from = static_cast<off_t>(size);
  const auto shift = static_cast<off_t>(longer.size()) - kept_from;
  Bytes block(size_t{1} << 20);
  for (off_t end = lseek(descriptor_, 0, SEEK_END); end > kept_from;) {
    const off_t count = std::min<off_t>(end - kept_from, std::ssize(block));
    end -= count;
    if (pread(descriptor_, block.data(), static_cast<size_t>(count), end) != count) fail();
    lseek(descriptor_, end + shift, SEEK_SET);
    write_now(ByteView(block).first(static_cast<size_t>(count)));
  }
  lseek(descriptor_, 0, SEEK_SET);
  write_now(longer);
  lseek(descriptor_, 0, SEEK_END);
}

void OutputFile::commit() {
  write_now(std::exchange(pending_, {}));
  const bool durable = care_ == Care::secret && !draft_path_.empty();
  if (!draft_path_.empty()) {
    const int named = give_name(descriptor_, draft_path_);
    if (named < 0) fail();
    close(std::exchange(descriptor_, named));
  }
  if (durable && fsync(descriptor_) != 0) fail();
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  // One may have been made there while the command ran.
  if (care_ == Care::ordinary && !draft_path_.empty()) refuse_to_replace_records(path_);
  if (!draft_path_.empty() && std::rename(draft_path_.c_str(), path_.c_str()) != 0) fail();
  if (durable && !sync_folder_of(path_)) fail();
}

void OutputFile::fail() const {
  throw Error("cannot write {}: {}", path_, std::generic_category().message(errno));
}

void write_file(const std::string& path, ByteView bytes, OutputFile::Care care) {
  OutputFile file(path, care);
  file.write(bytes);
  file.commit();
}

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (output != "-" && fs::equivalent(output, input, absent)) {
      throw UsageError("the output {} is also an input; name another file", output);
    }
  }
}

}  // namespace varfed::native
