#include "annotate/transcript_choice.hpp"
#include "base/strings.hpp"
#include "command.hpp"
#include "console.hpp"
#include "data_options.hpp"
#include "io/file.hpp"
#include "score_pipeline.hpp"
#include "threads.hpp"

namespace varfed::native {
namespace {

class Score : public Command {
 public:
  std::vector<Option> options() override {
    return {{.names = "INPUT",
             .target = &input_,
             .help = "A VCF, a table or list of variants, or BED deletions; - for standard input",
             .required = true},
            {"--pack", &pack_,
             "The reference pack. Without one, the VCF's own CSQ, ANN or BCSQ is used", "PACK"},
            {"--model", &model_, "A trained model (default: the bundled ones)", "MODEL"},
            {"-o,--output", &output_,
             "TSV, or VCF if it ends in .vcf; .gz adds bgzip (default: standard output)", "OUT"},
            {.names = "--format",
             .target = &format_,
             .help = "The output's format, whatever its name",
             .choices = {"tsv", "tsv.gz", "vcf", "vcf.gz"}},
            {"--sample", &sample_, "Whose genotypes to show (default: the first)", "NAME"},
            {"--transcripts", &transcripts_, "The lab's own transcripts, to report for their genes",
             "FILE"},
            lab_option(lab_),
            {"--provenance", &provenance_, "Start a TSV with ## lines that say how it was made"},
            threads_option(threads_)};
  }

  void run() override {
    refuse_to_overwrite(output_, {input_, pack_, model_, transcripts_, lab_});
    io::FileSource source(input_);
    std::optional<pack::Pack> pack;
    if (!pack_.empty()) pack = pack::open_pack(pack_);
    model::Model model = open_model(model_);
    if (!model_.empty() && !model_.starts_with("bundled")) model = score::with_bundled(model);
    // One thread inflates fast enough to feed two.
    io::LineReader lines(source, threads_ > 2 ? thread_pool(threads_) : ParallelFor{});
    io::VariantReader reader(lines);
    score::ScoreJob job{{source.name(), reader.header(), pack ? &*pack : nullptr, sample_}, &model};
    if (!transcripts_.empty()) {
      io::FileSource list(transcripts_);
      job.input.transcripts = annotate::read_transcript_list(list, job.input.pack);
    }
    job.lab = open_lab(lab_, job.input);

    OutputFile output(output_);
    score::OutputFormat format = score::format_of(format_.empty() ? output_ : "." + format_);
    format.provenance = provenance_;
    const score::Tally tally = score_stream(reader, job, format, threads_, output);
    output.commit();

    for (const std::string& line : tally.summary_lines()) say(line);
    if (tally.count(annotate::Problem::no_annotation) > 0) {
      say("To score those, pass --pack; 'varfed pack fetch GRCh38 -o PACK' makes one");
    }
    if (sample_.empty() && reader.header().samples.size() > 1) {
      say(text("Genotypes are those of {}, the first of {} samples; --sample picks another",
               quote(reader.header().samples[0]), reader.header().samples.size()));
    }
  }

 private:
  std::string input_, pack_, model_, format_, sample_, transcripts_, lab_;
  std::string output_ = "-";
  bool provenance_ = false;
  int64_t threads_ = available_cores();
};

const Listed<Score> listed(10, "score", "Score every variant in a file");

}  // namespace
}  // namespace varfed::native
