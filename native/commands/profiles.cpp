// `varfed profiles`, which fits models/human.vfprofiles.
#include <algorithm>
#include <deque>
#include <numeric>

#include "annotate/spliced.hpp"
#include "command.hpp"
#include "console.hpp"
#include "io/file.hpp"
#include "output_file.hpp"
#include "protein/finder.hpp"
#include "protein/fit.hpp"

namespace varfed::native {
namespace {

using protein::FittedProfiles;

FittedProfiles::Isoform isoform_of(const annotate::Spliced& spliced) {
  FittedProfiles::Isoform isoform = {std::string(spliced.transcript->gene->symbol),
                                     std::string(spliced.transcript->id),
                                     spliced.protein().substr(0, spliced.protein_length())};
  if (spliced.protein_is_known()) return isoform;
  std::ranges::fill(isoform.sequence, 'X');
  for (const annotate::Spliced::Exon& exon : spliced.exons) {
    const int64_t bases = exon.offset - spliced.cds.start;
    if (bases <= 0 || bases / 3 >= spliced.protein_length()) continue;
    isoform.junctions.push_back({static_cast<size_t>(bases / 3), bases % 3 != 0});
  }
  return isoform;
}

/// Puts the pack's transcripts before each gene's other isoforms, and the proteins in the genome's
/// order, so that a sorted VCF reads the file from front to back.
void follow_pack(const pack::Pack& pack, FittedProfiles& fitted) {
  const protein::ProfileFile draft(
      std::make_unique<io::MemoryRangeSource>("the draft", protein::save_profiles(fitted)));
  protein::ProfileFinder finder(draft);
  pack::PackCursor genome(pack);
  annotate::SplicedCache cache;
  std::vector<FittedProfiles::Isoform> isoforms;
  std::vector<size_t> places(fitted.proteins.size(), SIZE_MAX);
  for (pack::ContigId contig = 0; contig < pack.contigs().size(); ++contig) {
    for (const pack::Transcript& transcript : genome.transcripts(contig)) {
      if (!transcript.is_coding()) continue;
      const annotate::Spliced& spliced = cache.get(transcript, genome, contig);
      FittedProfiles::Isoform isoform = isoform_of(spliced);
      const auto found = spliced.protein_is_known()
                             ? finder.closest_protein(isoform.gene, isoform.sequence)
                             : finder.protein_of(isoform.gene, spliced.protein_length());
      if (!found || isoform.sequence.size() > protein::longest_protein) continue;
      isoform.protein = *found;
      places[*found] = isoforms.size();
      isoforms.push_back(std::move(isoform));
    }
  }
  // Of a gene's MANE transcripts, Select is not always marked, and is usually the proteome's.
  std::ranges::stable_partition(isoforms, [&](const FittedProfiles::Isoform& isoform) {
    return isoform.sequence.size() == fitted.proteins[isoform.protein].size();
  });
  fitted.isoforms.insert(fitted.isoforms.begin(), isoforms.begin(), isoforms.end());

  std::vector<size_t> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&places](size_t number) { return places[number]; });
  std::vector<protein::Profile> sorted;
  for (const size_t number : order) {
    places[number] = sorted.size();
    sorted.push_back(std::move(fitted.proteins[number]));
  }
  fitted.proteins = std::move(sorted);
  for (FittedProfiles::Isoform& isoform : fitted.isoforms)
    isoform.protein = places[isoform.protein];
}

class Profiles : public Command {
 public:
  std::vector<Option> options() override {
    return {{"PROTEOME", &paths_[0], "The human proteins, as FASTA", "", true},
            {"SPECIES", &paths_[1], "The genomes of the mammals", "", true},
            {"MAMMALS", &paths_[2], "Their alignments", "", true},
            {"HOMOLOGUES", &paths_[3], "DIAMOND's hits in Swiss-Prot", "", true},
            {"PARALOGUES", &paths_[4], "DIAMOND's hits in the proteome", "", true},
            {"--pack", &pack_path_, "The transcripts that number the residues", "PACK", true},
            {"-o,--output", &output_, "The profiles to write", "FILE", true}};
  }

  void run() override {
    refuse_to_overwrite(output_, paths_);
    refuse_to_overwrite(output_, {pack_path_});
    const pack::Pack pack = pack::open_pack(pack_path_);
    OutputFile output(output_);
    std::deque<io::FileSource> files;
    std::deque<io::LineReader> lines;
    for (const std::string& path : paths_) lines.emplace_back(files.emplace_back(path));
    FittedProfiles fitted =
        protein::fit_profiles({lines[0], lines[1], lines[2], lines[3], lines[4]});
    follow_pack(pack, fitted);
    output.write(protein::save_profiles(fitted));
    output.commit();
    say(text("Fitted {} proteins with {} columns", fitted.proteins.size(), fitted.columns.size()));
  }

 private:
  std::vector<std::string> paths_ = std::vector<std::string>(5);
  std::string pack_path_;
  std::string output_;
};

const Listed<Profiles> profiles(90, "profiles", "Fit the protein profiles that are built in");

}  // namespace
}  // namespace varfed::native
