#include <algorithm>
#include <deque>
#include <filesystem>
#include <iterator>

#include "annotate/transcript_choice.hpp"
#include "base/strings.hpp"
#include "command.hpp"
#include "console.hpp"
#include "data_options.hpp"
#include "io/file.hpp"
#include "rank/report.hpp"
#include "rank/variant_filter.hpp"
#include "score_pipeline.hpp"
#include "threads.hpp"

namespace varfed::native {
namespace {

/// A file whose header has been read.
struct OpenFile {
  OpenFile(const std::string& path, int64_t threads)
      : source(path),
        lines(source, threads > 2 ? thread_pool(threads) : ParallelFor{}),
        reader(lines) {}

  io::FileSource source;
  io::LineReader lines;
  io::VariantReader reader;
};

class Rank : public Command {
 public:
  std::vector<Option> options() override {
    return {
        {.names = "VCF",
         .target = &inputs_,
         .help = "The family's variants: one joint VCF, or any number for each person",
         .required = true},
        {"--pack", &pack_,
         "The reference pack. Without one, the VCF's own CSQ, ANN or BCSQ is used", "PACK"},
        {"--hpo", &hpo_,
         "HPO ids joined by commas, with ! before an excluded one; or a list or a phenopacket",
         "TERMS|FILE"},
        {"--ped", &ped_, "The family, as a PED file", "PED"},
        {"--sample", &sample_, "The proband (default: the affected child, or the first sample)",
         "NAME"},
        {.names = "--sex",
         .target = &sex_,
         .help = "The proband's sex (default: as stated elsewhere, or as the genotypes show)",
         .choices = {"female", "male"}},
        {"--genes", &genes_, "Rank only these genes: a list, or PanelApp's export", "FILE"},
        lab_option(lab_),
        {"--keep-doubtful", &keeps_doubtful_,
         "Also rank genotypes that fail a filter, or on depth, quality or allele balance"},
        {"--ontology", &ontology_,
         "A newer HPO: a folder with hp.obo, phenotype.hpoa and genes_to_phenotype.txt", "FOLDER"},
        {"--model", &model_, "A trained model (default: the bundled ones)", "MODEL"},
        {"--transcripts", &transcripts_, "The lab's own transcripts, to report for their genes",
         "FILE"},
        {"-o,--output", &output_, "A TSV, best first (default: standard output)", "OUT"},
        threads_option(threads_)};
  }

  void run() override {
    std::vector<std::string> read = inputs_;
    read.insert(read.end(), {pack_, hpo_, ped_, genes_, model_, transcripts_, lab_});
    refuse_to_overwrite(output_, read);
    std::optional<pack::Pack> pack;
    if (!pack_.empty()) pack = pack::open_pack(pack_);
    model::Model model = open_model(model_);
    if (!model_.empty() && !model_.starts_with("bundled")) model = score::with_bundled(model);
    const rank::Ontology ontology = open_ontology();
    score::ScoreJob shared{{.pack = pack ? &*pack : nullptr}, &model};
    if (!transcripts_.empty()) {
      io::FileSource list(transcripts_);
      shared.input.transcripts = annotate::read_transcript_list(list, shared.input.pack);
    }
    shared.lab = open_lab(lab_, shared.input);

    std::deque<OpenFile> files;
    std::vector<score::ScoreJob> jobs;
    std::vector<std::string> samples;
    for (const std::string& path : inputs_) {
      const OpenFile& file = files.emplace_back(path, threads_);
      annotate::Input& input = jobs.emplace_back(shared).input;
      input.name = file.source.name();
      input.header = file.reader.header();
      for (const std::string& sample : file.reader.header().samples) samples.push_back(sample);
    }
    if (samples.empty()) samples.emplace_back(rank::unnamed_sample);
    const rank::Question question = read_question(ontology, samples);
    OutputFile output(output_);
    rank::RareVariants variants;
    for (uint32_t index = 0; index < files.size(); ++index) {
      add_file(index, files[index].reader, jobs[index], question.family, variants);
    }
    variants.finish();

    const rank::Ranking ranking(variants, ontology, question);
    output.write(as_bytes(rank::ranking_tsv(ranking)));
    output.commit();
    for (const std::string& line : rank::summary_lines(ranking)) say(line);
    for (const std::string& note : notes_) say(note);
    for (const std::string& note : ranking.check().notes) say(note);
    std::vector<std::string> warnings = ranking.check().warnings;
    if (question.panel && pack) {
      std::ranges::move(rank::gap_warnings(question.panel->genes, *pack),
                        std::back_inserter(warnings));
    }
    for (const std::string& warning : warnings) say("Warning: " + warning);
  }

 private:
  rank::Ontology open_ontology() const {
    std::string compiled(rank::bundled_ontology());
    if (!ontology_.empty()) {
      io::FileSource terms(ontology_ + "/hp.obo");
      io::FileSource annotations(ontology_ + "/phenotype.hpoa");
      io::FileSource genes(ontology_ + "/genes_to_phenotype.txt");
      compiled = as_text(rank::compile_ontology(terms, annotations, genes));
    }
    io::MemorySource source("the ontology", std::move(compiled));
    return rank::load_ontology(source);
  }

  rank::Question read_question(const rank::Ontology& ontology,
                               const std::vector<std::string>& samples) {
    rank::Question question{.keeps_doubtful = keeps_doubtful_};
    if (!ped_.empty()) {
      io::FileSource ped(ped_);
      question.family = rank::read_ped(ped, samples, sample_, notes_);
    } else {
      const std::string& proband =
          samples[sample_.empty() ? 0 : rank::find_sample(samples, sample_)];
      question.family = {{proband}};
      if (std::ranges::count(samples, proband) < std::ssize(samples)) {
        notes_.push_back(
            text("Only {} was used; --ped says who the other samples are", quote(proband)));
      }
    }
    if (!sex_.empty()) question.family[0].sex = *rank::parse_sex(sex_);
    std::error_code no_such_file;
    const bool is_file = std::filesystem::exists(hpo_, no_such_file) ||
                         to_lower(hpo_).find("hp:") == std::string::npos;
    if (!hpo_.empty() && is_file) {
      io::FileSource terms(hpo_);
      question.phenotype = rank::read_phenotype(terms, ontology, notes_);
    } else if (!hpo_.empty()) {
      io::MemorySource terms("--hpo", hpo_);
      question.phenotype = rank::read_phenotype(terms, ontology, notes_);
    }
    if (!genes_.empty()) {
      io::FileSource genes(genes_);
      question.panel = rank::read_panel(genes, notes_);
    }
    return question;
  }

  void add_file(uint32_t index, io::VariantReader& reader, const score::ScoreJob& job,
                const rank::Family& family, rank::RareVariants& variants) const {
    std::vector<std::string> wanted;
    for (const rank::Person& person : family) wanted.push_back(person.sample);
    // A file without records still has its samples.
    variants.add(index, rank::VariantFilter(job, wanted).filter({}));
    const auto add = [&](std::string_view part) {
      variants.add(index, rank::RareVariants::load(as_bytes(part)));
    };
    const auto make_step = [&]() -> ChunkStep {
      return [filter = std::make_shared<rank::VariantFilter>(job, wanted)](
                 const score::ScoredChunk& scored, QuickText& out) {
        out.clear();
        out += as_text(filter->filter(scored).save());
      };
    };
    score_chunks(reader, job, threads_, make_step, add);
  }

  std::vector<std::string> inputs_, notes_;
  std::string pack_, hpo_, ped_, sample_, sex_, genes_, ontology_, model_, transcripts_, lab_;
  std::string output_ = "-";
  bool keeps_doubtful_ = false;
  int64_t threads_ = available_cores();
};

const Listed<Rank> listed(15, "rank",
                          "Rank a family's variants by how well they explain a phenotype");

}  // namespace
}  // namespace varfed::native
