#include "pack_files.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "io/file.hpp"
#include "output_file.hpp"

namespace varfed::native {
namespace {

pack::PackInputs open_inputs(const PackFiles& files) {
  const auto open = [&](const std::string& path) -> std::unique_ptr<io::Source> {
    if (path.empty()) return nullptr;
    refuse_to_overwrite(files.output, {path});
    return std::make_unique<io::FileSource>(path);
  };
  pack::PackInputs inputs;
  for (const std::string& track : files.tracks) {
    const size_t equals = track.find('=');
    if (equals == std::string::npos || equals + 1 == track.size()) {
      throw UsageError("--track takes NAME=FILE, such as phyloP100=hg38.phyloP100way.bw, not {}",
                       quote(track));
    }
    inputs.tracks.push_back({track.substr(0, equals), open(track.substr(equals + 1))});
  }
  for (const std::string& table : files.gene_tables) {
    if (table.empty()) throw UsageError("--gene-table needs a file");
    inputs.gene_tables.push_back(open(table));
  }
  inputs.genome = open(files.genome);
  inputs.genes = open(files.genes);
  inputs.gene_network = open(files.gene_network);
  inputs.mane = open(files.mane);
  inputs.frequencies = open(files.frequencies);
  inputs.regions = open(files.regions);
  inputs.clinvar = open(files.clinvar);
  inputs.exome = files.exome;
  inputs.frequency_key = files.frequency_key;
  return inputs;
}

}  // namespace

std::vector<Option> PackFiles::options() {
  return {
      {"--track", &tracks, "bigWig, wiggle, bedGraph, BED or narrowPeak; may be repeated",
       "NAME=FILE"},
      {"--gene-table", &gene_tables, "Numbers for each gene, such as pLI; may be repeated", "FILE"},
      {"--gene-network", &gene_network, "A table of edges, with columns gene1 and gene2", "FILE"},
      {"--frequencies", &frequencies, "A sites VCF of a population, such as gnomAD's", "VCF"},
      {"--frequency-key", &frequency_key,
       "Its INFO key for the frequency (default: AF, or dbSNP's)", "KEY"},
      {"--clinvar", &clinvar, "ClinVar's VCF, for this build", "VCF"},
      {"--exome", &exome, "Keep only exons, and the bases around pathogenic variants"},
      {"--regions", &regions, "Keep sequence and tracks only here, as for a panel", "BED"},
      {"-o,--output", &output, "The pack to write", "PACK", true}};
}

pack::BuildListener console_listener() {
  return {show_progress, [](std::string_view line) { say(text("warning: {}", line)); }};
}

void PackFiles::check_own() const {
  open_inputs(*this);
  const OutputFile trial(output);
}

void PackFiles::build() const {
  if (genome.empty() || genes.empty()) throw UsageError("--genome and --genes each need a file");
  const pack::PackInputs inputs = open_inputs(*this);
  OutputFile file(output);
  pack::build_pack(inputs, file, console_listener());
  file.commit();
  if (output != "-") say(text("Wrote {}", output));
}

}  // namespace varfed::native
