#include "annotate/annotator.hpp"
#include "base/format.hpp"
#include "features/groups.hpp"
#include "features/residues.hpp"

// Without an alignment, what a stretch of protein is made of is the best sign of whether it is
// folded, and so of whether a change to it matters.
namespace varfed::features {
namespace {

struct Trait {
  std::string_view name;
  float low;
  float high;
  float Residue::* property;
  std::string_view letters = {};  ///< without a property, 1 for these and 0 for the others
};

constexpr Trait traits[] = {{"hydropathy", -2.5, 2.5, &Residue::hydropathy},
                            {"disorder", -0.2, 0.5, &Residue::disorder},
                            {"sheet", 0.7, 1.3, &Residue::sheet},
                            {"charged", 0, 0.5, nullptr, "DEKR"},
                            {"aromatic", 0, 0.25, nullptr, "FWY"},
                            {"proline", 0, 0.3, nullptr, "P"},
                            {"glycine", 0, 0.35, nullptr, "G"},
                            {"cysteine", 0, 0.2, nullptr, "C"},
                            {"serine", 0, 0.25, nullptr, "S"},
                            {"glutamine", 0, 0.15, nullptr, "Q"},
                            {"isoleucine", 0, 0.15, nullptr, "I"},
                            {"leucine", 0, 0.2, nullptr, "L"}};
constexpr size_t trait_count = std::size(traits);
using Traits = std::array<float, trait_count>;

/// How far each window reaches, and how many of the traits it reports.
constexpr std::pair<int64_t, size_t> windows[] = {{3, 4}, {10, 9}, {40, trait_count}};

/// By residue_index. A stop or an unknown residue has none.
const std::array<Traits, residue_count + 1>& traits_of_residues() {
  static const auto table = [] {
    std::array<Traits, residue_count + 1> rows{};
    for (size_t index = 0; index < residue_count; ++index) {
      std::ranges::transform(traits, rows[index].begin(), [index](const Trait& trait) {
        if (trait.property != nullptr) return residues[index].*trait.property;
        return trait.letters.find(residue_letters[index]) != std::string_view::npos ? 1.0F : 0.0F;
      });
    }
    return rows;
  }();
  return table;
}

struct Composition {
  Traits sums{};
  size_t count = 0;

  void add(std::string_view protein, int64_t from, int64_t to) {
    const auto& table = traits_of_residues();
    Traits total = sums;
    for (from = std::max<int64_t>(from, 0); from < std::min<int64_t>(to, std::ssize(protein));
         ++from) {
      const Traits& row = table[residue_index(protein[from])];
#pragma GCC unroll 12
      for (size_t trait = 0; trait < trait_count; ++trait) total[trait] += row[trait];
      ++count;
    }
    sums = total;
  }

  void write_means(size_t first_traits, ValueWriter& out) const {
    const float share = 1.0F / static_cast<float>(std::max<size_t>(count, 1));
    for (size_t trait = 0; trait < first_traits; ++trait) out.put(sums[trait] * share);
  }
};

/// Without its stop; empty unless the variant changes it.
std::string_view changed_protein(const Locus& locus) {
  constexpr annotate::Terms silent =
      annotate::term::synonymous | annotate::term::stop_retained | annotate::term::coding_sequence;
  if ((locus.effect.terms & annotate::term::coding & ~silent) == 0) return {};
  const std::string_view protein = locus.annotator->surroundings().spliced->protein();
  return protein.substr(0, locus.effect.protein_length);
}

bool has_whole_protein(const Locus& locus) {
  return changed_protein(locus).empty() ||
         locus.annotator->surroundings().spliced->protein_is_known();
}

constexpr size_t neighbourhood_width = 4 + 9 + trait_count + 6;

void fill_neighbourhood(const Locus& locus, float* values) {
  ValueWriter out(values);
  const std::string_view protein = changed_protein(locus);
  if (protein.empty()) return out.put_missing(neighbourhood_width);
  const int64_t place = std::max(locus.effect.cds_position - 1, 0) / 3;
  Composition around;
  int64_t reached = 0;
  for (const auto& [reach, reported] : windows) {
    around.add(protein, place - reach, place - reached);
    around.add(protein, place + reached + 1, place + reach + 1);
    around.write_means(reported, out);
    reached = reach;
  }

  const auto at = [&](int64_t step) {
    return place + step >= 0 && place + step < std::ssize(protein) ? protein[place + step] : 'X';
  };
  const auto hydropathy = [&, &table = traits_of_residues()](auto... steps) {
    return (table[residue_index(at(steps))][0] + ...);
  };
  int glycines = 0;
  for (int step = 3; step <= 15; step += 3) glycines += (at(-step) == 'G') + (at(step) == 'G');
  int alike = 0;
  for (int step = 1; step <= 10; ++step) alike += (at(-step) == at(0)) + (at(step) == at(0));
  out.put(hydropathy(-1), hydropathy(1), hydropathy(-2, 2), hydropathy(-7, -4, -3, 3, 4, 7),
          glycines, alike);
}

constexpr size_t protein_width = trait_count + 2;

void describe_protein(const annotate::Spliced& spliced, std::string_view protein, float* values) {
  ValueWriter out(values);
  Composition whole;
  whole.add(protein, 0, std::ssize(protein));
  whole.write_means(trait_count, out);
  const char* bases = &spliced.mrna()[spliced.cds.start];
  int strong = 0;
  int cpgs = 0;
  for (size_t place = 0; place + 1 < protein.size() * 3; ++place) {
    strong += (bases[place] == 'C') | (bases[place] == 'G');
    cpgs += (bases[place] == 'C') & (bases[place + 1] == 'G');
  }
  const auto length = static_cast<float>(protein.size() * 3);
  out.put(static_cast<float>(strong) / length, static_cast<float>(cpgs) / length);
}

}  // namespace

Group neighbourhood_group() {
  FeatureGroup schema = {.name = "neighbourhood"};
  for (const auto& [reach, reported] : windows) {
    for (const Trait& trait : std::span(traits).first(reported)) {
      schema.columns.push_back({text("{}_within_{}", trait.name, reach), trait.low, trait.high});
    }
  }
  schema.columns.insert(schema.columns.end(), {{"hydropathy_before", -4.5, 4.5},
                                               {"hydropathy_after", -4.5, 4.5},
                                               {"strand_face_hydropathy", -9, 9},
                                               {"helix_face_hydropathy", -20, 20},
                                               {"glycine_repeat", 0, 10},
                                               {"same_residue_nearby", 0, 8}});
  return {schema,
          {VariantClass::coding, VariantClass::indel},
          true,
          fill_neighbourhood,
          has_whole_protein};
}

Group protein_group() {
  FeatureGroup schema = {.name = "protein"};
  for (const Trait& trait : traits) {
    schema.columns.push_back({text("protein_{}", trait.name), trait.low, trait.high});
  }
  schema.columns.insert(schema.columns.end(), {{"cds_gc", 0.35, 0.7}, {"cds_cpg", 0, 0.1}});
  // Variants come gene by gene, so the last answer is usually the next.
  const auto fill = [last = static_cast<const pack::Transcript*>(nullptr),
                     answer = std::array<float, protein_width>()](const Locus& locus,
                                                                  float* values) mutable {
    const std::string_view protein = changed_protein(locus);
    if (protein.empty()) return ValueWriter(values).put_missing(protein_width);
    if (last != locus.effect.model) {
      describe_protein(*locus.annotator->surroundings().spliced, protein, answer.data());
      last = locus.effect.model;
    }
    std::ranges::copy(answer, values);
  };
  return {schema, {VariantClass::coding, VariantClass::indel}, true, fill, has_whole_protein};
}

}  // namespace varfed::features
