#pragma once

#include <string>
#include <vector>

#include "io/lines.hpp"

namespace varfed::io {

struct VcfHeader {
  struct Contig {
    std::string name;
    int64_t length = 0;  ///< 0 where the header gives none
  };
  struct InfoKey {
    std::string id;
    std::string number;
    std::string description;  ///< for CSQ, ANN and BCSQ it names the fields
  };

  std::vector<std::string> meta_lines;  ///< the "##" lines as written
  std::vector<Contig> contigs;
  std::vector<InfoKey> info_keys;
  std::vector<std::string> samples;

  size_t columns = 0;  ///< on the #CHROM line; 0 for input that is not a VCF

  const InfoKey* find_info(std::string_view id) const;
  /// As read_vcf_header reads it, for a worker that has only chunks of the file.
  std::string lines() const;
};

/// The value of `key` in a line such as ##INFO=<ID=DP,Description="Depth">.
std::string_view meta_value(std::string_view line, std::string_view key);

/// Whether the lines to come are a VCF's.
bool is_vcf(LineReader& lines);

/// Reads up to and including the #CHROM line.
VcfHeader read_vcf_header(LineReader& lines);

/// The value of `key` in an INFO column; empty if it is absent or a flag.
std::string_view info_value(std::string_view info, std::string_view key);

}  // namespace varfed::io
