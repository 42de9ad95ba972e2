#pragma once

#include <string>
#include <vector>

#include "io/lines.hpp"
#include "io/span.hpp"

namespace varfed::io {

/// An mRNA is held in memory. The longest human one has 350,000 bases.
inline constexpr int64_t longest_transcript = 10'000'000;

/// A transcript as its file describes it. Text that the file does not give is empty.
struct GeneModel {
  std::string contig;
  std::string id;
  std::string protein_id;
  std::string refseq_id;
  std::string biotype;
  std::string tags;  ///< with commas between
  std::string gene_id;
  std::string symbol;
  std::string gene_biotype;
  std::vector<Span> exons;  ///< ascending, apart, and at least one
  Span cds;                 ///< stop codon included; empty if there is none
  std::vector<AlignmentGap> gaps;
  uint8_t phase = 0;
  bool phases_jump = false;  ///< the parts of its CDS do not follow on from each other
  bool reverse = false;
};

/// GFF3 or GTF as Ensembl, GENCODE, NCBI or UCSC write them, or UCSC's refFlat. The content tells
/// which, and its lines may come in any order.
std::vector<GeneModel> read_gene_models(LineReader& lines);

}  // namespace varfed::io
