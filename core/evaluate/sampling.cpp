#include "evaluate/sampling.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "base/random.hpp"

namespace varfed::evaluate {
namespace {

using ByLabel = std::array<std::vector<uint32_t>, 2>;

/// Shuffles both, and cuts them to one size.
void draw_equally(ByLabel& rows, size_t most, Random& random) {
  const size_t count = std::min({rows[0].size(), rows[1].size(), most});
  for (std::vector<uint32_t>& of_label : rows) {
    random.shuffle(of_label);
    of_label.resize(count);
  }
}

}  // namespace

std::vector<uint32_t> balanced_rows(const dataset::Dataset& data, std::span<const uint32_t> rows,
                                    size_t most_of_each, uint64_t seed) {
  ByLabel by_label;
  for (const uint32_t row : rows) by_label[data.labels[row]].push_back(row);
  Random random(seed);
  draw_equally(by_label, most_of_each, random);
  std::vector<uint32_t> chosen = by_label[0];
  chosen.insert(chosen.end(), by_label[1].begin(), by_label[1].end());
  std::ranges::sort(chosen);
  return chosen;
}

std::vector<uint32_t> rows_near_pathogenic(const dataset::Dataset& data, int64_t distance) {
  using Place = std::pair<std::string_view, int64_t>;
  std::vector<Place> pathogenic;
  for (size_t row = 0; row < data.size(); ++row) {
    const dataset::RowInfo& info = data.info[row];
    if (info.end == 0) throw Error("the proximity filter needs each row's chromosome and position");
    if (data.labels[row] == 1) pathogenic.emplace_back(info.contig, info.start);
  }
  std::ranges::sort(pathogenic);
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < data.size(); ++row) {
    const dataset::RowInfo& info = data.info[row];
    const auto next =
        std::ranges::lower_bound(pathogenic, Place{info.contig, info.start - distance});
    if (next != pathogenic.end() && *next <= Place{info.contig, info.start + distance}) {
      rows.push_back(row);
    }
  }
  return rows;
}

// Pairs are drawn inside narrow bands. Taking each row's nearest free partner instead would leave
// the commoner label systematically longer or shorter.
std::vector<MatchedPair> match_lengths(const dataset::Dataset& data, uint64_t seed) {
  const double band_width = exact::log(1.1);
  std::map<int, ByLabel> bands;
  for (uint32_t row = 0; row < data.size(); ++row) {
    const int64_t length = data.info[row].end - data.info[row].start;
    if (length <= 0) throw Error("length matching needs each row's start and end");
    const auto band = static_cast<int>(exact::log(static_cast<double>(length)) / band_width);
    bands[band][data.labels[row]].push_back(row);
  }
  Random random(seed);
  std::vector<MatchedPair> pairs;
  for (auto& [band, rows] : bands) {
    draw_equally(rows, data.size(), random);
    for (size_t index = 0; index < rows[0].size(); ++index) {
      pairs.push_back({.pathogenic = rows[1][index], .benign = rows[0][index]});
    }
  }
  return pairs;
}

std::vector<uint32_t> length_matched_rows(const dataset::Dataset& data, uint64_t seed) {
  std::vector<uint32_t> rows;
  for (const MatchedPair& pair : match_lengths(data, seed)) {
    rows.insert(rows.end(), {pair.pathogenic, pair.benign});
  }
  std::ranges::sort(rows);
  return rows;
}

void apply_filters(dataset::Labelled& labelled, const RowFilters& filters) {
  for (dataset::Dataset& data : labelled.datasets) {
    const bool deletions = data.variant_class == features::VariantClass::deletion;
    if (deletions ? !filters.match_lengths : filters.benign_within == 0) continue;
    for (const dataset::RowInfo& info : data.info)
      labelled.rows[info.input_row].status = dataset::RowStatus::not_chosen;
    data = dataset::take_rows(data, deletions ? length_matched_rows(data, filters.seed)
                                              : rows_near_pathogenic(data, filters.benign_within));
    for (const dataset::RowInfo& info : data.info)
      labelled.rows[info.input_row].status = dataset::RowStatus::used;
  }
}

}  // namespace varfed::evaluate
