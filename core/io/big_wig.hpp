#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/span.hpp"

namespace varfed::io {

inline constexpr uint32_t big_wig_magic = 0x888ffc26;

/// A bigWig file, through libBigWig.
class BigWig {
 public:
  struct Contig {
    std::string name;
    int64_t length = 0;
  };
  /// Columns of equal length, in order of position.
  struct Values {
    std::span<const uint32_t> starts;
    std::span<const uint32_t> ends;
    std::span<const float> values;
  };

  explicit BigWig(std::string path);
  ~BigWig();

  std::vector<Contig> contigs() const;
  /// From the file's own summary.
  uint64_t bases_covered() const;
  std::pair<float, float> range() const;

  /// Gives what overlaps `span`, a batch at a time.
  void read(const std::string& contig, Span span, const std::function<void(const Values&)>& visit);

 private:
  struct File;
  std::string path_;
  std::unique_ptr<File> file_;
};

}  // namespace varfed::io
