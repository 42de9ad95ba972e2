#pragma once

#include "rank/rare_variants.hpp"
#include "score/scorer.hpp"

namespace varfed::rank {

inline constexpr std::string_view unnamed_sample = "proband";

/// Keeps the rare alleles that may harm a gene. Each thread or worker needs its own.
class VariantFilter {
 public:
  /// Reads the genotypes of `wanted` or, if that is empty, of the first `most_people` samples.
  /// A file without genotypes lists alleles of which the first that is wanted has one copy.
  VariantFilter(const score::ScoreJob& job, const std::vector<std::string>& wanted);

  RareVariants filter(const score::ScoredChunk& chunk);
  /// Any allele of a chunk, kept or not, without its genes.
  RareAllele describe(const score::ScoredChunk& chunk, size_t index);

 private:
  void read_genotypes(const io::VcfRecord& record, uint32_t alt_index, std::vector<Genotype>& out);
  void add_marker(const io::VcfRecord& record, const io::Allele& allele, RareVariants& kept);
  void add_block(const io::VcfRecord& record, RareVariants& kept);
  bool is_near_exon(std::string_view chrom, int64_t start, int64_t end);
  void add_small(const score::ScoredChunk& chunk, size_t index, RareVariants& kept);
  bool add_structural(const score::ScoredChunk& chunk, size_t index, AlleleKind kind,
                      RareVariants& kept);
  std::vector<ChangedGene> genes_in(const annotate::Variant& span);
  ChangedGene gene_facts(std::string_view symbol, const pack::Gene* gene) const;

  const annotate::Input& input_;
  annotate::AlleleStream stream_;
  std::optional<pack::PackCursor> genome_;
  std::string build_;
  std::vector<std::string> names_;
  std::vector<size_t> columns_;  ///< of those samples, ascending
  std::vector<Genotype> genotypes_;
  uint64_t autosomal_snvs_ = 0;
  /// The last stretch that `is_near_exon` looked at, since a gVCF has many blocks in each.
  struct {
    std::string chrom;
    int64_t start = 0;
    int64_t end = 0;
    bool has_exon = false;
  } stretch_;
};

}  // namespace varfed::rank
