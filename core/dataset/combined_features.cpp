#include "dataset/combined_features.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/strings.hpp"
#include "features/group.hpp"
#include "features/residues.hpp"

namespace varfed::dataset {
namespace {

std::vector<std::string_view> parts_of(std::string_view feature) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos;) {
    end = feature.find("::");
    parts.push_back(feature.substr(0, end));
    if (end != std::string_view::npos) feature.remove_prefix(end + 2);
  }
  return parts;
}

Combination residue_change(const std::string& ref, const std::string& alt) {
  Combination change{"residue change", {{text("{}::blosum62::{}", alt, ref)}}};
  for (const std::string_view property : {"hydropathy", "volume", "charge"}) {
    for (const std::string_view how : {"change", "distance"}) {
      change.features.push_back({text("{}::{} {}::{}", alt, property, how, ref)});
    }
  }
  return change;
}

/// How much phyloP changes from each alignment to the next.
Combination between_clades(const std::vector<std::string>& columns) {
  Combination changes{"phyloP differences", {}};
  const std::string* previous = nullptr;
  for (const std::string& column : columns) {
    if (!fits(column, "*phylop*")) continue;
    if (previous != nullptr)
      changes.features.push_back({text("{}::change::{}", column, *previous)});
    previous = &column;
  }
  return changes;
}

float combine(std::string_view how, float first, float second) {
  if (how == "plus") return first + second;
  if (how == "over") return std::isfinite(first / second) ? first / second : features::missing;
  if (how == "change") return first - second;
  if (how == "distance") return std::abs(first - second);
  if (how != "blosum62")
    throw Error("a model's feature is made by {}, which this release does not know", quote(how));
  if (std::isnan(first + second)) return features::missing;
  return static_cast<float>(
      features::blosum62(static_cast<size_t>(first), static_cast<size_t>(second)));
}

}  // namespace

std::vector<Combination> combinations_among(const std::vector<std::string>& columns) {
  std::unordered_map<std::string, size_t> places;
  for (const std::string& column : columns)
    places.try_emplace(to_lower(column), &column - columns.data());
  const auto find = [&](std::string_view name) {
    const auto place = places.find(to_lower(name));
    return place == places.end() ? columns.end() : columns.begin() + std::ptrdiff_t(place->second);
  };
  std::vector<Combination> found;
  for (const auto& [ref, alt] :
       {std::pair{"aa_ref", "aa_alt"}, {"ref_aa", "alt_aa"}, {"oAA", "nAA"}}) {
    if (find(ref) == columns.end() || find(alt) == columns.end()) continue;
    found.push_back(residue_change(*find(ref), *find(alt)));
  }
  const std::vector<std::string> scores = {"*phylop*", "*phastcons*", "*phcons", "gerps", "gerp"};
  std::vector<std::string> conservation;
  for (const std::string& column : columns) {
    if (fits_any(column, scores)) conservation.push_back(column);
    if (const auto share = find("rel" + column); share != columns.end()) {
      found.push_back({"length from " + column, {{text("{}::over::{}", column, *share)}}});
    }
  }
  if (find("GerpS") != columns.end() && find("GerpN") != columns.end()) {
    found.push_back({"GERP against neutral",
                     {{text("{}::change::{}", *find("GerpS"), *find("GerpN"))},
                      {text("{}::over::{}", *find("GerpS"), *find("GerpN"))}}});
  }
  if (const Combination clades = between_clades(columns); !clades.features.empty()) {
    found.push_back(clades);
  }
  if (conservation.size() > 1) {
    conservation.insert(conservation.begin() + 1, "plus");
    found.push_back({"summed conservation", {{join(conservation, "::")}}});
  }
  return found;
}

std::vector<std::string_view> columns_behind(std::string_view feature) {
  std::vector<std::string_view> parts = parts_of(feature);
  if (parts.size() > 1) parts.erase(parts.begin() + 1);
  return parts;
}

std::vector<float> combined_values(std::string_view feature,
                                   std::span<const TableColumn* const> columns,
                                   std::span<const uint32_t> rows) {
  std::string_view how = parts_of(feature)[1];
  std::string operand;
  if (how == "blosum62") operand = "::residue";
  if (how.find(' ') != std::string_view::npos) operand = text("::{}", take_until(how, ' '));
  std::vector<float> result = columns[0]->values(operand, rows);
  for (const TableColumn* column : columns.subspan(1)) {
    const std::vector<float> next = column->values(operand, rows);
    for (size_t row = 0; row < rows.size(); ++row)
      result[row] = combine(how, result[row], next[row]);
  }
  return result;
}

}  // namespace varfed::dataset
