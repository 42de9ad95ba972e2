#pragma once

#include "io/source.hpp"

namespace varfed::native {

/// A file that one process at a time holds, readable by its owner alone, and that only grows.
class JournalFile : public io::RangeSource {
 public:
  enum class IfHeld : uint8_t { refuse, wait };

  /// Creates it if it is absent.
  explicit JournalFile(const std::string& path, IfHeld if_held = IfHeld::refuse);
  JournalFile(const JournalFile&) = delete;
  JournalFile& operator=(const JournalFile&) = delete;
  ~JournalFile() override;

  uint64_t size() const override { return size_; }
  void read_at(uint64_t offset, std::span<uint8_t> buffer) const override;
  /// Drops a torn write from its end.
  void cut_to(uint64_t size);
  /// The bytes are on the disk when this returns.
  void append(ByteView bytes);

 private:
  [[noreturn]] void fail(std::string_view action) const;

  int descriptor_;
  uint64_t size_ = 0;
};

}  // namespace varfed::native
