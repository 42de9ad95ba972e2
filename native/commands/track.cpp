#include "score/track.hpp"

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

class Track : public Command {
 public:
  std::vector<Option> options() override {
    return {{.names = "WHERE",
             .target = &where_,
             .help = "A gene's symbol, or a region such as 17:7668402-7687550",
             .required = true},
            {.names = "--pack",
             .target = &pack_,
             .help = "The reference pack",
             .value_name = "PACK",
             .required = true},
            {"--model", &model_, "A trained model (default: the bundled ones)", "MODEL"},
            {"-o,--output", &output_,
             "Ends in .igv, .bedgraph, .tsv or .vcf (default: .igv on standard output)", "OUT"},
            {"--transcripts", &transcripts_, "The lab's own transcripts, to report for their genes",
             "FILE"},
            threads_option(threads_)};
  }

  void run() override {
    const std::string name = to_lower(output_);
    const auto is_called = [&](std::string_view ending) {
      return name.ends_with(ending) || name.ends_with(text("{}.gz", ending));
    };
    const bool is_table = is_called(".tsv") || is_called(".vcf");
    if (!is_table && name != "-" && !name.ends_with(".igv") && !name.ends_with(".bedgraph")) {
      throw UsageError("IGV goes by a file's name: end {} in .igv, .bedgraph, .tsv or .vcf",
                       quote(output_));
    }
    refuse_to_overwrite(output_, {pack_, model_, transcripts_});
    const pack::Pack pack = pack::open_pack(pack_);
    model::Model model = open_model(model_);
    if (!model_.empty() && !model_.starts_with("bundled")) model = score::with_bundled(model);
    score::EverySnv source(where_, pack, score::find_region(where_, pack));
    io::LineReader lines(source);
    io::VariantReader reader(lines);
    score::ScoreJob job{{source.name(), reader.header(), &pack}, &model};
    if (!transcripts_.empty()) {
      io::FileSource list(transcripts_);
      job.input.transcripts = annotate::read_transcript_list(list, &pack);
    }
    if (lines.preview().empty()) throw Error("{} has no sequence in {}", pack.name(), where_);

    OutputFile output(output_);
    const auto format =
        name.ends_with(".bedgraph") ? score::TrackFormat::bedgraph : score::TrackFormat::igv;
    const score::Tally tally =
        is_table ? score_stream(reader, job, score::format_of(name), threads_, output)
                 : write_track(reader, job, format, output);
    output.commit();
    for (const std::string& line : tally.summary_lines()) say(line);
  }

 private:
  score::Tally write_track(io::VariantReader& reader, const score::ScoreJob& job,
                           score::TrackFormat format, OutputFile& output) const {
    output.write(as_bytes(score::track_header(format)));
    const auto write = [&](std::string_view part) { output.write(as_bytes(part)); };
    ChunkStep step = [format](const score::ScoredChunk& scored, QuickText& out) {
      score::write_track(scored, format, out);
    };
    return score_chunks(reader, job, threads_, [&] { return step; }, write);
  }

  std::string where_, pack_, model_, transcripts_;
  std::string output_ = "-";
  int64_t threads_ = available_cores();
};

const Listed<Track> listed(15, "track", "Score every SNV of a gene or region, as a track for IGV");

}  // namespace
}  // namespace varfed::native
