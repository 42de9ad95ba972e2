#include "annotate/transcript_choice.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "annotate/transcript_review.hpp"
#include "base/strings.hpp"
#include "io/lines.hpp"
#include "io/vcf_header.hpp"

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

bool is_accession(std::string_view word) {
  constexpr std::string_view prefixes[] = {"NM_", "NR_", "XM_", "XR_", "ENST", "LRG_"};
  return std::ranges::any_of(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

/// With a space for each separator, and without its comment.
std::string words_of(std::string_view line) {
  std::string words(take_until(line, '#'));
  std::ranges::replace_if(
      words, [](char c) { return std::string_view("\t,;|\"()").find(c) != std::string_view::npos; },
      ' ');
  return words;
}

std::unordered_set<std::string_view> transcripts_of(const pack::Pack& pack) {
  std::unordered_set<std::string_view> ids;
  pack::PackCursor cursor(pack);
  for (pack::ContigId contig = 0; contig < pack.contigs().size(); ++contig) {
    for (const pack::Transcript& transcript : cursor.transcripts(contig)) {
      ids.insert(without_version(transcript.id));
      if (!transcript.refseq_id.empty()) ids.insert(without_version(transcript.refseq_id));
    }
  }
  return ids;
}

}  // namespace

ListedTranscripts review_transcript_list(io::Source& source, const pack::Pack* pack) {
  std::unordered_set<std::string_view> in_pack;
  if (pack != nullptr) in_pack = transcripts_of(*pack);
  ListedTranscripts listed;
  io::LineReader lines(source);
  for (std::string_view line; lines.next(line);) {
    const std::string words = words_of(line);
    const size_t before = listed.usable.size();
    std::string_view absent;
    for (const std::string_view word : split(words, ' ')) {
      if (pack == nullptr ? is_accession(word) : in_pack.contains(without_version(word))) {
        listed.usable.emplace_back(word);
      } else if (is_accession(word)) {
        absent = word;
      }
    }
    // A line may give one transcript by both its RefSeq and its Ensembl name.
    if (pack != nullptr && listed.usable.size() == before && !absent.empty()) {
      listed.lacking.push_back(text("{}, line {}: {} has no transcript {}", source.name(),
                                    lines.line_number(), pack->name(), quote(absent)));
    }
  }
  return listed;
}

std::vector<std::string> read_transcript_list(io::Source& source, const pack::Pack* pack) {
  ListedTranscripts listed = review_transcript_list(source, pack);
  if (!listed.lacking.empty()) throw Error("{}", listed.lacking.front());
  if (listed.usable.empty())
    throw Error("{} names no transcript, such as NM_007294", source.name());
  return std::move(listed.usable);
}

std::string transcript_names(io::Source& source, const pack::Pack* pack) {
  std::unordered_set<std::string_view> in_pack;
  if (pack != nullptr) in_pack = transcripts_of(*pack);
  std::string names;
  io::LineReader lines(source);
  if (io::is_vcf(lines)) throw Error("{} is a VCF, not a list of transcripts", source.name());
  for (std::string_view line; lines.next(line); names += '\n') {
    const std::string words = words_of(line);
    for (const std::string_view word : split(words, ' ')) {
      if (!is_accession(word) && !in_pack.contains(without_version(word))) continue;
      // A name in HGVS goes on with a patient's variant.
      names += text("{} ", word.substr(0, word.find(':')));
    }
  }
  if (names.find(' ') == std::string::npos)
    throw Error("{} names no transcript, such as NM_007294", source.name());
  return names;
}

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
