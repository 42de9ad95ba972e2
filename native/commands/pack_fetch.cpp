#include <filesystem>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "io/file.hpp"
#include "pack/recipe.hpp"
#include "pack_files.hpp"
#include "recipe_sources.hpp"

namespace varfed::native {
namespace {

namespace fs = std::filesystem;

class PackFetch : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> list = files_.options();
    std::vector<Option> first = sources_.options();
    first.insert(first.begin(),
                 {"BUILD", &recipe_, "GRCh38-exome, GRCh37-exome, GRCh38, GRCh37, or a recipe file",
                  "", true});
    list.insert(list.begin(), first.begin(), first.end());
    return list;
  }

  void run() override {
    const auto [exome, sources] = read_recipe();
    files_.exome |= exome;
    sources_.check();
    if (files_.output == "-" && !sources_.keeps_downloads())
      throw UsageError("-o - needs --downloads");
    files_.check_own();
    for (const pack::RecipeSource& source : sources) {
      assign(source, sources_.fetch(source, files_.output + ".sources"));
    }
    files_.build();
    sources_.remove_downloads();
  }

 private:
  pack::Recipe read_recipe() const {
    const std::string_view bundled = pack::bundled_recipe(recipe_);
    if (!bundled.empty()) return pack::parse_recipe(bundled, recipe_);
    if (!fs::exists(recipe_)) {
      throw UsageError("{} is not GRCh38-exome, GRCh37-exome, GRCh38, GRCh37 or a recipe file",
                       quote(recipe_));
    }
    return pack::parse_recipe(as_text(io::read_file(recipe_, size_t{1} << 20)), recipe_);
  }

  /// The user's own tables come first, and their own other files replace the recipe's.
  void assign(const pack::RecipeSource& source, const std::string& path) {
    if (source.role == "genome") files_.genome = path;
    if (source.role == "genes") files_.genes = path;
    if (source.role == "mane") files_.mane = path;
    if (source.role == "track") files_.tracks.push_back(source.name + "=" + path);
    if (source.role == "gene-table") files_.gene_tables.push_back(path);
    if (source.role == "gene-network" && files_.gene_network.empty()) files_.gene_network = path;
    if (source.role == "frequencies" && files_.frequencies.empty()) files_.frequencies = path;
    if (source.role == "clinvar" && files_.clinvar.empty()) files_.clinvar = path;
  }

  std::string recipe_;
  RecipeSources sources_;
  PackFiles files_;
};

const Listed<PackFetch> fetch(21, "pack fetch", "Download public sources, and build a pack");

}  // namespace
}  // namespace varfed::native
