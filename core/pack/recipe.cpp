#include "pack/recipe.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"

#pragma clang diagnostic ignored "-Wc23-extensions"

namespace varfed::pack {
namespace {

constexpr uint8_t grch38[] = {
#embed "../../models/packs/GRCh38.json"
};
constexpr uint8_t grch37[] = {
#embed "../../models/packs/GRCh37.json"
};

RecipeSource parse_source(const nlohmann::json& entry, const std::string& name) {
  for (const auto& [key, value] : entry.items()) {
    if (key == "role" || key == "name" || key == "url" || key == "sha256") continue;
    throw Error("{}: a source has role, name, url and sha256, not {}", name, quote(key));
  }
  RecipeSource source{entry.at("role"), entry.value("name", ""), entry.at("url"),
                      to_lower(entry.value("sha256", ""))};
  const std::vector<std::string> roles = {"genome",       "genes", "track",      "gene-table",
                                          "gene-network", "mane",  "frequencies"};
  if (std::ranges::count(roles, source.role) == 0) {
    throw Error("{}: the role {} is none of {}", name, quote(source.role), join(roles, ", "));
  }
  if (source.role == "track" && source.name.empty()) throw Error("{}: a track has no name", name);
  const std::string file = source.file_name();
  if (!(source.url.starts_with("https://") || source.url.starts_with("http://")) || file.empty() ||
      file.starts_with('.')) {
    throw Error("{}: {} is not the http or https address of a file", name, quote(source.url));
  }
  return source;
}

}  // namespace

std::string RecipeSource::file_name() const {
  const std::string path = url.substr(0, url.find_first_of("?#"));
  return path.substr(path.rfind('/') + 1);
}

std::string_view bundled_recipe(std::string_view build) {
  const std::string name = to_lower(build);
  if (name == "grch38" || name == "hg38") return as_text(grch38);
  if (name == "grch37" || name == "hg19") return as_text(grch37);
  return {};
}

std::vector<RecipeSource> parse_recipe(std::string_view json, const std::string& name) {
  std::vector<RecipeSource> sources;
  try {
    const auto recipe = nlohmann::json::parse(json);
    if (recipe.at("version") != 1) throw Error("{} is not a recipe of version 1", name);
    for (const auto& entry : recipe.at("sources")) sources.push_back(parse_source(entry, name));
  } catch (const nlohmann::json::exception& error) {
    std::string_view cause = error.what();
    take_until(cause, ' ');
    throw Error("{} is not a recipe: {}", name, cause);
  }
  std::set<std::string> files;
  std::set<std::string> roles;
  for (const RecipeSource& source : sources) {
    if (!files.insert(source.file_name()).second) {
      throw Error("{} has two files called {}", name, quote(source.file_name()));
    }
    if (!roles.insert(source.role).second && source.role != "track" &&
        source.role != "gene-table") {
      throw Error("{} has two sources of {}", name, source.role);
    }
  }
  if (!roles.contains("genome") || !roles.contains("genes")) {
    throw Error("{} needs a source of the genome and one of genes", name);
  }
  return sources;
}

}  // namespace varfed::pack
