#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "io/span.hpp"

// Positions are on the forward strand, 0-based and half-open. The views live as long as the Pack.
namespace varfed::pack {

struct Gene {
  std::string_view id;       ///< as the source gives it: "ENSG00000012048.23", "672"
  std::string_view symbol;   ///< "BRCA1"; the id where the source has no name
  std::string_view biotype;  ///< "protein_coding" whenever one of its transcripts is coding
  int32_t start = 0;         ///< the extent of its transcripts
  int32_t end = 0;
  bool reverse = false;
  /// From a gene table, where the gene models are a panel's: it has no transcripts and no strand.
  bool bare = false;
  /// One for each of Pack::gene_columns(); NaN where the tables have no value.
  std::span<const float> values;
};

using Exon = io::Span;

struct Transcript {
  /// The numbers are stored in packs.
  enum Tag : uint16_t {
    mane_select = 1,
    mane_plus_clinical = 2,
    canonical = 4,  ///< Ensembl_canonical or RefSeq Select
    basic = 8,      ///< GENCODE basic
    appris_principal = 16,
    ccds = 32,
    cds_start_incomplete = 64,  ///< no start codon: cds_start_NF, partial, or a phase above 0
    cds_end_incomplete = 128,   ///< no stop codon: cds_end_NF, partial, or a broken last codon
    broken_frame = 256,  ///< the phases of its CDS jump, or a gap in its alignment shifts them
  };

  std::string_view id;          ///< with its version: "ENST00000357654.9", "NM_007294.4"
  std::string_view protein_id;  ///< may be empty
  std::string_view refseq_id;   ///< the matching RefSeq transcript, where the source names one
  /// Ensembl's words: "protein_coding", "nonsense_mediated_decay", "lncRNA", "miRNA" and so on.
  std::string_view biotype;
  const Gene* gene = nullptr;  ///< never null in a pack
  /// In ascending order on either strand, apart from each other, and at least one.
  std::span<const Exon> exons;
  std::span<const io::AlignmentGap> gaps;  ///< in order; nearly always none
  int32_t start = 0;
  int32_t end = 0;
  /// The lowest and past the highest coding base, stop codon included. Both lie in exons.
  /// They are equal in a transcript that is not coding.
  int32_t cds_start = 0;
  int32_t cds_end = 0;
  uint32_t number = 0;  ///< unique in its pack and below Pack::transcript_count(): a key for caches
  uint16_t tags = 0;
  uint8_t phase = 0;  ///< bases at the 5' end of the CDS before its first whole codon
  bool reverse = false;

  bool has(Tag tag) const { return (tags & tag) != 0; }
  bool is_coding() const { return cds_start < cds_end; }
};

/// "ENST00000269305" from "ENST00000269305.9", and from "ENST00000269305.9_4" on GRCh37.
inline std::string_view without_version(std::string_view id) { return id.substr(0, id.find('.')); }

}  // namespace varfed::pack
