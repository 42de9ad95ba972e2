#include "annotate/spliced.hpp"

#include <algorithm>

namespace varfed::annotate {

void Strand::read(int64_t start, std::span<char> bases) const {
  genome->read_bases(contig, oriented(start, start + std::ssize(bases), reverse).start, bases);
  if (reverse) reverse_complement(bases);
}

std::string_view reversed_alt(std::string_view alt, std::string& storage) {
  storage = alt;
  reverse_complement(storage);
  return storage;
}

void Spliced::assign(const pack::Transcript& model, const Strand& model_strand,
                     GeneticCode model_code) {
  transcript = &model;
  strand = model_strand;
  code = model_code;
  extent = oriented(model.start, model.end, model.reverse);
  coding_extent = oriented(model.cds_start, model.cds_end, model.reverse);
  mrna_.clear();
  protein_.clear();

  exons.clear();
  for (const varfed::pack::Exon& exon : model.exons) {
    exons.push_back({oriented(exon.start, exon.end, model.reverse)});
  }
  if (model.reverse) std::ranges::reverse(exons);
  const int64_t padding = model.is_coding() ? (3 - model.phase) % 3 : 0;
  int64_t offset = padding;
  for (Exon& exon : exons) {
    exon.offset = offset;
    offset += exon.length();
  }
  cds = model.is_coding() ? offsets_of(coding_extent).value_or(Range{padding, padding}) : Range{};
  cds.start -= padding;
  coding_exons = model.is_coding() ? static_cast<int64_t>(exon_after(coding_extent.end - 1) + 1 -
                                                          exon_after(coding_extent.start))
                                   : 0;
}

size_t Spliced::search_exons(int64_t position) const {
  return last_exon_ = std::ranges::upper_bound(exons, position, {}, &Exon::end) - exons.begin();
}

std::optional<int64_t> Spliced::offset_of(int64_t position) const {
  const size_t index = exon_after(position);
  if (index == exons.size() || position < exons[index].start) return std::nullopt;
  return exons[index].offset + position - exons[index].start;
}

int64_t Spliced::position_at(int64_t offset) const {
  const auto after = std::ranges::upper_bound(exons, offset, {}, &Exon::offset);
  const Exon& exon = after == exons.begin() ? *after : after[-1];
  return exon.start + offset - exon.offset;
}

std::optional<Range> Spliced::offsets_of(const Range& range) const {
  const std::optional<int64_t> first = offset_of(range.start);
  const std::optional<int64_t> last = range.length() == 1 ? first : offset_of(range.end - 1);
  if (first && last) return Range{*first, *last + 1};
  if (range.length() > 0 || (!first && !last)) return std::nullopt;
  const int64_t edge = first ? *first : *last + 1;
  return Range{edge, edge};
}

int64_t Spliced::protein_length() const {
  return std::max<int64_t>(
      cds.length() / 3 - !transcript->has(pack::Transcript::cds_end_incomplete), 0);
}

bool Spliced::has_start_codon() const {
  if (cds.length() < 3 || transcript->has(pack::Transcript::cds_start_incomplete)) return false;
  // A few proteins start at a codon one base from ATG, though never at AAG or AGG.
  constexpr std::string_view starts[] = {"ATG", "CTG", "GTG", "TTG", "ACG", "ATT", "ATA", "ATC"};
  const std::string_view codon = std::string_view(mrna()).substr(cds.start, 3);
  return protein()[0] == 'X' || std::ranges::count(starts, codon) > 0;
}

int64_t Spliced::extra_bases_before(int64_t offset) const {
  int64_t extra = 0;
  for (const io::AlignmentGap gap : transcript->gaps) {
    if (gap.offset + exons.front().offset <= offset) extra += gap.bases;
  }
  return extra;
}

std::optional<int64_t> Spliced::published_offset(int64_t offset) const {
  for (const io::AlignmentGap gap : transcript->gaps) {
    const int64_t past = gap.offset + exons.front().offset;
    if (offset < past && offset >= past + gap.bases) return std::nullopt;
  }
  return offset + extra_bases_before(offset);
}

Range Spliced::published_cds() const {
  if (transcript->gaps.empty() || !transcript->is_coding()) return cds;
  return {cds.start + extra_bases_before(cds.start), cds.end + extra_bases_before(cds.end - 1)};
}

int64_t Spliced::residue_number(int64_t place) const {
  return place + 1 +
         (extra_bases_before(cds.start + place * 3 + 1) - extra_bases_before(cds.start)) / 3;
}

void Spliced::read_mrna() const {
  mrna_.assign(length(), 'N');
  for (const Exon& exon : exons) {
    strand.read(exon.start, std::span(mrna_).subspan(exon.offset, exon.length()));
  }
}

void Spliced::read_protein() const {
  const std::string_view codons = std::string_view(mrna()).substr(cds.start, cds.length());
  translate(codons, code, protein_);
  has_gap_ = protein_.find('X', 1) != std::string::npos;  // the first codon may be incomplete
  const bool whole = codons.size() % 3 == 0 && (protein_.ends_with('*') || protein_.ends_with('X'));
  const bool stops_out_of_frame = codons.size() % 3 != 0 && codons.size() > 3 &&
                                  translate(&codons[codons.size() - 3], code) == '*';
  frame_is_broken_ = transcript->has(pack::Transcript::broken_frame) || stops_out_of_frame;
  // A TGA that a whole protein reads through is selenocysteine. No other stop has that excuse.
  for (size_t stop = protein_.find('*'); stop != std::string::npos && stop + 1 < protein_.size();
       stop = protein_.find('*', stop + 1)) {
    const bool is_tga = codons.substr(stop * 3, 3) == "TGA";
    if (is_tga) protein_[stop] = 'U';
    frame_is_broken_ |= !is_tga || !whole;
  }
}

void SplicedCache::fill(std::unique_ptr<Spliced>& slot, const pack::Transcript& transcript,
                        pack::PackCursor& genome, pack::ContigId contig) {
  if (!slot) slot = std::make_unique<Spliced>();
  const bool mitochondrial = genome.pack().contigs()[contig].name == "MT";
  slot->assign(transcript, {&genome, contig, transcript.reverse},
               mitochondrial ? GeneticCode::mitochondrial : GeneticCode::standard);
}

}  // namespace varfed::annotate
