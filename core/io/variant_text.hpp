#pragma once

#include <optional>
#include <string>

#include "io/lines.hpp"
#include "io/variant_name.hpp"

// Variants that are not written as VCF. Each becomes a VCF line, so that one parser checks them
// all.
namespace varfed::io {

/// A variant by its coordinates.
struct Coordinates {
  std::string_view chrom;
  int64_t pos = 0;
  std::string_view ref = "N";
  std::string alt;  ///< empty for a BED line, until its other columns are read
  std::optional<int64_t> end;
  char separator = 0;  ///< what follows the chromosome in a list
};

void append_vcf_line(const Coordinates& fields, std::string& out);
/// Whether the parser takes the text as a record's ALTs.
bool are_vcf_alleles(std::string_view cell);

/// Whether a line starts as "1,20915172,C,T", "1-20915172-C-T", "1:20915172C>T" or a BED line do.
bool starts_with_variant(std::string_view line);

/// Whether it has a name or coordinates anywhere.
bool mentions_variant(std::string_view line);

/// Appends a VCF line for each variant on a line, which is the current one of `lines`. That of a
/// name has `name_alt` as its allele. False if there is none.
bool append_listed_variants(std::string_view line, const LineReader& lines, std::string& out,
                            const VariantName& heading = {});

/// Appends a VCF line that stands for a row which holds no variant. Its allele is `unread_alt`,
/// and has `reason` as its note.
void append_unread(std::string_view reason, std::string& out);

}  // namespace varfed::io
