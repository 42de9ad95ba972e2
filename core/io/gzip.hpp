#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/parallel.hpp"
#include "io/source.hpp"

struct libdeflate_compressor;

namespace varfed::io {

/// The content of `source`, which may be plain, gzip, bgzip or several such members joined.
/// A truncated or damaged file is an error. `parallel` shares out bgzip's blocks.
std::unique_ptr<Source> decompressed(Source& source, ParallelFor parallel = {});

/// Writes bgzip blocks. The output of several compressors may be joined in any order.
class BgzipCompressor {
 public:
  BgzipCompressor();
  void append(std::string_view content, std::string& out);
  /// The empty block that ends a file, and shows that it is whole.
  static void append_end_marker(std::string& out);

 private:
  void append_block(std::string_view content, std::string& out);
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater_;
};

}  // namespace varfed::io
