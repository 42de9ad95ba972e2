#include "evaluate/folds.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"

namespace varfed::evaluate {
namespace {

constexpr size_t most_folds = 100;

Folds deal_chromosomes(const dataset::Dataset& data, size_t count) {
  std::map<std::string_view, size_t> rows_of;
  for (const dataset::RowInfo& info : data.info) ++rows_of[info.contig];
  std::vector<std::pair<std::string_view, size_t>> largest_first(rows_of.begin(), rows_of.end());
  std::ranges::stable_sort(largest_first, std::greater{}, [](const auto& c) { return c.second; });

  std::vector<size_t> sizes(
      std::min(count == each_chromosome ? most_folds : count, rows_of.size()));
  Folds folds{.names = std::vector<std::string>(sizes.size())};
  std::map<std::string_view, uint32_t> fold_of;
  for (const auto& [contig, rows] : largest_first) {
    const auto fold = static_cast<uint32_t>(std::ranges::min_element(sizes) - sizes.begin());
    folds.names[fold] += text("{}{}", sizes[fold] == 0 ? "" : "+", contig);
    sizes[fold] += rows;
    fold_of[contig] = fold;
  }
  for (const dataset::RowInfo& info : data.info) folds.of_row.push_back(fold_of[info.contig]);
  return folds;
}

/// Why these folds cannot be held out, if they cannot.
std::optional<std::string> fault_of(const Folds& folds, const dataset::Dataset& data) {
  if (std::ranges::any_of(data.info,
                          [](const dataset::RowInfo& info) { return info.contig.empty(); })) {
    return "the data does not name each row's chromosome";
  }
  std::vector<std::array<size_t, 2>> inside(folds.size());
  std::array<size_t, 2> total{};
  for (size_t row = 0; row < data.size(); ++row) {
    ++inside[folds.of_row[row]][data.labels[row]];
    ++total[data.labels[row]];
  }
  for (size_t fold = 0; fold < folds.size(); ++fold) {
    for (const size_t label : {0, 1}) {
      if (inside[fold][label] < total[label]) continue;
      return text("every {} row is on chromosome {}", label == 1 ? "pathogenic" : "benign",
                  quote(folds.names[fold]));
    }
  }
  return std::nullopt;
}

std::vector<uint32_t> rows_by_fold(const Folds& folds, size_t fold, bool inside) {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < folds.of_row.size(); ++row) {
    if ((folds.of_row[row] == fold) == inside) rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::vector<uint32_t> Folds::rows_in(size_t fold) const { return rows_by_fold(*this, fold, true); }

std::vector<uint32_t> Folds::rows_outside(size_t fold) const {
  return rows_by_fold(*this, fold, false);
}

Folds chromosome_folds(const dataset::Dataset& data, size_t count) {
  Folds folds = deal_chromosomes(data, count);
  if (const auto fault = fault_of(folds, data)) {
    throw Error("whole chromosomes cannot be held out: {}", *fault);
  }
  return folds;
}

Folds best_folds(const dataset::Dataset& data, size_t count) {
  Folds folds = deal_chromosomes(data, count);
  if (!fault_of(folds, data)) return folds;
  folds = {.by_chromosome = false};
  for (size_t fold = 1; fold <= count; ++fold) folds.names.push_back(std::to_string(fold));
  for (const dataset::RowInfo& info : data.info) {
    folds.of_row.push_back(static_cast<uint32_t>(mix(info.identity) % count));
  }
  return folds;
}

}  // namespace varfed::evaluate
