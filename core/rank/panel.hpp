#pragma once

#include <string>
#include <vector>

#include "io/source.hpp"
#include "pack/pack.hpp"

namespace varfed::rank {

inline constexpr size_t most_panel_genes = 100'000;

struct Panel {
  std::string name;                ///< PanelApp's, with its version; else the file's
  std::vector<std::string> genes;  ///< in upper case, sorted
};

Panel make_panel(std::string name, std::vector<std::string> symbols);

/// A list of gene symbols, a table with a column of them, or PanelApp's TSV or JSON, of which the
/// green genes are taken. `notes` gains what was left out.
Panel read_panel(io::Source& source, std::vector<std::string>& notes);

/// Sentences that name the genes in which the pack could miss a variant.
std::vector<std::string> gap_warnings(const std::vector<std::string>& genes,
                                      const pack::Pack& pack);

}  // namespace varfed::rank
