#pragma once

#include <optional>
#include <string>

#include "io/table.hpp"

// Variants that are not written as VCF. Each becomes a VCF line, so that one parser checks them
// all.
namespace varfed {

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

}  // namespace varfed
