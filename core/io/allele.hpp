#pragma once

#include <cstdint>
#include <string_view>

namespace varfed::io {

/// One ALT allele as the user wrote it. The views point into its reader's buffer.
struct Allele {
  enum class Form : uint8_t {
    bases,       ///< `ref` and `alt` are letters in either case; "-" or empty for no bases
    span,        ///< a deletion given by its span alone: <DEL>, a <CNV> loss, a BED line
    unsupported  ///< `note` says why it cannot be scored
  };

  std::string_view chrom;
  int64_t pos = 0;  ///< 1-based. With no REF bases, the base after which ALT is inserted
  std::string_view ref;
  std::string_view alt;
  Form form = Form::bases;
  int64_t span_start = 0;  ///< the deleted bases, 0-based and half-open, for Form::span
  int64_t span_end = 0;
  std::string_view note;
  std::string_view name;  ///< the HGVS name or rsID that it was given by, if it was

  // From a VCF only: what is needed to find this allele's entries in CSQ, ANN or BCSQ.
  std::string_view info;
  std::string_view all_alts;  ///< the ALT column
  uint32_t alt_index = 0;     ///< this allele's place in it, from 0
};

/// Drops the bases that REF and ALT share, from the right and then from the left, and returns how
/// many went from the left. Both are in one case.
inline int64_t trim_shared_bases(std::string_view& ref, std::string_view& alt) {
  for (; !ref.empty() && alt.ends_with(ref.back()); alt.remove_suffix(1)) ref.remove_suffix(1);
  int64_t dropped = 0;
  for (; !ref.empty() && alt.starts_with(ref.front()); ++dropped) {
    ref.remove_prefix(1);
    alt.remove_prefix(1);
  }
  return dropped;
}

}  // namespace varfed::io
