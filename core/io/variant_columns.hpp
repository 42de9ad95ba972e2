#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/copy_number.hpp"
#include "io/table.hpp"

namespace varfed::io {

// What tables call the columns that locate a variant.
inline const Names chrom_names{"chrom", "chromosome", "chr", "contig", "seqname", "seqnames"};
inline const Names pos_names{"pos", "position", "start", "start_position", "chromStart", "begin"};
inline const Names start_names{"start", "chromStart", "start_position", "begin", "loc.start"};
inline const Names end_names{"end", "chromEnd", "end_position", "stop", "loc.end"};
inline const Names ref_names{"ref", "reference", "ref_allele", "reference_allele", "ref_base"};
inline const Names alt_names{"alt",        "alternate",        "alternative",
                             "alt_allele", "alternate_allele", "alternative_allele",
                             "alt_base",   "mutant",           "Tumor_Seq_Allele2"};
inline const Names gene_names{"gene", "gene_symbol", "gene_name", "symbol", "Hugo_Symbol"};

/// The columns of a table that locate its variants.
class VariantColumns {
 public:
  /// The names by which such a table's header is recognised.
  static Names expected_names();

  explicit VariantColumns(const TableReader& table);
  /// Appends the VCF line for the table's current row, or returns why it holds no variant.
  [[nodiscard]] std::string append_row(std::string& out) const;
  /// Those that it reads.
  std::vector<size_t> columns() const;
  /// The one that a heading such as "Position (GRCh37)" names; else empty.
  std::string_view build() const;

 private:
  std::string first_flaw(bool is_span) const;
  bool append_names(std::string& out) const;

  const TableReader& table_;
  CopyNumberColumns copy_number_;
  std::optional<size_t> chrom_, pos_, end_, ref_, alt_;
  std::optional<size_t> whole_variant_, gene_, transcript_, coding_, protein_;
  bool spans_count_from_one_ = false;
};

}  // namespace varfed::io
