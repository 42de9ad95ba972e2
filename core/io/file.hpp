#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "io/source.hpp"

namespace varfed::io {

struct FileCloser {
  void operator()(std::FILE* file) const;
};
using FileHandle = std::unique_ptr<std::FILE, FileCloser>;

/// A file, or standard input for "-".
class FileSource : public Source {
 public:
  explicit FileSource(const std::string& path);
  size_t read(std::span<uint8_t> buffer) override;

 private:
  FileHandle file_;
};

class FileRangeSource : public RangeSource {
 public:
  explicit FileRangeSource(const std::string& path);
  uint64_t size() const override { return size_; }
  void read_at(uint64_t offset, std::span<uint8_t> buffer) const override;

 private:
  FileHandle file_;
  uint64_t size_ = 0;
};

/// A whole file, refused past `limit` bytes.
Bytes read_file(const std::string& path, size_t limit);

}  // namespace varfed::io
