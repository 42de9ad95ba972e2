#include "annotate/transcript_choice.hpp"
#include "base/strings.hpp"
#include "command.hpp"
#include "console.hpp"
#include "features/feature_table.hpp"
#include "io/file.hpp"
#include "output_file.hpp"
#include "pack/pack.hpp"

namespace varfed::native {
namespace {

class Features : public Command {
 public:
  std::vector<Option> options() override {
    return {{"INPUT", &input_, "Variants in any form that score reads; - for standard input"},
            {"--pack", &pack_,
             "The reference pack. Without one, the VCF's own CSQ, ANN or BCSQ is used", "PACK"},
            {"-o,--output", &output_, "A TSV (default: standard output)", "TABLE"},
            {"--groups", &groups_,
             "Feature groups, such as default,spectrum_k3_w5,distance_w100; or all", "LIST"},
            {"--keep", &kept_, "Columns or INFO keys of the input to copy, such as label", "LIST"},
            {"--transcripts", &transcripts_, "The lab's own transcripts, to use for their genes",
             "FILE"},
            {"--list", &list_, "List the feature groups and their columns, and stop"}};
  }

  void run() override {
    if (input_.empty() && !list_) throw UsageError("INPUT is required");
    refuse_to_overwrite(output_, {input_, pack_, transcripts_});
    std::optional<pack::Pack> opened;
    if (!pack_.empty()) opened = pack::open_pack(pack_);
    const pack::Pack* pack = opened ? &*opened : nullptr;
    if (list_) {
      write_file(output_, as_bytes(features::list_feature_groups(pack)));
      return;
    }
    io::FileSource source(input_);
    io::LineReader lines(source);
    io::VariantReader reader(lines);
    annotate::Input input{source.name(), reader.header(), pack};
    if (!transcripts_.empty()) {
      io::FileSource list(transcripts_);
      input.transcripts = annotate::read_transcript_list(list, pack);
    }
    OutputFile output(output_);
    const auto counts = features::write_feature_table(
        reader, input, {split_lists(groups_), split_lists(kept_)}, output);
    output.commit();
    if (counts.without_features > 0) {
      say(text("{} of {} alleles have no features: see the note column", counts.without_features,
               counts.alleles));
    }
  }

 private:
  std::string input_, pack_, transcripts_;
  std::string output_ = "-";
  std::vector<std::string> groups_, kept_;
  bool list_ = false;
};

const Listed<Features> listed(15, "features", "Write the features of every variant as a table");

}  // namespace
}  // namespace varfed::native
