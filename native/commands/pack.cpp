#include "base/format.hpp"
#include "console.hpp"
#include "pack/info.hpp"
#include "pack_files.hpp"

namespace varfed::native {
namespace {

class PackBuild : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> list = files_.options();
    list.insert(list.begin(),
                {{"--genome", &files_.genome, "FASTA, plain or gzip, or 2bit", "FASTA", true},
                 {"--genes", &files_.genes, "GFF3, GTF or refFlat", "GFF", true},
                 {"--mane", &files_.mane, "MANE's summary, to tag and pair transcripts", "FILE"}});
    return list;
  }
  void run() override { files_.build(); }

 private:
  PackFiles files_;
};

class PackInfo : public Command {
 public:
  std::vector<Option> options() override {
    return {{"PACK", &path_, "The pack", "", true}, {"--json", &json_, "Write JSON"}};
  }
  void run() override {
    const pack::Pack pack = pack::open_pack(path_);
    pack.verify([](double share) { show_progress(text("Checking: {:.0f}%", share * 100)); });
    show_progress("");
    print(json_ ? pack::pack_info_json(pack) : pack::pack_info_text(pack));
  }

 private:
  std::string path_;
  bool json_ = false;
};

const Listed<PackBuild> build(20, "pack build", "Build a reference pack from your own files");
const Listed<PackInfo> info(22, "pack info", "Check every byte of a pack, and say what it holds");

}  // namespace
}  // namespace varfed::native
