#include "pack/regions.hpp"

#include <set>

#include "base/strings.hpp"

namespace varfed::pack {
namespace {

/// This much is kept around a region, for features that look at a variant's neighbours.
constexpr int32_t context = 250;
/// An exome has 200,000 regions, so it is padded only as far as branch points, and its context is
/// only what the bundled models read.
constexpr int32_t exome_padding = 50;
constexpr int32_t exome_context = 40;

bool has_tag(const io::GeneModel& model, std::string_view start) {
  return std::ranges::any_of(split(model.tags, ','),
                             [&](std::string_view tag) { return tag.starts_with(start); });
}

void add_spans(ByContig<io::Span>& all, const std::string& contig, std::span<const io::Span> more,
               int32_t padding) {
  std::vector<io::Span>& spans = all[contig];
  for (const io::Span span : more) spans.push_back(widened(span, padding));
  io::merge_spans(spans);
}

ByContig<io::Span>& started(std::optional<ByContig<io::Span>>& spans) {
  return spans ? *spans : spans.emplace();
}

}  // namespace

io::Span widened(io::Span span, int32_t by) {
  return {std::max(span.start - by, 0), span.end + by};
}

void keep_exome_transcripts(ByContig<io::GeneModel>& genes) {
  std::set<std::string> in_mane;
  for (const auto& [contig, models] : genes) {
    for (const io::GeneModel& model : models) {
      if (has_tag(model, "MANE")) in_mane.insert(model.gene_id);
    }
  }
  if (in_mane.empty()) return;
  for (auto& [contig, models] : genes) {
    if (contig == "MT") continue;
    std::erase_if(models, [&](const io::GeneModel& model) {
      if (in_mane.contains(model.gene_id)) return !has_tag(model, "MANE");
      const std::string& kind = model.gene_biotype;
      return !(kind == "protein_coding" || kind == "snRNA" || kind == "ribozyme") ||
             !(has_tag(model, "Ensembl_canonical") || has_tag(model, "RefSeq"));
    });
    models.shrink_to_fit();
  }
}

void cut_to_exons(PackDraft& draft, const ByContig<io::GeneModel>& genes) {
  const auto add = [&](const std::string& contig, std::span<const io::Span> exons) {
    add_spans(started(draft.regions), contig, exons, exome_padding);
    add_spans(started(draft.kept), contig, exons, exome_padding + exome_context);
  };
  for (const auto& [contig, models] : genes) {
    std::vector<io::Span> exons;
    for (const io::GeneModel& model : models) {
      exons.insert(exons.end(), model.exons.begin(), model.exons.end());
    }
    add(contig, exons);
  }
  constexpr io::Span mitochondrion[] = {{0, 16'569}};
  add("MT", mitochondrion);
}

void cut_to_regions(PackDraft& draft, const ByContig<io::Span>& regions,
                    const ByContig<io::GeneModel>& genes) {
  started(draft.regions);
  started(draft.kept);
  for (const auto& [contig, spans] : regions) {
    add_spans(*draft.regions, contig, spans, 0);
    add_spans(*draft.kept, contig, spans, context);
    const auto models = genes.find(contig);
    if (models == genes.end()) continue;
    std::vector<io::Span> exons;
    for (const io::GeneModel& model : models->second) {
      bool touched = false;
      for_each_kept(spans, {model.exons.front().start, model.exons.back().end},
                    [&](io::Span) { touched = true; });
      if (touched) exons.insert(exons.end(), model.exons.begin(), model.exons.end());
    }
    add_spans(*draft.kept, contig, exons, region_padding);
  }
}

void ask_for_neighbourhoods(PackDraft& draft, const ClinvarRelease& clinvar) {
  ByContig<io::Span> wanted;
  for (const auto& [contig, list] : clinvar.variants) {
    add_spans(wanted, contig, list.pathogenic_spans(), exome_padding + exome_context);
    std::vector<io::Span>& lacking = draft.set_aside[contig];
    for (io::Span rest : wanted[contig]) {
      for_each_kept((*draft.kept)[contig], rest, [&](io::Span kept) {
        if (rest.start < kept.start) lacking.push_back({rest.start, kept.start});
        rest.start = kept.end;
      });
      if (rest.start < rest.end) lacking.push_back(rest);
    }
  }
}

void write_regions(PackDraft& draft) {
  Layer& layer = draft.layer(LayerKind::regions);
  for (const auto& [name, spans] : *draft.regions) {
    const auto contig = draft.find_contig(name);
    if (contig) layer.parts[*contig] = draft.pages.write(bytes_of(spans));
  }
}

void add_neighbourhoods(PackDraft& draft, const ClinvarRelease& clinvar) {
  add_bases_set_aside(draft);
  for (const auto& [contig, list] : clinvar.variants) {
    add_spans(*draft.regions, contig, list.pathogenic_spans(), exome_padding);
  }
  write_regions(draft);
}

}  // namespace varfed::pack
