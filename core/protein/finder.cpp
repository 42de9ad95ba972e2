#include "protein/finder.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace varfed::protein {
namespace {

/// More than a protein's stored words, since an isoform's own exons may hold its lowest.
constexpr size_t words_searched = 12;
/// Bounds the work in a large family.
constexpr size_t most_candidates = 48;

bool has_transcript(const ResidueName& name, const Stretch& stretch) {
  return stretch.transcript == transcript_key(name.transcript) &&
         (name.length == 0 || name.length == stretch.isoform_length);
}

}  // namespace

const ProfileFile& ProfileFinder::file() { return file_ != nullptr ? *file_ : shipped_file(); }

const Profile& ProfileFinder::profile_of(size_t protein) {
  if (loaded_ != protein) {
    loaded_.reset();
    file().read(protein, profile_);
    loaded_ = protein;
  }
  return profile_;
}

std::span<const Stretch> ProfileFinder::stretches_of(std::string_view gene) {
  return std::ranges::equal_range(file().index().stretches, gene_key(gene), {}, &Stretch::gene);
}

std::vector<size_t> ProfileFinder::proteins_with_words_of(std::string_view sequence) {
  const Index& index = file().index();
  std::vector<size_t> proteins;
  for (const uint32_t word : sketch(sequence, words_searched)) {
    for (const uint32_t& same : std::ranges::equal_range(index.words, word)) {
      proteins.push_back(index.word_sources[&same - index.words.data()]);
    }
  }
  return proteins;
}

std::optional<size_t> ProfileFinder::closest_protein(std::string_view gene,
                                                     std::string_view sequence) {
  if (gene == gene_ && sequence == sequence_) return closest_;
  const auto known = static_cast<size_t>(std::ssize(sequence) - std::ranges::count(sequence, 'X'));
  std::vector<size_t> tried;
  std::optional<size_t> best;
  std::vector<Run> best_runs;
  size_t most_shared = 0;
  const auto consider = [&](size_t protein) {
    if (most_shared == known || tried.size() == most_candidates) return;
    if (std::ranges::find(tried, protein) != tried.end()) return;
    tried.push_back(protein);
    const std::string& stored = profile_of(protein).sequence;
    std::vector<Run> runs = shared_runs(sequence, stored);
    size_t shared = 0;
    for (const Run& run : runs) shared += run.length;
    if (shared <= most_shared || 2 * shared < std::min(known, stored.size())) return;
    best = protein;
    best_runs = std::move(runs);
    most_shared = shared;
  };
  for (const Stretch& stretch : stretches_of(gene)) consider(stretch.protein);
  // A search is worth its time only where the name may be another protein's.
  if (10 * most_shared < 9 * known)
    std::ranges::for_each(proteins_with_words_of(sequence), consider);

  gene_ = gene;
  sequence_ = sequence;
  runs_ = std::move(best_runs);
  return closest_ = best;
}

Place ProfileFinder::by_sequence(std::string_view gene, std::string_view sequence,
                                 int64_t position) {
  if (position < 1 || position > std::ssize(sequence) || !closest_protein(gene, sequence))
    return {};
  const auto index = static_cast<size_t>(position - 1);
  const auto run = std::ranges::upper_bound(
      runs_, index, {}, [](const Run& each) { return each.query + each.length; });
  if (run == runs_.end() || index < run->query) return {};
  return {&profile_of(*closest_), run->subject + index - run->query};
}

Place ProfileFinder::place_in(const Stretch& stretch, int64_t position) {
  const int64_t along = position - 1 - stretch.in_isoform;
  if (along < 0 || along >= stretch.length) return {};
  return {&profile_of(stretch.protein), static_cast<size_t>(stretch.in_protein + along)};
}

bool ProfileFinder::knows_isoform(const ResidueName& name) {
  return std::ranges::any_of(stretches_of(name.gene), [&name](const Stretch& stretch) {
    return has_transcript(name, stretch) || stretch.isoform_length == name.length;
  });
}

const Stretch* ProfileFinder::stretch_with(const ResidueName& name) {
  const auto find = [&](const auto& is_candidate) -> const Stretch* {
    for (const Stretch& stretch : stretches_of(name.gene)) {
      const Place place = is_candidate(stretch) ? place_in(stretch, name.position) : Place();
      if (place && place.column().residue == name.residue) return &stretch;
    }
    return nullptr;
  };
  const Stretch* found = find([&](const Stretch& each) { return has_transcript(name, each); });
  if (found != nullptr) return found;
  // Without a length even a known accession is no proof: its protein may differ between versions.
  const bool any = name.length == 0 || !knows_isoform(name);
  return find([&](const Stretch& each) { return any || each.isoform_length == name.length; });
}

Place ProfileFinder::by_name(const ResidueName& name) {
  if (const Stretch* stretch = stretch_with(name)) return place_in(*stretch, name.position);
  if (name.length == 0 || knows_isoform(name)) return {};
  // An isoform with other first exons still agrees with a known one when counted from the end.
  for (const Stretch& stretch : stretches_of(name.gene)) {
    const Place place = place_in(stretch, name.position + stretch.isoform_length - name.length);
    if (place && place.column().residue == name.residue) return place;
  }
  return {};
}

int64_t ProfileFinder::length_of(const ResidueName& name) {
  if (const Stretch* stretch = stretch_with(name)) return stretch->isoform_length;
  const std::span<const Stretch> stretches = stretches_of(name.gene);
  return stretches.empty() ? 0 : stretches.front().isoform_length;
}

char ProfileFinder::residue_of(std::string_view gene, int64_t length, int64_t position) {
  for (const Stretch& stretch : stretches_of(gene)) {
    if (stretch.isoform_length != length || stretch.guessed != 0) continue;
    if (const Place place = place_in(stretch, position)) return place.column().residue;
  }
  return 0;
}

std::optional<size_t> ProfileFinder::protein_of(std::string_view gene, int64_t length) {
  const std::span<const Stretch> stretches = stretches_of(gene);
  if (stretches.empty()) return std::nullopt;
  const auto distance = [length](const Stretch& each) {
    return std::abs(each.isoform_length - length);
  };
  return std::ranges::min(stretches, {}, distance).protein;
}

}  // namespace varfed::protein
