#pragma once

#include <optional>
#include <string>

#include "io/table.hpp"

// Variants that are not written as VCF. Each becomes a VCF line, so that one parser checks them
// all.
namespace varfed::io {

// What tables call the columns that locate a variant.
inline const Names chrom_names{"chrom", "chromosome", "chr", "contig", "seqname", "seqnames"};
inline const Names pos_names{"pos", "position", "start", "start_position", "chromStart", "begin"};
inline const Names start_names{"start", "chromStart", "start_position", "begin"};
inline const Names end_names{"end", "chromEnd", "end_position", "stop"};
inline const Names ref_names{"ref", "reference", "ref_allele", "reference_allele", "ref_base"};
inline const Names alt_names{"alt",        "alternate",        "alternative",
                             "alt_allele", "alternate_allele", "alternative_allele",
                             "alt_base",   "mutant",           "Tumor_Seq_Allele2"};

/// Appends the VCF line for a line such as "1,20915172,C,T", "1-20915172-C-T", "1:20915172C>T" or
/// a BED deletion. False if it is none of these.
bool append_listed_variant(std::string_view line, std::string& out);

/// The columns of a table that locate its variants.
class VariantColumns {
 public:
  /// The names by which such a table's header is recognised.
  static Names expected_names();

  explicit VariantColumns(const TableReader& table);
  /// Appends the VCF line for the table's current row.
  void append_row(std::string& out) const;

 private:
  std::string_view filled_cell(size_t column) const;

  const TableReader& table_;
  std::optional<size_t> whole_variant_, chrom_, pos_, end_, ref_, alt_, type_, copies_;
};

}  // namespace varfed::io
