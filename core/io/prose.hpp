#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/variant_name.hpp"

// Finds variants in text as people write it: a line of a report, a letter or a list.
namespace varfed::io {

inline constexpr size_t longest_prose_line = size_t{1} << 20;

/// The line without its bullet or number, and with plain dashes, quotes and spaces for the
/// typographic ones. `storage` may hold the result.
std::string_view plain_line(std::string_view line, std::string& storage);

struct Mention {
  std::string text;  ///< coordinates as they stand, or what VariantName::written gives
  bool is_name = false;
};

/// How much of the start of a text is a variant's coordinates; 0 if none is.
using CoordinatesLength = size_t (*)(std::string_view);

/// Each variant that a plain line mentions, in order. A name gets the gene and the transcript that
/// stand nearest to it, or else the heading's. One that is misspelt is found too, so that it can be
/// given a reason.
std::vector<Mention> find_mentions(std::string_view line, CoordinatesLength coordinates_length,
                                   const VariantName& heading = {});

/// Adds the gene or transcript of a line such as "Gene: BRCA1". Any other line ends the heading.
bool add_heading(std::string_view line, VariantName& heading);

/// Such as "17", "chrX" or "NC_000017.11".
bool is_chromosome_name(std::string_view word);
/// Whether a line could tell of a variant: it has a number, or a word like a gene's symbol.
bool may_tell_of_variant(std::string_view line);
/// Whether a line opens or closes a letter, or introduces a list.
bool is_courtesy(std::string_view line);

}  // namespace varfed::io
