#include "genome/spliced.hpp"

#include <algorithm>

namespace varfed {

void Strand::read(int64_t start, std::span<char> bases) const {
  genome->read_bases(contig, oriented(start, start + std::ssize(bases), reverse).start, bases);
  if (reverse) reverse_complement(bases);
}

char Strand::base(int64_t position) const {
  return reverse ? complement(genome->base(contig, -position - 1)) : genome->base(contig, position);
}

Change oriented(const Variant& variant, bool reverse, std::string& storage) {
  Change change = {oriented(variant.start, variant.end, reverse), variant.alt};
  if (variant.is_snv()) change.snv_ref = reverse ? complement(variant.ref[0]) : variant.ref[0];
  if (!reverse || variant.alt.empty()) return change;
  if (variant.alt.size() == 1) {
    change.alt = base_letters.substr(3 - base_index(variant.alt[0]), 1);
  } else {
    storage = variant.alt;
    reverse_complement(storage);
    change.alt = storage;
  }
  return change;
}

void Spliced::assign(const Transcript& model, const Strand& model_strand, GeneticCode model_code) {
  transcript = &model;
  strand = model_strand;
  code = model_code;
  extent = oriented(model.start, model.end, model.reverse);
  coding_extent = oriented(model.cds_start, model.cds_end, model.reverse);
  mrna_.clear();
  protein_.clear();

  exons.clear();
  for (const varfed::Exon& exon : model.exons) {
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
}

size_t Spliced::exon_after(int64_t position) const {
  size_t& index = last_exon_;
  if (index >= exons.size() || exons[index].end <= position ||
      (index > 0 && exons[index - 1].end > position)) {
    index = std::ranges::upper_bound(exons, position, {}, &Exon::end) - exons.begin();
  }
  return index;
}

std::optional<int64_t> Spliced::offset_of(int64_t position) const {
  const size_t index = exon_after(position);
  if (index == exons.size() || position < exons[index].start) return std::nullopt;
  return exons[index].offset + position - exons[index].start;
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
  return std::max<int64_t>(cds.length() / 3 - !transcript->has(Transcript::cds_end_incomplete), 0);
}

const std::string& Spliced::mrna() const {
  if (!mrna_.empty()) return mrna_;
  mrna_.assign(length(), 'N');
  for (const Exon& exon : exons) {
    strand.read(exon.start, std::span(mrna_).subspan(exon.offset, exon.length()));
  }
  return mrna_;
}

const std::string& Spliced::protein() const {
  if (!protein_.empty()) return protein_;
  const std::string_view codons = std::string_view(mrna()).substr(cds.start, cds.length());
  translate(codons, code, protein_);
  has_gap_ = protein_.find('X', 1) != std::string::npos;  // the first codon may be incomplete
  // A TGA that an annotated protein reads through is selenocysteine.
  for (size_t stop = protein_.find('*'); stop != std::string::npos && stop + 1 < protein_.size();
       stop = protein_.find('*', stop + 1)) {
    if (codons.substr(stop * 3, 3) == "TGA") protein_[stop] = 'U';
  }
  return protein_;
}

const Spliced& SplicedCache::get(const Transcript& transcript, PackCursor& genome,
                                 ContigId contig) {
  std::unique_ptr<Spliced>& slot = slots_[transcript.number % slots_.size()];
  if (!slot) slot = std::make_unique<Spliced>();
  if (slot->transcript != &transcript) {
    const bool mitochondrial = genome.pack().contigs()[contig].name == "MT";
    slot->assign(transcript, {&genome, contig, transcript.reverse},
                 mitochondrial ? GeneticCode::mitochondrial : GeneticCode::standard);
  }
  return *slot;
}

}  // namespace varfed
