#include "pack/recipe.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"
#include "io/json.hpp"

#pragma clang diagnostic ignored "-Wc23-extensions"

namespace varfed::pack {
namespace {

constexpr uint8_t grch38[] = {
#embed "../../models/packs/GRCh38.json"
};
constexpr uint8_t grch37[] = {
#embed "../../models/packs/GRCh37.json"
};
constexpr uint8_t grch38_exome[] = {
#embed "../../models/packs/GRCh38-exome.json"
};
constexpr uint8_t grch37_exome[] = {
#embed "../../models/packs/GRCh37-exome.json"
};

RecipeSource parse_source(const nlohmann::json& entry, const std::string& name) {
  const std::vector<std::string> keys = {"role", "name", "url", "sha256", "file", "size"};
  for (const auto& [key, value] : entry.items()) {
    if (std::ranges::count(keys, key) > 0) continue;
    throw Error("{}: a source has {}, not {}", name, join(keys, ", "), quote(key));
  }
  RecipeSource source{entry.at("role"),        entry.value("name", ""),
                      entry.at("url"),         to_lower(entry.value("sha256", "")),
                      entry.value("file", ""), entry.value("size", uint64_t{0})};
  const std::vector<std::string> roles = {"genome",       "genes", "track",       "gene-table",
                                          "gene-network", "mane",  "frequencies", "clinvar"};
  if (std::ranges::count(roles, source.role) == 0) {
    throw Error("{}: the role {} is none of {}", name, quote(source.role), join(roles, ", "));
  }
  if (source.role == "track" && source.name.empty()) throw Error("{}: a track has no name", name);
  const std::string file = source.file_name();
  if (!(source.url.starts_with("https://") || source.url.starts_with("http://")) || file.empty() ||
      file.starts_with('.') || file.find_first_of("/\\") != std::string::npos) {
    throw Error("{}: {} is not the http or https address of a file", name, quote(source.url));
  }
  return source;
}

}  // namespace

std::string RecipeSource::file_name() const {
  if (!file.empty()) return file;
  const std::string path = url.substr(0, url.find_first_of("?#"));
  return path.substr(path.rfind('/') + 1);
}

std::string_view bundled_recipe(std::string_view build) {
  const std::string name = to_lower(build);
  if (name == "grch38" || name == "hg38") return as_text(grch38);
  if (name == "grch37" || name == "hg19") return as_text(grch37);
  if (name == "grch38-exome" || name == "hg38-exome") return as_text(grch38_exome);
  if (name == "grch37-exome" || name == "hg19-exome") return as_text(grch37_exome);
  return {};
}

Recipe parse_recipe(std::string_view json, const std::string& name) {
  Recipe result;
  std::vector<RecipeSource>& sources = result.sources;
  try {
    const auto recipe = io::parse_json(json, name);
    if (recipe.at("version") != 1) throw Error("{} is not a recipe of version 1", name);
    result.exome = recipe.value("exome", false);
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
  return result;
}

}  // namespace varfed::pack
