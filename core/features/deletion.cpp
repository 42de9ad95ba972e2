#include "features/deletion.hpp"

#include <map>
#include <tuple>

namespace varfed::features {
namespace {

int64_t coding_length(const pack::Transcript& transcript) {
  int64_t length = 0;
  for (const pack::Exon exon : transcript.exons) {
    length += std::max(
        std::min(exon.end, transcript.cds_end) - std::max(exon.start, transcript.cds_start), 0);
  }
  return length;
}

auto standing(const pack::Transcript& transcript) {
  return std::tuple(transcript.has(pack::Transcript::mane_select),
                    transcript.has(pack::Transcript::canonical), coding_length(transcript));
}

void measure(const Deletion& deletion, const pack::Transcript& transcript, GeneLoss& loss) {
  loss.transcript = &transcript;
  loss.coding_length = coding_length(transcript);
  for (const pack::Exon exon : transcript.exons) {
    const int64_t bases = deletion.overlap(exon.start, exon.end);
    loss.exons += bases > 0 ? 1 : 0;
    loss.exonic_bases += bases;
    loss.coding_bases += deletion.overlap(std::max(exon.start, transcript.cds_start),
                                          std::min(exon.end, transcript.cds_end));
  }
  loss.whole = loss.coding_bases == loss.coding_length;
  const int64_t first_base = transcript.reverse ? transcript.end - 1 : transcript.start;
  const int64_t codon = transcript.reverse ? transcript.cds_end - 3 : transcript.cds_start;
  loss.loses_start =
      deletion.overlap(first_base, first_base + 1) > 0 || deletion.overlap(codon, codon + 3) > 0;
}

}  // namespace

Deletion::Deletion(const Locus& locus)
    : cursor(*locus.cursor),
      contig(*cursor.find_contig(locus.variant.contig)),
      start(locus.variant.start),
      end(locus.variant.end) {}

std::vector<const pack::Gene*> Deletion::coding_genes(int64_t reach) const {
  std::vector<const pack::Gene*> genes;
  cursor.find_genes(contig, start - reach, end + reach, genes);
  std::erase_if(genes, [](const pack::Gene* gene) { return gene->biotype != "protein_coding"; });
  return genes;
}

std::vector<GeneLoss> Deletion::losses() const {
  const std::vector<const pack::Gene*> genes = coding_genes();
  if (genes.empty()) return {};
  std::vector<const pack::Transcript*> transcripts;
  cursor.find_transcripts(contig, genes.front()->start,
                          std::ranges::max(genes, {}, &pack::Gene::end)->end, transcripts);
  std::map<const pack::Gene*, const pack::Transcript*> mains;
  for (const pack::Transcript* transcript : transcripts) {
    if (!transcript->is_coding()) continue;
    const pack::Transcript*& main = mains[transcript->gene];
    if (main == nullptr || standing(*transcript) > standing(*main)) main = transcript;
  }
  std::vector<GeneLoss> losses;
  for (const pack::Gene* gene : genes) {
    GeneLoss& loss = losses.emplace_back(gene);
    loss.whole = start <= gene->start && gene->end <= end;
    if (const pack::Transcript* main = mains[gene]) measure(*this, *main, loss);
  }
  return losses;
}

bool Deletion::has_all_genes() const {
  // Any whole set of human genes passes one of these. The sparsest autosome has 2.8 a megabase.
  constexpr uint32_t whole_set = 15'000;
  constexpr int64_t sparsest = 600'000;
  const pack::Pack& pack = cursor.pack();
  if (pack.transcript_count() + pack.bare_gene_count() >= whole_set) return true;
  if (std::ssize(cursor.genes(contig)) * sparsest >= pack.contigs()[contig].length) return true;
  // A panel's genes come with their sequence.
  constexpr int64_t step = 1000;
  for (int64_t position = start; position < end; position += step) {
    if (cursor.base(contig, position) == 'N') return false;
  }
  return cursor.base(contig, end - 1) != 'N';
}

}  // namespace varfed::features
