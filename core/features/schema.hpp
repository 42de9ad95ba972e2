#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace varfed::features {

/// The kinds of variant that have a classifier each. The numbers are stored in model files.
enum class VariantClass : uint8_t {
  coding = 0,     ///< an SNV in a coding sequence
  noncoding = 1,  ///< any other SNV
  indel = 2,      ///< an insertion, deletion or substitution of a few bases
  deletion = 3,   ///< a deletion of 50 bases or more
  any = 4,        ///< a row of a feature table that does not say
};

constexpr std::string_view name_of(VariantClass variant_class) {
  constexpr std::string_view names[] = {"coding", "non-coding", "indel", "deletion", "any"};
  return names[static_cast<size_t>(variant_class)];
}

struct Column {
  std::string name;
  /// Where values usually lie. Public knowledge, never taken from the rows, so learners may scale
  /// and split by it under noise. Equal ends mean unknown.
  float low = 0;
  float high = 0;
  bool operator==(const Column&) const = default;
};

struct FeatureGroup {
  std::string name;
  std::string source;  ///< the track or gene table that it reads; empty if it needs none
  uint32_t version = 1;
  std::vector<Column> columns;
  bool operator==(const FeatureGroup&) const = default;
};

/// Names the columns of a feature matrix: each group's, one group after another.
struct Schema {
  std::vector<FeatureGroup> groups;

  size_t width() const {
    size_t total = 0;
    for (const FeatureGroup& group : groups) total += group.columns.size();
    return total;
  }
  bool operator==(const Schema&) const = default;
};

}  // namespace varfed::features
