#include "features/catalogue.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "features/deletion_groups.hpp"
#include "features/groups.hpp"
#include "pack/pack.hpp"

namespace varfed::features {
namespace {

using Words = std::vector<std::string>;

/// Each level has the groups of those above it too.
constexpr std::pair<std::string_view, std::string_view> levels[] = {
    {"annotations", "consequence,alleles,substitution"},
    {"sequence", "context,transcript,transcript_ends,splicing,neighbourhood,protein"},
    {"constraint", "gene_loeuf,gene_pli,gene_pnull"},
    {"phylop", "track_phyloP100"}};

Words groups_of_level(std::string_view word) {
  Words names;
  for (const auto& [level, added] : levels) {
    for (const std::string_view name : split(added, ',')) names.emplace_back(name);
    if (level == word) return names;
  }
  return {};
}

/// The number after `prefix`, if it is from 1 to `most`.
std::optional<int64_t> parameter(std::string_view word, std::string_view prefix, int64_t most) {
  if (!word.starts_with(prefix)) return std::nullopt;
  const std::optional<int64_t> value = parse_integer(word.substr(prefix.size()));
  return value >= 1 && value <= most ? value : std::nullopt;
}

std::optional<Group> group_with_parameters(std::string_view name) {
  if (const auto window = parameter(name, "distance_w", widest_distance_window)) {
    return distance_group(*window);
  }
  const size_t last = name.rfind('_');
  const auto kmer = parameter(name.substr(0, last), "spectrum_k", longest_spectrum_kmer);
  const auto flank = parameter(name.substr(last + 1), "w", widest_spectrum_flank);
  if (!kmer || !flank) return std::nullopt;
  return spectrum_group(static_cast<int>(*kmer), static_cast<int>(*flank));
}

}  // namespace

Catalogue::Catalogue(const pack::Pack* pack)
    : pack_(pack), groups_{consequence_group(), allele_group(), substitution_group()} {
  const auto add = [this](std::vector<Group> more) {
    std::ranges::move(more, std::back_inserter(groups_));
  };
  if (pack != nullptr) {
    add({context_group(), transcript_group(), transcript_ends_group(), splicing_group(),
         neighbourhood_group(), protein_group()});
    const Words constraint = groups_of_level("constraint");
    for (uint32_t column = 0; column < pack->gene_columns().size(); ++column) {
      Group& group = groups_.emplace_back(gene_column_group(*pack, column));
      group.by_default = std::ranges::count(constraint, group.schema.name) > 0;
    }
    for (uint32_t track = 0; track < pack->tracks().size(); ++track) {
      add({track_site_group(*pack, track), track_window_group(*pack, track)});
    }
    for (uint32_t set = 0; set < pack->interval_sets().size(); ++set) {
      add({interval_group(*pack, set)});
    }
    add(deletion_groups(*pack));
    add({base_window_group(), spectrum_group(2, 3), distance_group(10)});
  }
  for (Group group : {profile_residue_group(), profile_region_group(), profile_protein_group()}) {
    // The profiles are of human proteins, and a genome that is not recognised may have none.
    group.by_default = pack == nullptr || !pack->build().empty();
    groups_.push_back(std::move(group));
  }
  add({residue_change_group(), consequence_flags_group(), amino_acid_counts_group()});
}

std::optional<Group> Catalogue::find(std::string_view name) const {
  for (const Group& group : groups_) {
    if (equal_ignoring_case(group.schema.name, name)) return group;
  }
  return pack_ != nullptr ? group_with_parameters(to_lower(name)) : std::nullopt;
}

Words Catalogue::members_of(const std::string& word) const {
  Words names = groups_of_level(word);
  if (word == "profile") names = {"profile_residue", "profile_region", "profile_protein"};
  if (word == "spectrum") names = {"spectrum_k2_w3"};
  if (word == "distance") names = {"distance_w10"};
  if (word == "federated") names = {"base_window"};
  if (word == "fathmm-xf") {
    names = {"consequence_flags", "amino_acids", "spectrum_k2_w3", "distance_w10"};
  }
  for (const Group& group : groups_) {
    const std::string name = to_lower(group.schema.name);
    const bool of_track = name.starts_with("track_") || name.starts_with("intervals_");
    if (word == "all" || (word == "default" && group.by_default) ||
        (word == "fathmm-xf" && of_track) ||
        (word == "federated" && name.starts_with("window_phylop")) ||
        (word.ends_with('*') && name.starts_with(word.substr(0, word.size() - 1)))) {
      names.push_back(group.schema.name);
    }
  }
  return names.empty() ? Words{word} : names;
}

std::vector<Group> Catalogue::choose(std::string_view word, VariantClass variant_class) const {
  std::vector<Group> chosen;
  for (const std::string& name : members_of(to_lower(trim(word)))) {
    std::optional<Group> group = find(name);
    if (!group) {
      Words known;
      for (const Group& other : groups_) known.push_back(other.schema.name);
      throw UsageError(
          "there is no feature group {} {}. The groups are: {}. A spectrum's k runs from 1 to {} "
          "and its w to {}; a distance's w runs to {}",
          quote(name), pack_ != nullptr ? "with " + pack_->name() : "without a pack",
          join(known, ", "), longest_spectrum_kmer, widest_spectrum_flank, widest_distance_window);
    }
    if (group->applies_to(variant_class)) chosen.push_back(std::move(*group));
  }
  return chosen;
}

}  // namespace varfed::features
