#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace varfed::pack {

/// A public file that a pack is built from.
struct RecipeSource {
  std::string role;  ///< the option of `pack build` that takes it, such as "gene-table"
  std::string name;  ///< for a track
  std::string url;
  std::string sha256;  ///< empty where the recipe does not pin it
  std::string file;    ///< a name to keep it by, where its address's is not unique
  uint64_t size = 0;   ///< in bytes, roughly; 0 where the recipe does not say

  /// `file`, or else the last part of its address.
  std::string file_name() const;
};

struct Recipe {
  bool exome = false;
  std::vector<RecipeSource> sources;
};

/// The JSON of models/packs/ for "GRCh38" or "GRCh37" (or "hg38" or "hg19"), with or without
/// "-exome"; else empty.
std::string_view bundled_recipe(std::string_view build);

/// `name` says what is being read, for messages.
Recipe parse_recipe(std::string_view json, const std::string& name);

}  // namespace varfed::pack
