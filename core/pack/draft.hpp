#pragma once

#include <map>

#include "io/gene_models.hpp"
#include "io/hashed_source.hpp"
#include "io/vcf_header.hpp"
#include "pack/build.hpp"
#include "pack/known_layer.hpp"

namespace varfed::pack {

/// By canonical name, for what is read before the genome.
template <class T>
using ByContig = std::map<std::string, std::vector<T>, std::less<>>;

/// A pack being written: what the writers of its layers share.
struct PackDraft {
  PageWriter pages;
  const BuildListener& listener;
  Directory directory;
  std::map<std::string, ContigId, std::less<>> contig_ids;
  // Spans are in order and apart. Unset means everywhere.
  std::optional<ByContig<io::Span>> regions;  ///< where small variants are scored
  std::optional<ByContig<io::Span>> kept;     ///< where sequence and tracks are kept
  /// Bases that are wanted because of ClinVar. They are written after the reference data, whose
  /// fingerprint must not depend on them.
  ByContig<io::Span> set_aside;
  struct Bases {
    int32_t start = 0;
    std::string letters;
  };
  ByContig<Bases> bases_set_aside;
  std::vector<std::vector<Run>> sequence_runs;  ///< by contig
  uint64_t bases_with_sequence = 0;

  std::optional<ContigId> find_contig(std::string_view name) const;
  std::span<const io::Span> kept_spans(ContigId contig) const;
  std::span<const io::Span> region_spans(ContigId contig) const;
  Layer& layer(LayerKind kind);
  /// A new layer with an empty part for each contig, valid until the next is added.
  Layer& add_layer(LayerKind kind, std::string name = {});
  /// Stops if a source's contig shows that it is of another build than the genome.
  void check_build(std::string_view source, std::string_view contig, int64_t length) const;
  /// Stops if a source gave nothing, and warns if it had more than the genome has room for.
  void report_fit(std::string_view source, uint64_t used, uint64_t outside) const;
};

/// The parts of `span` that lie in `kept`.
template <class Visit>
void for_each_kept(std::span<const io::Span> kept, io::Span span, const Visit& visit) {
  auto next = std::ranges::upper_bound(kept, span.start, {}, &io::Span::end);
  for (; next != kept.end() && next->start < span.end; ++next) {
    visit(io::Span{std::max(next->start, span.start), std::min(next->end, span.end)});
  }
}

/// Gives the draft its contigs and its build, and checks that `genes` belong to this genome.
void add_sequence(PackDraft& draft, io::HashedSource& source, const ByContig<io::GeneModel>& genes,
                  std::string_view genes_name);
void add_bases_set_aside(PackDraft& draft);
void add_track(PackDraft& draft, const std::string& name, io::HashedSource& source);
/// Without a `key` it reads AF, or else dbSNP's CAF and TOPMED.
void add_frequencies(PackDraft& draft, io::Source& source, const std::string& key);

/// It is read before the genome, since an exome keeps the bases around its pathogenic variants.
struct ClinvarRelease {
  std::string name;
  io::VcfHeader header;
  std::map<std::string, KnownList> variants;  ///< by canonical contig
};
ClinvarRelease read_clinvar(io::Source& source);
/// The last layer of a pack.
void add_clinvar(PackDraft& draft, ClinvarRelease release);

}  // namespace varfed::pack
