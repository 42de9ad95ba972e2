#include "protein/fit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <type_traits>

#include "base/exact_math.hpp"
#include "protein/codebook.hpp"

namespace varfed::protein {
namespace {

uint8_t to_byte(double value) {
  return static_cast<uint8_t>(std::lround(std::clamp(value, 0.0, 1.0) * 255));
}

Column column_of(const Evidence& evidence, char human) {
  Column column = {.residue = human, .mammal_depth = to_byte(evidence.mammal_depth)};
  Shares masses{};
  std::ranges::transform(evidence.masses[0], evidence.masses[1], masses.begin(), std::plus());
  const Shares changes = changes_in(masses, human);
  for (size_t index = 0; index < residue_count; ++index) {
    const float borrowed =
        evidence.paralogue_shares[index] / (evidence.alike_paralogue_weight + 0.3F) / 8;
    column.seen[index] = to_byte(cube_root(std::max(changes[index], borrowed)));
  }
  std::ranges::transform(evidence.variation, column.variation.begin(), to_byte);
  column.variation[paralogues] =
      to_byte(evidence.variation[paralogues] / std::max(evidence.paralogue_weight, 1e-6F));
  return column;
}

using RegionValues = std::array<double, sizeof(Region)>;

RegionValues region_values(const Evidence& evidence) {
  return {exact::log(1 + evidence.homologue_depths[0]) / 7,
          exact::log(1 + evidence.homologue_depths[1]) / 7,
          exact::log(1 + 4 * evidence.paralogue_weight) / 4.5,
          evidence.alike_paralogue_weight / (evidence.paralogue_weight + 0.1)};
}

Region region_of(std::span<const Evidence> residues) {
  RegionValues sums{};
  for (const Evidence& residue : residues) {
    std::ranges::transform(sums, region_values(residue), sums.begin(), std::plus());
  }
  const auto count = static_cast<double>(std::max<size_t>(residues.size(), 1));
  return {to_byte(sums[0] / count), to_byte(sums[1] / count), to_byte(sums[2] / count),
          to_byte(sums[3] / count)};
}

/// Each set's variation is weighted by its depth.
Summary summary_of(std::span<const Evidence> residues, std::span<const Column> columns) {
  std::array<double, relatives_count> sums{};
  std::array<double, relatives_count> weights{};
  for (size_t place = 0; place < residues.size(); ++place) {
    const RegionValues region = region_values(residues[place]);
    const double mammal_depth = residues[place].mammal_depth;
    const std::array depths = {mammal_depth, mammal_depth, region[0], region[1], region[2]};
    for (size_t set = 0; set < relatives_count; ++set) {
      sums[set] += depths[set] * fraction(columns[place].variation[set]);
      weights[set] += depths[set];
    }
  }
  Summary summary = {
      .mammal_depth = to_byte(weights[mammals] / static_cast<double>(residues.size() + 1)),
      .region = region_of(residues)};
  for (size_t set = 0; set < relatives_count; ++set) {
    summary.variation[set] = to_byte(sums[set] / std::max(weights[set], 1e-9));
  }
  return summary;
}

/// The bytes of a column or a region as coordinates, each scaled by how much it matters.
template <class Record>
struct Scaling {
  std::array<uint8_t, sizeof(Record)> tenths;

  Point::Coordinates apply(const Record& record) const {
    Point::Coordinates coordinates{};
    std::ranges::transform(std::bit_cast<decltype(tenths)>(record), tenths, coordinates.begin(),
                           [](int byte, int scale) { return (byte * scale + 5) / 10; });
    return coordinates;
  }
  Record undo(const Point::Coordinates& coordinates) const {
    decltype(tenths) bytes{};
    std::ranges::transform(tenths, coordinates, bytes.begin(), [](int scale, int coordinate) {
      return scale == 0 ? 0 : std::min(coordinate * 10 / scale, 255);
    });
    return std::bit_cast<Record>(bytes);
  }
};

constexpr Scaling<Column> column_scaling = [] {
  Column tenths = {.variation = {10, 5, 8, 6, 7}, .mammal_depth = 3};
  tenths.seen.fill(7);
  return Scaling<Column>{std::bit_cast<std::array<uint8_t, sizeof(Column)>>(tenths)};
}();
constexpr Scaling<Region> region_scaling = {{10, 10, 10, 4}};

/// Columns of different human residues never share a code, nor do those with and without mammals.
constexpr uint8_t without_mammals = 0x80;

Point point_of(const Column& column, size_t number) {
  const bool has_mammals = column.mammal_depth > 0;
  // A change to a variable residue is rarely harmful, so the conserved ones get the detail.
  const int variation =
      has_mammals ? column.variation[mammals] : column.variation[close_homologues];
  return {.coordinates = column_scaling.apply(column),
          .kind = static_cast<uint8_t>(column.residue | (has_mammals ? 0 : without_mammals)),
          .weight = static_cast<uint8_t>(255 * 60 / (60 + variation)),
          .number = static_cast<uint32_t>(number)};
}

/// From the residues that most mammals have data for.
std::vector<Exchange> exchanges_in(const ProteomeEvidence& gathered) {
  std::vector<std::array<double, 2>> sums(residue_count * residue_count);
  std::array<double, residue_count> counts{};
  for (const FittedProfiles::Isoform& protein : gathered.proteins) {
    for (size_t place = 0; place < protein.sequence.size(); ++place) {
      const Evidence& evidence = gathered.evidence[protein.protein][place];
      const size_t human = residue_index(protein.sequence[place]);
      if (human == residue_count || evidence.mammal_depth < 0.6) continue;
      ++counts[human];
      for (const size_t source : {0, 1}) {
        const Shares changes = changes_in(evidence.masses[source], protein.sequence[place]);
        for (size_t other = 0; other < residue_count; ++other) {
          sums[human * residue_count + other][source] += cube_root(changes[other]);
        }
      }
    }
  }
  std::vector<Exchange> exchanges;
  for (const auto& [in_mammals, in_homologues] : sums) {
    const double scale = UINT16_MAX / std::max(counts[exchanges.size() / residue_count], 1.0);
    exchanges.push_back(
        {static_cast<uint16_t>(in_mammals * scale), static_cast<uint16_t>(in_homologues * scale)});
  }
  return exchanges;
}

/// Returns each point's code, by its number.
template <class Record>
std::vector<uint16_t> quantise(std::vector<Point> points, const Scaling<Record>& scaling,
                               size_t count, std::vector<Record>& records) {
  for (const Centre& centre : fit_codebook(points, count)) {
    records.push_back(scaling.undo(centre.coordinates));
    if constexpr (std::is_same_v<Record, Column>) {
      Column& column = records.back();
      column.residue = static_cast<char>(centre.kind & ~without_mammals);
      if (centre.kind < without_mammals)
        column.mammal_depth = std::max<uint8_t>(column.mammal_depth, 1);
    }
  }
  std::vector<uint16_t> codes(points.size());
  for (const Point& point : points) codes[point.number] = point.code;
  return codes;
}

}  // namespace

FittedProfiles fit_profiles(const FitSources& sources) {
  ProteomeEvidence gathered = gather_evidence(sources);
  FittedProfiles fitted = {.exchanges = exchanges_in(gathered), .isoforms = gathered.proteins};
  std::vector<Point> residues;
  std::vector<Point> regions;
  for (const FittedProfiles::Isoform& protein : fitted.isoforms) {
    const std::vector<Evidence> evidence = std::move(gathered.evidence[protein.protein]);
    std::vector<Column> columns;
    for (size_t place = 0; place < evidence.size(); ++place) {
      columns.push_back(column_of(evidence[place], protein.sequence[place]));
      residues.push_back(point_of(columns.back(), residues.size()));
      if (place % region_length != 0) continue;
      const size_t length = std::min(region_length, evidence.size() - place);
      regions.push_back({.coordinates = region_scaling.apply(region_of({&evidence[place], length})),
                         .number = static_cast<uint32_t>(regions.size())});
    }
    fitted.proteins.push_back({protein.sequence, summary_of(evidence, columns)});
  }

  const auto codes = quantise(std::move(residues), column_scaling, most_columns, fitted.columns);
  const auto region_codes =
      quantise(std::move(regions), region_scaling, most_regions, fitted.regions);
  auto code = codes.begin();
  auto region_code = region_codes.begin();
  for (Profile& profile : fitted.proteins) {
    for (size_t place = 0; place < profile.size(); ++place) {
      profile.codes.push_back(*code++);
      if (place % region_length == 0) profile.region_codes.push_back(*region_code++);
    }
  }
  return fitted;
}

}  // namespace varfed::protein
