#pragma once

#include "io/gene_models.hpp"
#include "pack/format.hpp"
#include "pack/gene_tables.hpp"
#include "pack/overlaps.hpp"

namespace varfed::pack {

/// One contig's genes, with their values from `tables`. Transcripts take numbers from
/// `first_number`.
/// A model without an id stands for a bare gene.
Bytes encode_genes(std::vector<io::GeneModel> models, GeneTables& tables, uint32_t first_number);

/// One contig's genes and transcripts, and the memory that their views point into.
struct ContigGenes {
  ContigGenes(ByteView bytes, const std::string& pack_name, const Directory& directory);
  ContigGenes(const ContigGenes&) = delete;
  ContigGenes& operator=(const ContigGenes&) = delete;

  std::string words;
  std::vector<float> values;
  std::vector<Exon> exons;
  std::vector<io::AlignmentGap> gaps;
  Overlaps<Gene> genes;
  Overlaps<Transcript> transcripts;
};

}  // namespace varfed::pack
