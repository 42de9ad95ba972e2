#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pack/pack.hpp"

namespace varfed::score {

/// Symbols with spaces, commas, semicolons or line ends between them, each once whatever its case.
std::vector<std::string> read_gene_list(std::string_view list);

/// The genes of a list in which a pack could miss a variant.
struct GeneGaps {
  std::vector<std::string> unknown;       ///< the pack has no gene of this symbol
  std::vector<std::string> not_analysed;  ///< it lacks their transcripts, or some coding sequence
};

GeneGaps find_gene_gaps(const std::vector<std::string>& genes, const pack::Pack& pack);

}  // namespace varfed::score
