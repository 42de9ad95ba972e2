#include "pack/draft.hpp"

namespace varfed::pack {
namespace {

std::span<const io::Span> spans_on(const std::optional<ByContig<io::Span>>& spans,
                                   const std::string& contig) {
  static constexpr io::Span everywhere[] = {{0, io::longest_contig}};
  if (!spans) return everywhere;
  const auto found = spans->find(contig);
  return found == spans->end() ? std::span<const io::Span>() : found->second;
}

}  // namespace

std::optional<ContigId> PackDraft::find_contig(std::string_view name) const {
  const auto found = contig_ids.find(canonical_contig(name));
  if (found == contig_ids.end()) return std::nullopt;
  return found->second;
}

std::span<const io::Span> PackDraft::kept_spans(ContigId contig) const {
  return spans_on(kept, directory.contigs[contig].name);
}

std::span<const io::Span> PackDraft::region_spans(ContigId contig) const {
  return spans_on(regions, directory.contigs[contig].name);
}

Layer& PackDraft::layer(LayerKind kind) {
  return *std::ranges::find(directory.layers, kind, &Layer::kind);
}

Layer& PackDraft::add_layer(LayerKind kind, std::string name) {
  return directory.layers.emplace_back(kind, std::move(name), std::vector<float>(),
                                       std::vector<Extent>(directory.contigs.size()));
}

void PackDraft::check_build(std::string_view source, std::string_view contig,
                            int64_t length) const {
  const std::string_view build = build_of_contig(contig, length);
  if (build.empty() || directory.build.empty() || build == directory.build) return;
  throw Error("{} is for {}, going by its contig {}, and the genome is {}", source, build, contig,
              directory.build);
}

void PackDraft::report_fit(std::string_view source, uint64_t used, uint64_t outside) const {
  if (used == 0 && outside == 0) throw Error("{} has no records", source);
  if (used == 0) {
    throw Error("nothing in {} lies on the genome's contigs, whose first is {}", source,
                directory.contigs.front().name);
  }
  if (outside == 0) return;
  listener.warning(text("{}: left out {} of {} records, which lie off the genome's contigs", source,
                        outside, used + outside));
}

}  // namespace varfed::pack
