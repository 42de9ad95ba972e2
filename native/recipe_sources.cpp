#include "recipe_sources.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "download.hpp"
#include "io/file.hpp"
#include "io/hashed_source.hpp"
#include "pack/source_check.hpp"

namespace varfed::native {
namespace {

namespace fs = std::filesystem;

Bytes start_of(const std::string& path) {
  Bytes start(pack::checked_start);
  start.resize(io::FileSource(path).read(start));
  return start;
}

}  // namespace

std::vector<Option> RecipeSources::options() {
  return {
      {"--downloads", &kept_folder_, "Keep the sources here, and use those already here", "FOLDER"},
      {"--mirror", &mirror_, "Take every file by its name from this address", "URL"}};
}

void RecipeSources::check() {
  if (!mirror_.empty() && !mirror_.starts_with("http://") && !mirror_.starts_with("https://")) {
    throw UsageError("--mirror takes an http or https address, not {}", quote(mirror_));
  }
  if (mirror_.ends_with('/')) mirror_.pop_back();
}

std::string RecipeSources::fetch(const pack::RecipeSource& source, const fs::path& passing_folder) {
  const fs::path folder = keeps_downloads() ? fs::path(kept_folder_) : passing_folder;
  fs::create_directories(folder);
  std::string path = folder / source.file_name();
  if (!keeps_downloads()) passing_.insert(path);
  if (fs::exists(path) && pack::is_web_page(start_of(path))) fs::remove(path);
  if (!fs::exists(path)) download_to(source, path);
  if (source.sha256.empty()) return path;
  io::FileSource file(path);
  const std::string found = io::HashedSource(file).finish();
  if (found == source.sha256) return path;
  throw Error("{} has SHA-256 {}, and the recipe says {}. Delete it to download it again", path,
              found, source.sha256);
}

void RecipeSources::download_to(const pack::RecipeSource& source, const std::string& path) const {
  const std::string url = mirror_.empty() ? source.url : mirror_ + "/" + source.file_name();
  say(text("Downloading {}", url));
  try {
    download(url, path);
  } catch (const NotFound&) {
    // A mirror of one build may have left a file with its publisher's name.
    if (mirror_.empty() || source.file.empty()) throw;
    download(mirror_ + source.url.substr(source.url.rfind('/')), path);
  }
  try {
    pack::check_download(source.file_name(), start_of(path));
  } catch (const Error&) {
    fs::remove(path);
    throw;
  }
}

void RecipeSources::remove_downloads() const {
  for (const fs::path& path : passing_) {
    fs::remove(path);
    if (fs::is_empty(path.parent_path())) fs::remove(path.parent_path());
  }
}

}  // namespace varfed::native
