#include "annotate/transcript_choice.hpp"

#include <algorithm>
#include <tuple>

#include "base/strings.hpp"

namespace varfed::annotate {
namespace {

using pack::without_version;

bool precedes(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return to_lower(c); };
  return std::ranges::lexicographical_compare(a, b, {}, lower, lower);
}

int64_t coding_length(const pack::Transcript& transcript) {
  int64_t coding = 0;
  for (const pack::Exon& exon : transcript.exons) {
    coding += std::max(
        std::min(exon.end, transcript.cds_end) - std::max(exon.start, transcript.cds_start), 0);
  }
  return coding;
}

/// Orders transcripts that no tag tells apart: the greatest stands for the gene.
auto fallback_rank(const pack::Transcript& transcript) {
  int64_t exonic = 0;
  for (const pack::Exon& exon : transcript.exons) exonic += exon.end - exon.start;
  return std::tuple(transcript.has(pack::Transcript::appris_principal),
                    transcript.has(pack::Transcript::ccds), !transcript.id.starts_with('X'),
                    coding_length(transcript), exonic);
}

}  // namespace

TranscriptList::TranscriptList(const std::vector<std::string>& names) {
  for (const std::string& name : names) names_.emplace_back(without_version(trim(name)));
  std::ranges::sort(names_, precedes);
}

bool TranscriptList::has(std::string_view name) const {
  return !names_.empty() && !name.empty() &&
         std::binary_search(names_.begin(), names_.end(), without_version(name), precedes);
}

Standing TranscriptChoice::standing_of(const pack::Transcript& transcript) const {
  if (list_.has(transcript.id) || list_.has(transcript.refseq_id)) return Standing::listed;
  if (transcript.has(pack::Transcript::mane_select) ||
      transcript.has(pack::Transcript::mane_plus_clinical)) {
    return Standing::mane;
  }
  if (transcript.has(pack::Transcript::canonical)) return Standing::canonical;
  const bool coding = transcript.is_coding() && transcript.biotype != "nonsense_mediated_decay";
  return coding ? Standing::protein_coding : Standing::other;
}

bool TranscriptChoice::is_preferred(const pack::Transcript& transcript, pack::PackCursor& genome,
                                    pack::ContigId contig) {
  verdicts_.resize(genome.pack().transcript_count());
  if (verdicts_[transcript.number] == Verdict::unknown) {
    const pack::Gene* gene = transcript.gene;
    genome.find_transcripts(contig, gene->start, gene->end, siblings_);
    std::erase_if(siblings_, [gene](const pack::Transcript* other) { return other->gene != gene; });
    const auto rank = [this](const pack::Transcript* t) {
      return std::pair(standing_of(*t), fallback_rank(*t));
    };
    const pack::Transcript* best = &transcript;
    for (const pack::Transcript* other : siblings_) {
      if (std::pair(rank(other), best->id) > std::pair(rank(best), other->id)) best = other;
    }
    const Standing highest = standing_of(*best);
    verdicts_[transcript.number] = Verdict::preferred;
    for (const pack::Transcript* other : siblings_) {
      const bool tagged = highest >= Standing::canonical && standing_of(*other) == highest;
      verdicts_[other->number] =
          tagged || other == best ? Verdict::preferred : Verdict::passed_over;
    }
    const auto is_rival = [&](const pack::Transcript* other) {
      return standing_of(*other) == Standing::protein_coding &&
             coding_length(*other) != coding_length(*best);
    };
    if (highest == Standing::protein_coding && std::ranges::any_of(siblings_, is_rival)) {
      verdicts_[best->number] = Verdict::fallback;
    }
  }
  return verdicts_[transcript.number] >= Verdict::preferred;
}

int compare_for_report(const Effect& a, const Effect& b) {
  const auto rank = [](const Effect& effect) {
    const bool makes_protein = (effect.terms & (term::non_coding_exon | term::nmd_transcript |
                                                term::non_coding_transcript)) == 0;
    return std::tuple(!effect.preferred, worst_term(effect.terms) - 1, !makes_protein);
  };
  return rank(a) < rank(b) ? -1 : static_cast<int>(rank(b) < rank(a));
}

}  // namespace varfed::annotate
