#include "pack/build.hpp"

#include <set>

#include "base/strings.hpp"
#include "io/bed.hpp"
#include "io/table.hpp"
#include "pack/regions.hpp"
#include "pack/state.hpp"

namespace varfed::pack {
namespace {

/// Has `read` read a source, and records its name, without the folder, and its hash.
void use_source(PackDraft& draft, std::string role, io::Source& source,
                const std::function<void(io::HashedSource&)>& read) {
  const std::string name = source.name().substr(source.name().rfind('/') + 1);
  draft.listener.progress(text("Reading {}", name));
  io::HashedSource hashed(source);
  read(hashed);
  draft.directory.sources.push_back({std::move(role), name, hashed.finish()});
}

ClinvarRelease use_clinvar(PackDraft& draft, io::Source& source) {
  ClinvarRelease release;
  use_source(draft, "ClinVar", source, [&](io::Source& hashed) { release = read_clinvar(hashed); });
  return release;
}

void check_track_names(const PackInputs& inputs) {
  std::set<std::string> seen;
  for (const PackInputs::Track& track : inputs.tracks) {
    const std::string name = to_lower(track.name);
    if (name.empty() || name.size() > 64 ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") != std::string::npos) {
      throw UsageError("the track name {} must be up to 64 letters, digits, '_', '-' or '.'",
                       quote(track.name));
    }
    if (!seen.insert(name).second) throw UsageError("two tracks are called {}", quote(track.name));
  }
}

void apply_mane(io::LineReader& lines, ByContig<io::GeneModel>& genes) {
  io::TableReader table(lines, {"RefSeq_nuc"});
  const size_t refseq = table.require({"RefSeq_nuc"});
  const size_t ensembl = table.require({"Ensembl_nuc"});
  const size_t status = table.require({"MANE_status"});
  std::map<std::string, std::pair<std::string, std::string>, std::less<>> pairs;
  while (table.next()) {
    for (const size_t column : {refseq, ensembl}) {
      pairs[std::string(without_version(table.cell(column)))] = {std::string(table.cell(refseq)),
                                                                 std::string(table.cell(status))};
    }
  }
  for (auto& [contig, models] : genes) {
    for (io::GeneModel& model : models) {
      const auto found = pairs.find(without_version(model.id));
      if (found == pairs.end()) continue;
      if (model.id.starts_with("ENS")) model.refseq_id = found->second.first;
      model.tags += found->second.second;
      model.tags += ',';
    }
  }
}

/// A deletion would look harmless among the gaps in a panel's gene models. So on a contig where
/// they lack most of a table's genes, the rest are added by their extents. Returns how many.
size_t add_bare_genes(std::span<const io::GeneModel> listed, std::vector<io::GeneModel>& models) {
  std::set<std::string> known;
  std::vector<io::Span> extents;
  for (const io::GeneModel& model : models) {
    known.insert(model.symbol);
    if (model.cds.start < model.cds.end)
      extents.push_back({model.exons.front().start, model.exons.back().end});
  }
  io::merge_spans(extents);
  std::vector<io::GeneModel> lacking;
  for (const io::GeneModel& gene : listed) {
    // A gene that has been renamed is known by its place.
    const io::Span span = gene.exons.front();
    int64_t shared = 0;
    for_each_kept(extents, span, [&](io::Span part) { shared += part.end - part.start; });
    if (!known.contains(gene.symbol) && shared * 2 <= span.end - span.start)
      lacking.push_back(gene);
  }
  if (lacking.size() * 2 <= listed.size()) return 0;
  models.insert(models.end(), lacking.begin(), lacking.end());
  return lacking.size();
}

class Builder {
 public:
  Builder(const PackInputs& inputs, io::Sink& sink, const BuildListener& listener)
      : inputs_(inputs), draft_{PageWriter(sink), listener} {}

  void build() {
    // The small files go first, so that a slip in one does not wait for the genome.
    read_tables();
    read_genes();
    if (inputs_.exome) cut_to_exons(draft_, genes_);
    if (inputs_.regions) read_regions();
    std::optional<ClinvarRelease> clinvar;
    if (inputs_.clinvar) clinvar = use_clinvar(draft_, *inputs_.clinvar);
    if (clinvar && inputs_.exome) ask_for_neighbourhoods(draft_, *clinvar);
    write_signature(draft_.pages);
    use_source(draft_, "genome", *inputs_.genome, [&](io::HashedSource& source) {
      add_sequence(draft_, source, genes_, inputs_.genes->name());
    });
    add_genes();
    if (draft_.regions) add_regions();
    for (const PackInputs::Track& track : inputs_.tracks) {
      use_source(draft_, text("track {}", track.name), *track.source,
                 [&](io::HashedSource& source) { add_track(draft_, track.name, source); });
    }
    draft_.directory.reference_fingerprint = fingerprint_so_far(draft_.pages, draft_.directory);
    draft_.directory.partial = is_partial();
    if (clinvar && inputs_.exome) add_neighbourhoods(draft_, *clinvar);
    if (inputs_.frequencies) {
      use_source(draft_, "frequencies", *inputs_.frequencies, [&](io::Source& source) {
        add_frequencies(draft_, source, inputs_.frequency_key);
      });
    }
    if (clinvar) add_clinvar(draft_, std::move(*clinvar));
    write_directory(draft_.pages, draft_.directory);
  }

 private:
  void use_lines(std::string role, io::Source& source,
                 const std::function<void(io::LineReader&)>& read) {
    use_source(draft_, std::move(role), source, [&](io::HashedSource& hashed) {
      io::LineReader lines(hashed);
      read(lines);
    });
  }

  void read_tables() {
    for (const auto& source : inputs_.gene_tables) {
      use_lines("gene table", *source,
                [&](io::LineReader& lines) { tables_.add(read_gene_table(lines)); });
    }
    if (!inputs_.gene_network) return;
    use_lines("gene network", *inputs_.gene_network,
              [&](io::LineReader& lines) { tables_.add(read_gene_network(lines, tables_)); });
  }

  void read_genes() {
    use_lines("genes", *inputs_.genes, [&](io::LineReader& lines) {
      for (io::GeneModel& model : io::read_gene_models(lines)) {
        genes_[std::string(canonical_contig(model.contig))].push_back(std::move(model));
      }
    });
    if (genes_.empty()) throw Error("{} has no transcripts with exons", inputs_.genes->name());
    if (inputs_.mane) {
      use_lines("MANE", *inputs_.mane, [&](io::LineReader& lines) { apply_mane(lines, genes_); });
    }
    if (inputs_.exome) keep_exome_transcripts(genes_);
  }

  void read_regions() {
    use_lines("regions", *inputs_.regions, [&](io::LineReader& lines) {
      io::read_bed(lines, [&](const io::BedRecord& record) {
        regions_[std::string(canonical_contig(record.contig))].push_back(
            widened(record.span, region_padding));
      });
    });
    for (auto& [contig, spans] : regions_) io::merge_spans(spans);
    cut_to_regions(draft_, regions_, genes_);
  }

  /// From the first table that places its genes in the genome's build.
  ByContig<io::GeneModel> listed_genes() const {
    ByContig<io::GeneModel> listed;
    for (const GeneTable& table : tables_.tables()) {
      const auto found = table.extents.find(draft_.directory.build);
      if (found == table.extents.end() || !listed.empty()) continue;
      for (const io::GeneModel& gene : found->second) {
        if (!draft_.find_contig(gene.contig)) continue;
        listed[std::string(canonical_contig(gene.contig))].push_back(gene);
      }
    }
    return listed;
  }

  void add_genes() {
    Directory& directory = draft_.directory;
    directory.gene_columns = tables_.columns();
    Layer& layer = draft_.add_layer(LayerKind::genes);
    uint64_t outside = 0;
    size_t bare = 0;
    ByContig<io::GeneModel> listed = listed_genes();
    for (const auto& entry : listed) genes_.try_emplace(entry.first);
    for (auto& [name, models] : genes_) {
      const auto contig = draft_.find_contig(name);
      outside += std::erase_if(models, [&](const io::GeneModel& model) {
        return !contig || model.exons.front().start >= directory.contigs[*contig].length;
      });
      if (!contig) continue;
      if (!models.empty()) draft_.check_build(inputs_.genes->name(), models.front().contig, 0);
      count_sequenced_genes(models, draft_.sequence_runs[*contig]);
      const uint32_t first = directory.transcript_count;
      directory.transcript_count += static_cast<uint32_t>(models.size());
      bare += add_bare_genes(listed[name], models);
      layer.parts[*contig] = draft_.pages.write(encode_genes(std::move(models), tables_, first));
    }
    layer.numbers = {static_cast<float>(bare)};
    draft_.report_fit(inputs_.genes->name(), directory.transcript_count, outside);
    for (const GeneTable& table : tables_.tables()) {
      if (table.genes_matched > 0) continue;
      throw Error("no gene of {} is in {}, by symbol or by id", inputs_.genes->name(), table.name);
    }
  }

  void count_sequenced_genes(std::span<const io::GeneModel> models, const std::vector<Run>& runs) {
    for (const io::GeneModel& model : models) {
      const auto run = std::ranges::upper_bound(runs, model.cds.start, {}, &Run::end);
      if (model.cds.start < model.cds.end && run != runs.end() && run->start <= model.cds.start) {
        sequenced_genes_.insert(model.gene_id);
      }
    }
  }

  bool is_partial() const {
    constexpr size_t most_of_the_coding_genes = 17'000;
    return sequenced_genes_.size() < most_of_the_coding_genes;
  }

  void add_regions() {
    draft_.add_layer(LayerKind::regions);
    write_regions(draft_);
    if (!inputs_.regions) return;
    uint64_t used = 0;
    uint64_t outside = 0;
    for (const auto& [name, spans] : regions_) {
      (draft_.find_contig(name) ? used : outside) += spans.size();
    }
    draft_.report_fit(inputs_.regions->name(), used, outside);
  }

  const PackInputs& inputs_;
  PackDraft draft_;
  GeneTables tables_;
  ByContig<io::GeneModel> genes_;
  ByContig<io::Span> regions_;
  std::set<std::string> sequenced_genes_;
};

}  // namespace

void PackInputs::add(std::string_view role, const std::string& name,
                     std::unique_ptr<io::Source> source) {
  if (role == "track") return tracks.push_back({name, std::move(source)});
  if (role == "gene-table") return gene_tables.push_back(std::move(source));
  const std::pair<std::string_view, std::unique_ptr<io::Source>*> singles[] = {
      {"genome", &genome},
      {"genes", &genes},
      {"gene-network", &gene_network},
      {"mane", &mane},
      {"frequencies", &frequencies},
      {"clinvar", &clinvar}};
  for (const auto& [known, place] : singles) {
    if (role != known) continue;
    *place = std::move(source);
    return;
  }
  throw Error("a pack has no source with the role {}", quote(role));
}

void build_pack(const PackInputs& inputs, io::Sink& sink, const BuildListener& listener) {
  check_track_names(inputs);
  Builder(inputs, sink, listener).build();
}

void refresh_clinvar(const Pack& pack, io::Source& clinvar, io::Sink& sink,
                     const BuildListener& listener) {
  const io::RangeSource& old = *pack.state().source;
  PackDraft draft{PageWriter(sink), listener, pack.state().directory};
  Directory& directory = draft.directory;
  std::erase_if(directory.layers, [](const Layer& one) { return one.kind == LayerKind::clinvar; });
  std::erase_if(directory.sources, [](const PackSource& one) { return one.role == "ClinVar"; });
  if (pack.is_cut_to_regions()) draft.regions.emplace();
  for (ContigId id = 0; id < directory.contigs.size(); ++id) {
    const std::string& name = directory.contigs[id].name;
    draft.contig_ids[name] = id;
    if (!draft.regions) continue;
    (*draft.regions)[name] =
        items_in<io::Span>(read_extent(old, draft.layer(LayerKind::regions).parts[id]));
  }
  ClinvarRelease release = use_clinvar(draft, clinvar);
  constexpr uint64_t step = 1024 * page_payload;
  for (uint64_t offset = 0; offset < directory.clinvar_offset; offset += step) {
    draft.pages.write(
        read_extent(old, {offset, std::min(step, directory.clinvar_offset - offset)}));
  }
  add_clinvar(draft, std::move(release));
  write_directory(draft.pages, directory);
}

}  // namespace varfed::pack
