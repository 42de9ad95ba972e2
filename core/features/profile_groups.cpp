#include <array>
#include <optional>

#include "annotate/annotator.hpp"
#include "base/exact_math.hpp"
#include "base/format.hpp"
#include "features/groups.hpp"
#include "features/residues.hpp"

// What evolution says of a missense or in-frame change. These read the profile alone, never the
// transcript's own sequence, so a change gets the same values from a pack, annotations or a name.
// Any change to models/human.vfprofiles after a release needs a new version of each.
namespace varfed::features {
namespace {

using protein::fraction;
using protein::relatives_count;

constexpr std::string_view set_names[relatives_count] = {"mammal", "primate", "close_homologue",
                                                         "distant_homologue", "paralogue"};
constexpr std::string_view depth_names[] = {"close_homologue_depth", "distant_homologue_depth",
                                            "paralogue_depth", "paralogue_identity"};

bool changes_residues(const Locus& locus) {
  return locus.effect.impact() == annotate::Impact::moderate;
}

void put_region(const protein::Region& region, ValueWriter& out) {
  out.put(fraction(region.close_depth), fraction(region.distant_depth),
          fraction(region.paralogue_depth), fraction(region.paralogue_identity));
}

float mean(int sum, int weight) {
  return weight > 0 ? static_cast<float>(sum) / static_cast<float>(weight) * (1.0F / 255) : missing;
}

/// A group whose values are missing for a variant that changes no residue.
template <class Fill>
Group group_of_profile(FeatureGroup schema, Fill fill_at) {
  const auto fill = [fill_at, width = schema.columns.size()](const Locus& locus,
                                                             float* values) mutable {
    ValueWriter out(values);
    const auto place =
        changes_residues(locus) ? locus.annotator->profile_place() : protein::Place();
    if (!place) return out.put_missing(width);
    fill_at(place, locus.effect, out);
  };
  const auto has_data = [](const Locus& locus) {
    return !changes_residues(locus) || static_cast<bool>(locus.annotator->profile_place());
  };
  return {std::move(schema), {VariantClass::coding, VariantClass::indel}, true, fill, has_data};
}

struct Likeness {
  float distance;   ///< Grantham's
  float closeness;  ///< falls from 1 with that
  float blosum;
};

const std::array<Likeness, residue_count>& likeness_to(size_t residue) {
  static const auto table = [] {
    std::array<std::array<Likeness, residue_count>, residue_count> rows{};
    for (size_t a = 0; a < residue_count; ++a) {
      for (size_t b = 0; b < residue_count; ++b) {
        rows[a][b] = {grantham(a, b), static_cast<float>(exact::exp(-grantham(a, b) / 60)),
                      static_cast<float>(blosum62(a, b))};
      }
    }
    return rows;
  }();
  return table[residue];
}

/// How the new residue compares with those that relatives have.
void put_change(const protein::Column& column, size_t ref, size_t alt, ValueWriter& out) {
  constexpr float human_weight = 0.1F;
  const auto& to_ref = likeness_to(ref);
  const auto& to_alt = likeness_to(alt);
  float total = 0;
  float closest = 0;
  float as_unlike = 0;
  float alt_blosum = 0;
  float ref_blosum = 0;
  float hydropathy = 0;
  float volume = 0;
  for (size_t other = 0; other < residue_count; ++other) {
    const float seen = fraction(column.seen[other]);
    const float weight = other == ref ? human_weight : seen;
    total += weight;
    closest = std::max(closest, seen * to_alt[other].closeness);
    as_unlike += to_ref[other].distance >= to_ref[alt].distance ? seen : 0;
    alt_blosum += weight * to_alt[other].blosum;
    ref_blosum += weight * to_ref[other].blosum;
    hydropathy += weight * residues[other].hydropathy;
    volume += weight * residues[other].volume;
  }
  out.put(fraction(column.seen[alt]), closest, as_unlike, alt_blosum / total,
          (alt_blosum - ref_blosum) / total, residues[alt].hydropathy - hydropathy / total,
          residues[alt].volume - volume / total);
}

/// How far the new residue lies beyond the range that relatives have, above and below.
void put_range(const protein::Column& column, size_t ref, size_t alt, float Residue::* property,
               ValueWriter& out) {
  constexpr uint8_t least_seen = 50;
  float least = residues[ref].*property;
  float greatest = least;
  for (size_t other = 0; other < residue_count; ++other) {
    const float value = residues[column.seen[other] > least_seen ? other : ref].*property;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  out.put(residues[alt].*property - greatest, least - residues[alt].*property);
}

void fill_column(protein::Place place, const annotate::Effect& effect, ValueWriter& out) {
  const protein::Column& column = place.column();
  for (size_t set = 0; set < relatives_count; ++set) {
    const bool known = place.profile->depth(static_cast<protein::Relatives>(set), place.index) > 0;
    out.put(known ? fraction(column.variation[set]) : missing);
  }
  int variety = 0;
  for (const uint8_t seen : column.seen) variety += seen;
  out.put(fraction(column.mammal_depth), mean(variety, 1));
  put_region(place.profile->region(place.index), out);
  const size_t ref = residue_index(column.residue);
  const size_t alt = residue_index(effect.alt_residue);
  if (ref == residue_count || alt == residue_count) return out.put_missing(14);
  put_change(column, ref, alt, out);
  put_range(column, ref, alt, &Residue::hydropathy, out);
  put_range(column, ref, alt, &Residue::volume, out);
  const auto [in_mammals, in_homologues] = place.profile->exchanges[ref * residue_count + alt];
  out.put(log_scale(in_mammals), log_scale(in_homologues),
          log_scale(in_mammals) - log_scale(in_homologues));
}

/// How many of each residue a stretch has.
struct Composition {
  std::array<int, residue_count + 1> counts{};
  int size = 0;

  void add(char residue) {
    ++counts[residue_index(residue)];
    ++size;
  }
  float share_of(std::string_view letters) const {
    int count = 0;
    for (const char letter : letters) count += counts[residue_index(letter)];
    return static_cast<float>(count) / static_cast<float>(std::max(size, 1));
  }
  float mean_of(float Residue::* property) const {
    float sum = 0;
    for (size_t index = 0; index < residue_count; ++index) {
      sum += static_cast<float>(counts[index]) * residues[index].*property;
    }
    return sum / static_cast<float>(std::max(size, 1));
  }
};

constexpr int64_t reaches[] = {1, 4, 12, 40};
constexpr std::pair<std::string_view, std::string_view> residue_kinds[] = {{"charged", "DEKR"},
                                                                           {"aromatic", "FWY"},
                                                                           {"proline", "P"},
                                                                           {"glycine", "G"},
                                                                           {"cysteine", "C"}};

/// Sums over the neighbours of a residue. They are integers, so their order does not matter.
struct Neighbours {
  std::array<int, relatives_count> variation{};
  std::array<int, relatives_count> depth{};
  int more_conserved = 0;
  int alike_variation = 0;  ///< of those that are the same residue
  int alike_depth = 0;

  /// Returns a copy, which the compiler can keep in registers while it reads the profile's bytes.
  Neighbours with(protein::Place place, int64_t from, int64_t to, Composition& composition) const {
    const protein::Profile& profile = *place.profile;
    const protein::Column own = place.column();
    const auto first = static_cast<size_t>(std::max<int64_t>(from, 0));
    const auto end = static_cast<size_t>(std::clamp<int64_t>(to, 0, std::ssize(profile.codes)));
    Neighbours sums = *this;
    for (size_t index = first; index < end; ++index) {
      const protein::Column& column = profile.column(index);
#pragma GCC unroll 5
      for (size_t set = 0; set < relatives_count; ++set) {
        const int weight = profile.depth(static_cast<protein::Relatives>(set), index);
        sums.variation[set] += weight * column.variation[set];
        sums.depth[set] += weight;
      }
      const int in_mammals = column.variation[protein::mammals];
      const int alike = column.mammal_depth & -int{column.residue == own.residue};
      sums.more_conserved +=
          column.mammal_depth & -int{in_mammals < own.variation[protein::mammals]};
      sums.alike_variation += alike * in_mammals;
      sums.alike_depth += alike;
    }
    for (size_t index = first; index < end; ++index) composition.add(profile.sequence[index]);
    return sums;
  }
};

void fill_region(protein::Place place, const annotate::Effect& /*effect*/, ValueWriter& out) {
  const std::string& sequence = place.profile->sequence;
  const auto index = static_cast<int64_t>(place.index);
  Neighbours sums;
  Composition around;
  int64_t reached = 0;
  for (const int64_t reach : reaches) {
    sums = sums.with(place, index - reach, index - reached, around)
               .with(place, index + reached + 1, index + reach + 1, around);
    reached = reach;
    for (size_t set = 0; set < relatives_count; ++set)
      out.put(mean(sums.variation[set], sums.depth[set]));
    out.put(around.mean_of(&Residue::hydropathy), around.mean_of(&Residue::disorder));
  }
  for (const auto& [name, letters] : residue_kinds) out.put(around.share_of(letters));
  int glycines = 0;
  for (int64_t other = index - 15; other <= index + 15; other += 3) {
    glycines +=
        other != index && other >= 0 && other < std::ssize(sequence) && sequence[other] == 'G';
  }
  // With few of the same residue nearby, their mean is drawn towards that of a usual residue.
  constexpr int usual_variation = 60;
  out.put(mean(255 * sums.more_conserved, sums.depth[protein::mammals]),
          mean(sums.alike_variation + 255 * usual_variation, sums.alike_depth + 255), glycines,
          log_scale(index), static_cast<float>(index) / static_cast<float>(sequence.size()));
}

constexpr size_t whole_width = relatives_count + std::size(depth_names) + residue_count + 5;

void describe_protein(const protein::Profile& profile, ValueWriter out) {
  for (const uint8_t variation : profile.summary.variation) out.put(fraction(variation));
  put_region(profile.summary.region, out);
  Composition whole;
  for (const char letter : profile.sequence) whole.add(letter);
  for (const char& letter : residue_letters) out.put(whole.share_of({&letter, 1}));
  out.put(whole.mean_of(&Residue::hydropathy), whole.mean_of(&Residue::disorder),
          whole.share_of("DEKR"), whole.share_of("FWY"), log_scale(whole.size));
}

}  // namespace

Group profile_residue_group() {
  FeatureGroup schema = {.name = "profile_residue"};
  for (const auto set : set_names) schema.columns.push_back({text("{}_variation", set), 0, 1});
  schema.columns.insert(schema.columns.end(), {{"mammal_depth", 0, 1}, {"residues_seen", 0, 4}});
  for (const auto name : depth_names) schema.columns.push_back({std::string(name), 0, 1});
  schema.columns.insert(schema.columns.end(), {{"alt_seen", 0, 0.8},
                                               {"alike_seen", 0, 0.8},
                                               {"as_unlike_seen", 0, 3},
                                               {"alt_blosum62_to_seen", -4, 5},
                                               {"blosum62_change_to_seen", -10, 5},
                                               {"hydropathy_beyond_seen", -8, 8},
                                               {"volume_beyond_seen", -120, 120},
                                               {"hydropathy_above_seen", -9, 9},
                                               {"hydropathy_below_seen", -9, 9},
                                               {"volume_above_seen", -150, 150},
                                               {"volume_below_seen", -150, 150},
                                               {"exchange_in_mammals", 4, 14},
                                               {"exchange_in_homologues", 7, 14},
                                               {"exchange_ratio", -5, 2}});
  return group_of_profile(std::move(schema), fill_column);
}

Group profile_region_group() {
  FeatureGroup schema = {.name = "profile_region"};
  for (const int64_t reach : reaches) {
    for (const auto set : set_names) {
      schema.columns.push_back({text("{}_variation_within_{}", set, reach), 0, 1});
    }
    schema.columns.push_back({text("region_hydropathy_{}", reach), -3, 3});
    schema.columns.push_back({text("region_disorder_{}", reach), -0.3, 0.6});
  }
  for (const auto& [name, letters] : residue_kinds) {
    schema.columns.push_back({text("region_{}", name), 0, 0.4});
  }
  schema.columns.insert(schema.columns.end(), {{"more_conserved_nearby", 0, 1},
                                               {"same_residue_variation", 0, 0.8},
                                               {"region_glycine_repeat", 0, 10},
                                               {"residues_from_start", 0, 13},
                                               {"share_from_start", 0, 1}});
  return group_of_profile(std::move(schema), fill_region);
}

Group profile_protein_group() {
  FeatureGroup schema = {.name = "profile_protein"};
  for (const auto set : set_names)
    schema.columns.push_back({text("whole_{}_variation", set), 0, 1});
  for (const auto name : depth_names) schema.columns.push_back({text("whole_{}", name), 0, 1});
  for (const char letter : residue_letters) {
    schema.columns.push_back({text("whole_share_of_{}", letter), 0, 0.15});
  }
  schema.columns.insert(schema.columns.end(), {{"whole_hydropathy", -1.2, 0.8},
                                               {"whole_disorder", -0.05, 0.35},
                                               {"whole_charged", 0.1, 0.4},
                                               {"whole_aromatic", 0, 0.16},
                                               {"whole_length", 6, 13}});
  // Variants come gene by gene, so the last answer is usually the next.
  const auto fill = [last = std::optional<size_t>(), answer = std::array<float, whole_width>()](
                        protein::Place place, const annotate::Effect&, ValueWriter& out) mutable {
    if (last != place.profile->number) describe_protein(*place.profile, ValueWriter(answer.data()));
    last = place.profile->number;
    for (const float value : answer) out.put(value);
  };
  return group_of_profile(std::move(schema), fill);
}

Group residue_change_group() {
  const auto in_splice_region = [](const Locus& locus) {
    return (locus.effect.terms & annotate::term::near_splice) != 0;
  };
  const auto fill = [=](const Locus& locus, float* values) {
    const bool missense = locus.effect.alt_residue != 0;
    ValueWriter(values).put(in_splice_region(locus),
                            missense ? 0 : log_scale(locus.variant.length_change() / 3));
  };
  // A profile cannot see harm to a splice site, so a model that reads the bases judges that.
  const auto has_data = [=](const Locus& locus) {
    return changes_residues(locus) && !(in_splice_region(locus) && locus.effect.model != nullptr &&
                                        weakens_splice_site(locus));
  };
  return {
      {.name = "residue_change", .columns = {{"at_exon_edge", 0, 1}, {"residues_gained", -4, 4}}},
      {VariantClass::coding, VariantClass::indel},
      false,
      fill,
      has_data};
}

}  // namespace varfed::features
