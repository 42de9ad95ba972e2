#include <filesystem>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "download.hpp"
#include "io/file.hpp"
#include "io/hashed_source.hpp"
#include "pack/recipe.hpp"
#include "pack/source_check.hpp"
#include "pack_files.hpp"

namespace varfed::native {
namespace {

namespace fs = std::filesystem;

Bytes start_of(const std::string& path) {
  Bytes start(pack::checked_start);
  start.resize(io::FileSource(path).read(start));
  return start;
}

class PackFetch : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> list = files_.options();
    list.insert(
        list.begin(),
        {{"BUILD", &recipe_, "GRCh38-exome, GRCh37-exome, GRCh38, GRCh37, or a recipe file", "",
          true},
         {"--downloads", &folder_, "Keep the sources here, and use those already here", "FOLDER"},
         {"--mirror", &mirror_, "Take every file by its name from this address", "URL"}});
    return list;
  }

  void run() override {
    const auto [exome, sources] = read_recipe();
    files_.exome |= exome;
    if (!mirror_.empty() && !mirror_.starts_with("http://") && !mirror_.starts_with("https://")) {
      throw UsageError("--mirror takes an http or https address, not {}", quote(mirror_));
    }
    if (files_.output == "-" && folder_.empty()) throw UsageError("-o - needs --downloads");
    if (mirror_.ends_with('/')) mirror_.pop_back();
    files_.check_own();
    const fs::path folder = folder_.empty() ? files_.output + ".sources" : folder_;
    fs::create_directories(folder);
    for (const pack::RecipeSource& source : sources) {
      const std::string path = folder / source.file_name();
      fetch(source, path);
      assign(source, path);
    }
    files_.build();
    if (!folder_.empty()) return;
    for (const pack::RecipeSource& source : sources) fs::remove(folder / source.file_name());
    if (fs::is_empty(folder)) fs::remove(folder);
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

  void fetch(const pack::RecipeSource& source, const std::string& path) const {
    if (fs::exists(path) && pack::is_web_page(start_of(path))) fs::remove(path);
    if (!fs::exists(path)) {
      const std::string url = mirror_.empty() ? source.url : mirror_ + "/" + source.file_name();
      say(text("Downloading {}", url));
      download(url, path);
      try {
        pack::check_download(source.file_name(), start_of(path));
      } catch (const Error&) {
        fs::remove(path);
        throw;
      }
    }
    if (source.sha256.empty()) return;
    io::FileSource file(path);
    const std::string found = io::HashedSource(file).finish();
    if (found == source.sha256) return;
    throw Error("{} has SHA-256 {}, and the recipe says {}. Delete it to download it again", path,
                found, source.sha256);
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
  std::string folder_;
  std::string mirror_;
  PackFiles files_;
};

const Listed<PackFetch> fetch(21, "pack fetch", "Download public sources, and build a pack");

}  // namespace
}  // namespace varfed::native
