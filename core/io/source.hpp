#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/bytes.hpp"

// Where bytes come from and go. The shells supply files, OPFS handles and JavaScript buffers.
namespace varfed::io {

/// Bytes read once, front to back.
class Source {
 public:
  explicit Source(std::string name) : name_(std::move(name)) {}
  virtual ~Source() = default;
  /// Fills `buffer` unless the source ends first. Returns the count read.
  virtual size_t read(std::span<uint8_t> buffer) = 0;
  /// What messages call it.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

/// Bytes read by range, from any number of threads.
class RangeSource {
 public:
  explicit RangeSource(std::string name) : name_(std::move(name)) {}
  virtual ~RangeSource() = default;
  virtual uint64_t size() const = 0;
  /// Fills `buffer`, or throws.
  virtual void read_at(uint64_t offset, std::span<uint8_t> buffer) const = 0;
  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(ByteView bytes) = 0;
};

class MemorySource : public Source {
 public:
  MemorySource(std::string name, std::string content)
      : Source(std::move(name)), content_(std::move(content)) {}
  size_t read(std::span<uint8_t> buffer) override;

 private:
  std::string content_;
  size_t offset_ = 0;
};

class MemoryRangeSource : public RangeSource {
 public:
  MemoryRangeSource(std::string name, Bytes content)
      : RangeSource(std::move(name)), content_(std::move(content)) {}
  uint64_t size() const override { return content_.size(); }
  void read_at(uint64_t offset, std::span<uint8_t> buffer) const override;

 private:
  Bytes content_;
};

struct MemorySink : Sink {
  void write(ByteView more) override { bytes.insert(bytes.end(), more.begin(), more.end()); }
  Bytes bytes;
};

/// The rest of `source`, refused past `limit` bytes.
Bytes read_all(Source& source, size_t limit);

}  // namespace varfed::io
