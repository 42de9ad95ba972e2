#include "score/gene_list.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.hpp"

namespace varfed::score {
namespace {

bool has_sequence(const pack::Transcript& transcript, pack::PackCursor& genome,
                  pack::ContigId contig) {
  std::string bases;
  for (pack::Exon exon : transcript.exons) {
    if (transcript.is_coding()) {
      exon = {std::max(exon.start, transcript.cds_start), std::min(exon.end, transcript.cds_end)};
    }
    if (exon.start >= exon.end) continue;
    bases.resize(exon.end - exon.start);
    genome.read_bases(contig, exon.start, bases);
    if (bases.find('N') != std::string::npos || !genome.covers(contig, exon.start, exon.end)) {
      return false;
    }
  }
  return true;
}

bool can_analyse(const pack::Gene& gene, pack::PackCursor& genome, pack::ContigId contig) {
  std::vector<const pack::Transcript*> transcripts;
  genome.find_transcripts(contig, gene.start, gene.end, transcripts);
  return std::ranges::any_of(transcripts, [&](const pack::Transcript* transcript) {
    return transcript->gene == &gene &&
           transcript->is_coding() == (gene.biotype == "protein_coding") &&
           has_sequence(*transcript, genome, contig);
  });
}

}  // namespace

std::vector<std::string> read_gene_list(std::string_view list) {
  std::vector<std::string> genes;
  std::set<std::string> seen{""};
  while (!list.empty()) {
    const std::string_view gene = list.substr(0, list.find_first_of(" \t\r\n,;&\""));
    if (seen.insert(to_lower(gene)).second) genes.emplace_back(gene);
    list.remove_prefix(std::min(gene.size() + 1, list.size()));
  }
  return genes;
}

GeneGaps find_gene_gaps(const std::vector<std::string>& genes, const pack::Pack& pack) {
  if (genes.empty()) return {};
  enum class Found : uint8_t { no, in_part, whole };
  std::map<std::string, Found> found;
  for (const std::string& gene : genes) found[to_lower(gene)] = Found::no;
  pack::PackCursor genome(pack);
  for (pack::ContigId contig = 0; contig < pack.contigs().size(); ++contig) {
    for (const pack::Gene& gene : genome.genes(contig)) {
      const auto listed = found.find(to_lower(gene.symbol));
      if (listed == found.end() || listed->second == Found::whole) continue;
      listed->second = can_analyse(gene, genome, contig) ? Found::whole : Found::in_part;
    }
  }
  GeneGaps gaps;
  for (const std::string& gene : genes) {
    const Found how = found[to_lower(gene)];
    if (how != Found::whole) (how == Found::no ? gaps.unknown : gaps.not_analysed).push_back(gene);
  }
  return gaps;
}

}  // namespace varfed::score
