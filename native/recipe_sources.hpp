#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "command.hpp"
#include "pack/recipe.hpp"

namespace varfed::native {

/// Gets the public files that a recipe names, for `pack fetch` and `publish`.
class RecipeSources {
 public:
  std::vector<Option> options();
  /// Finds slips in those options, before any long work starts.
  void check();
  bool keeps_downloads() const { return !kept_folder_.empty(); }

  /// Returns the source's path: in the folder of --downloads, or else in `passing_folder`.
  std::string fetch(const pack::RecipeSource& source, const std::filesystem::path& passing_folder);
  /// Once the packs are built. Those in the folder of --downloads stay.
  void remove_downloads() const;

 private:
  void download_to(const pack::RecipeSource& source, const std::string& path) const;

  std::string kept_folder_;
  std::string mirror_;
  std::set<std::filesystem::path> passing_;
};

}  // namespace varfed::native
