#pragma once

#include <array>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/gene_models.hpp"
#include "pack/transcript.hpp"

namespace varfed::pack {

/// Numbers for each gene, from one file.
struct GeneTable {
  /// The ways to name a gene, the surest first.
  enum Key : uint8_t { by_id, by_symbol, by_former_symbol, key_count };

  std::string name;
  std::vector<std::string> columns;
  std::vector<std::vector<float>> rows;
  std::array<std::unordered_map<std::string, size_t>, key_count> row_of;
  /// By build, from columns such as chrom, start_grch38 and end_grch38. Each has one span, no id.
  std::map<std::string, std::vector<io::GeneModel>> extents;
  size_t genes_matched = 0;
};

/// A table with a column of symbols or of Ensembl or NCBI ids. Its columns of numbers are kept,
/// under names in lower case; gnomAD's become pli, loeuf and pnull.
GeneTable read_gene_table(io::LineReader& lines);

/// Several tables side by side. Where two have one column, the first with a value gives it.
class GeneTables {
 public:
  void add(GeneTable table);
  const std::vector<GeneTable>& tables() const { return tables_; }
  const std::vector<std::string>& columns() const { return columns_; }
  /// One for each column, or none if no table has the gene.
  std::vector<float> values_for(std::string_view id, std::string_view symbol);
  /// NaN if there is no such gene or column.
  float value(std::string_view symbol, std::string_view column) const;

 private:
  std::vector<GeneTable> tables_;
  std::vector<std::string> columns_;
  std::vector<std::vector<size_t>> places_;  ///< of each table's columns in `columns_`
};

/// The measures of each gene in an undirected edge list: degree, page_rank, and its shortest path
/// and its number of edges to the genes that `tables` calls haploinsufficient or triplosensitive.
GeneTable read_gene_network(io::LineReader& lines, const GeneTables& tables);

/// Where Collins et al. 2022 set pHaplo and pTriplo to call a gene dosage-sensitive.
inline constexpr float haploinsufficient_from = 0.86F;
inline constexpr float triplosensitive_from = 0.94F;

}  // namespace varfed::pack
