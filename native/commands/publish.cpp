// `varfed publish`.
#include <algorithm>
#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "console.hpp"
#include "io/file.hpp"
#include "output_file.hpp"
#include "pack/pack.hpp"
#include "pack_files.hpp"
#include "recipe_sources.hpp"

namespace varfed::native {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view list_name = "packs.json";
constexpr std::string_view service_worker_name = "offline.js";

void copy_whole(const fs::path& from, const fs::path& to) {
  if (std::error_code absent; fs::equivalent(from, to, absent)) return;
  io::FileSource source(from);
  OutputFile copy(to);
  Bytes block(size_t{1} << 20);
  while (const size_t count = source.read(block)) copy.write(ByteView(block).first(count));
  copy.commit();
}

class Publish : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> list = {
        {"FOLDER", &folder_, "The folder for a web server to serve", "", true},
        {.names = "--build",
         .target = &builds_,
         .help = "Make the exome pack of this build (default: both, unless --pack is given)",
         .value_name = "BUILD",
         .choices = {"GRCh38", "GRCh37"}},
        {"--pack", &own_packs_, "Offer this pack of your own; may be repeated", "PACK"},
        {"--page", &page_, "The page's files (default: those that came with varfed)", "FOLDER"}};
    for (Option& option : sources_.options()) list.push_back(std::move(option));
    return list;
  }

  void run() override {
    if (builds_.empty() && own_packs_.empty()) builds_ = {"GRCh38", "GRCh37"};
    sources_.check();
    for (const std::string& path : own_packs_) pack::open_pack(path).verify();
    copy_page();
    for (const std::string& path : own_packs_) {
      copy_whole(path, packs_folder() / fs::path(path).filename().replace_extension(".vfpack"));
    }
    list_packs();
    for (const std::string& build : builds_) {
      make_exome_pack(build + "-exome");
      list_packs();
    }
    sources_.remove_downloads();
    say(text("{} is ready for a web server.", folder_));
  }

 private:
  fs::path packs_folder() const { return fs::path(folder_) / "packs"; }

  void copy_page() {
    if (page_.empty()) page_ = fs::canonical("/proc/self/exe").parent_path().parent_path() / "web";
    const fs::path page = page_;
    const fs::path folder = folder_;
    if (!fs::exists(page / "index.html") || !fs::exists(page / list_name)) {
      throw UsageError("{} does not hold varfed's page; --page names the folder that does", page_);
    }
    if (fs::exists(folder) && !fs::is_empty(folder) && !fs::exists(folder / list_name)) {
      throw UsageError("{} holds other files; name a new or an empty folder", folder_);
    }
    fs::create_directories(packs_folder());
    if (!fs::exists(folder / list_name)) copy_whole(page / list_name, folder / list_name);
    // The scripts go first, so that a visitor never gets an index that names files yet to come.
    // The service worker goes last, since a browser that finds a new one caches all the rest.
    fs::create_directories(folder / "assets");
    for (const fs::path part : {"assets", "."}) {
      for (const fs::directory_entry& file : fs::directory_iterator(page / part)) {
        const fs::path name = file.path().filename();
        if (file.is_regular_file() && name != list_name && name != service_worker_name)
          copy_whole(file.path(), folder / part / name);
      }
    }
    copy_whole(page / service_worker_name, folder / service_worker_name);
  }

  /// A pack that is there already only gets today's ClinVar, and so still serves for its studies.
  void make_exome_pack(const std::string& name) {
    const fs::path path = packs_folder() / (name + ".vfpack");
    const bool exists = fs::exists(path);
    pack::PackInputs inputs;
    inputs.exome = true;
    for (const auto& source : pack::parse_recipe(pack::bundled_recipe(name), name).sources) {
      if (exists && source.role != "clinvar") continue;
      const std::string file = sources_.fetch(source, packs_folder() / "sources");
      inputs.add(source.role, source.name, std::make_unique<io::FileSource>(file));
    }
    OutputFile output(path);
    if (exists) {
      pack::refresh_clinvar(pack::open_pack(path), *inputs.clinvar, output, console_listener());
    } else {
      pack::build_pack(inputs, output, console_listener());
    }
    output.commit();
    say(text("Wrote {}, with ClinVar of {}", path.string(), pack::open_pack(path).clinvar_date()));
  }

  /// A page tries them in this order on a file that does not state its build.
  void list_packs() const {
    std::vector<nlohmann::json> packs;
    for (const fs::directory_entry& file : fs::directory_iterator(packs_folder())) {
      if (file.path().extension() != ".vfpack") continue;
      const pack::Pack pack = pack::open_pack(file.path());
      packs.push_back({{"file", file.path().filename().string()},
                       {"build", pack.build()},
                       {"size", pack.size()},
                       {"fingerprint", pack.fingerprint()},
                       {"referenceFingerprint", pack.reference_fingerprint()},
                       {"clinvarDate", pack.clinvar_date()},
                       {"partial", pack.is_partial()}});
    }
    std::ranges::sort(packs, {}, [](const nlohmann::json& pack) {
      return std::tuple(pack["build"] != "GRCh38", pack["partial"] == true,
                        pack["size"].get<uint64_t>(), pack["file"].get<std::string>());
    });
    const nlohmann::json list = {{"version", 1}, {"packs", packs}};
    write_file(fs::path(folder_) / list_name, as_bytes(list.dump(2) + "\n"));
  }

  std::string folder_;
  std::string page_;
  std::vector<std::string> builds_;
  std::vector<std::string> own_packs_;
  RecipeSources sources_;
};

const Listed<Publish> listed(25, "publish", "Make a folder with the page and its packs, to serve");

}  // namespace
}  // namespace varfed::native
