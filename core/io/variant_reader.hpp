#pragma once

#include <memory>
#include <span>

#include "io/allele.hpp"
#include "io/table.hpp"
#include "io/vcf_header.hpp"

namespace varfed::io {

/// Variants from a VCF, a table (chrom, pos, ref, alt, or chrom, start, end for deletions), a BED
/// file of deletions, or a list such as "1-20915172-C-T". The content tells which.
class VariantReader {
 public:
  explicit VariantReader(LineReader& lines);
  ~VariantReader();

  /// For input that is not a VCF, it has at most a line that names the build.
  const VcfHeader& header() const;
  /// For the other columns of a table with a header, at the current record; else null.
  TableReader* table() const;
  /// Those of that table from which its variants are read.
  std::vector<size_t> locating_columns() const;

  /// Moves to the next record. The views below are valid until the next call.
  bool next();
  /// Placeholders such as "*" and <NON_REF> are left out, so there may be none.
  std::span<const Allele> alleles() const;
  /// The ID and INFO columns of a VCF.
  std::string_view id() const;
  std::string_view info() const;

  /// Many records at once as VCF lines, whatever the input's form, for work that is shared out.
  bool next_chunk(Chunk& chunk);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace varfed::io
