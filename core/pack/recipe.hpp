#pragma once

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

  /// The last part of its address.
  std::string file_name() const;
};

/// The JSON of models/packs/ for "GRCh38" or "GRCh37" (or "hg38" or "hg19"); else empty.
std::string_view bundled_recipe(std::string_view build);

/// `name` says what is being read, for messages.
std::vector<RecipeSource> parse_recipe(std::string_view json, const std::string& name);

}  // namespace varfed::pack
