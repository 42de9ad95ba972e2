#include "pack/pack.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "io/file.hpp"
#include "pack/state.hpp"
#include "pack/track_coding.hpp"

namespace varfed::pack {
namespace {

std::optional<uint32_t> find_name(const std::vector<std::string>& names, std::string_view name) {
  for (uint32_t index = 0; index < names.size(); ++index) {
    if (equal_ignoring_case(names[index], name)) return index;
  }
  return std::nullopt;
}

void add_layer(Pack::State& state, const Layer& layer) {
  switch (layer.kind) {
    case LayerKind::sequence:
      state.sequence.emplace(layer);
      break;
    case LayerKind::genes:
      if (!layer.numbers.empty() && !(layer.numbers[0] >= 0 && layer.numbers[0] < 1e9F)) {
        throw Error("{} is damaged: its count of genes is wrong", state.source->name());
      }
      state.genes.emplace(layer);
      break;
    case LayerKind::regions:
      state.regions.emplace(layer);
      break;
    case LayerKind::hashed_frequencies:
      state.hashed_frequencies.emplace(layer);
      break;
    case LayerKind::population:
      state.population.emplace(layer);
      break;
    case LayerKind::clinvar:
      state.clinvar.emplace(layer);
      break;
    case LayerKind::track:
      if (layer.numbers.size() != track_summary_size &&
          layer.numbers.size() != track_summary_size + missing_byte) {
        throw Error("{} is damaged: a track lacks its levels", state.source->name());
      }
      state.tracks.emplace_back(layer);
      state.track_names.push_back(layer.name);
      break;
    case LayerKind::intervals:
      state.interval_sets.emplace_back(layer);
      state.interval_set_names.push_back(layer.name);
      break;
  }
}

}  // namespace

Pack::Pack(std::unique_ptr<io::RangeSource> source) : state_(std::make_unique<State>()) {
  state_->source = std::move(source);
  state_->directory = read_directory(*state_->source);
  for (ContigId id = 0; id < contigs().size(); ++id) state_->contig_ids[contigs()[id].name] = id;
  for (const Layer& layer : state_->directory.layers) add_layer(*state_, layer);
  if (!state_->sequence || !state_->genes) {
    throw Error("{} is damaged: it lacks its sequence or its genes", name());
  }
}

Pack::Pack(Pack&&) noexcept = default;
Pack& Pack::operator=(Pack&&) noexcept = default;
Pack::~Pack() = default;

const std::string& Pack::name() const { return state_->source->name(); }
const std::string& Pack::build() const { return state_->directory.build; }
const std::string& Pack::fingerprint() const { return state_->directory.fingerprint; }
uint64_t Pack::size() const { return state_->source->size(); }
const std::vector<PackSource>& Pack::sources() const { return state_->directory.sources; }
const std::vector<Contig>& Pack::contigs() const { return state_->directory.contigs; }
uint32_t Pack::transcript_count() const { return state_->directory.transcript_count; }
const std::vector<std::string>& Pack::tracks() const { return state_->track_names; }
const std::vector<std::string>& Pack::interval_sets() const { return state_->interval_set_names; }
const std::vector<std::string>& Pack::gene_columns() const {
  return state_->directory.gene_columns;
}
bool Pack::has_frequencies() const { return state_->population || state_->hashed_frequencies; }
bool Pack::is_partial() const { return state_->directory.partial; }
const std::string& Pack::reference_fingerprint() const {
  return state_->directory.reference_fingerprint;
}
std::string_view Pack::clinvar_date() const {
  return state_->clinvar ? state_->clinvar->layer().name : std::string_view();
}
bool Pack::is_cut_to_regions() const { return state_->regions.has_value(); }

uint32_t Pack::bare_gene_count() const {
  const std::vector<float>& numbers = state_->genes->layer().numbers;
  return numbers.empty() ? 0 : static_cast<uint32_t>(numbers[0]);
}

std::optional<ContigId> Pack::find_contig(std::string_view name) const {
  const auto found = state_->contig_ids.find(canonical_contig(name));
  if (found == state_->contig_ids.end()) return std::nullopt;
  return found->second;
}

std::optional<uint32_t> Pack::find_track(std::string_view name) const {
  return find_name(tracks(), name);
}

std::optional<uint32_t> Pack::find_interval_set(std::string_view name) const {
  return find_name(interval_sets(), name);
}

std::optional<uint32_t> Pack::find_gene_column(std::string_view name) const {
  return find_name(gene_columns(), name);
}

std::pair<float, float> Pack::track_range(uint32_t track) const {
  const std::vector<float>& numbers = state_->tracks[track].layer().numbers;
  return {numbers[0], numbers[1]};
}

double Pack::track_coverage(uint32_t track) const {
  return state_->tracks[track].layer().numbers[2];
}

void Pack::verify(const std::function<void(double)>& progress) const {
  // Opening checked the pages after these. The hash also finds sound pages from another pack.
  const uint64_t total = state_->directory.hashed_size;
  constexpr uint64_t step = 1024 * page_payload;
  StreamHash hash;
  for (uint64_t offset = 0; offset < total; offset += step) {
    if (progress) progress(static_cast<double>(offset) / static_cast<double>(total));
    hash.add(read_extent(*state_->source, {offset, std::min(step, total - offset)}));
  }
  if (hash.digest() != fingerprint()) {
    throw Error("{} is damaged: its data does not match its fingerprint", name());
  }
}

Pack open_pack(const std::string& path) {
  return Pack(std::make_unique<io::FileRangeSource>(path));
}

}  // namespace varfed::pack
