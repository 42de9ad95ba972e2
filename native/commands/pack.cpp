#include "base/format.hpp"
#include "console.hpp"
#include "io/file.hpp"
#include "output_file.hpp"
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

class PackRefresh : public Command {
 public:
  std::vector<Option> options() override {
    return {{"PACK", &path_, "The pack", "", true},
            {"--clinvar", &clinvar_, "ClinVar's VCF, for the pack's build", "VCF", true},
            {"-o,--output", &output_, "The pack to write, which may be the same", "PACK", true}};
  }
  void run() override {
    refuse_to_overwrite(output_, {clinvar_});
    const pack::Pack pack = pack::open_pack(path_);
    io::FileSource clinvar(clinvar_);
    OutputFile file(output_);
    pack::refresh_clinvar(pack, clinvar, file, console_listener());
    file.commit();
    if (output_ != "-") say(text("Wrote {}", output_));
  }

 private:
  std::string path_;
  std::string clinvar_;
  std::string output_;
};

const Listed<PackBuild> build(20, "pack build", "Build a reference pack from your own files");
const Listed<PackRefresh> refresh(23, "pack refresh", "Give a pack a newer ClinVar");
const Listed<PackInfo> info(22, "pack info", "Check every byte of a pack, and say what it holds");

}  // namespace
}  // namespace varfed::native
