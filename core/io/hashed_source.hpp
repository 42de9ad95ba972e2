#pragma once

#include <memory>
#include <string>

#include "io/source.hpp"

namespace varfed::io {

/// A source whose first bytes can be looked at before they are read, and whose SHA-256 is taken
/// on the way, so that a pipe serves as well as a file.
class HashedSource : public Source {
 public:
  explicit HashedSource(Source& source);
  ~HashedSource() override;

  size_t read(std::span<uint8_t> buffer) override;
  /// The first four bytes as a little-endian number.
  uint32_t magic() const;
  /// Reads what is left, and gives the hash of all of it in hexadecimal.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string to_hexadecimal(ByteView bytes);

}  // namespace varfed::io
