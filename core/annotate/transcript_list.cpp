#include "annotate/transcript_list.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/strings.hpp"
#include "io/lines.hpp"
#include "io/vcf_header.hpp"
#include "pack/pack.hpp"

namespace varfed::annotate {
namespace {

using pack::without_version;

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

std::vector<std::string> read_transcript_list(io::Source& source, const pack::Pack* pack) {
  std::unordered_set<std::string_view> in_pack;
  if (pack != nullptr) in_pack = transcripts_of(*pack);
  std::vector<std::string> transcripts;
  io::LineReader lines(source);
  for (std::string_view line; lines.next(line);) {
    const std::string words = words_of(line);
    const size_t before = transcripts.size();
    std::string_view absent;
    for (const std::string_view word : split(words, ' ')) {
      if (pack == nullptr ? is_accession(word) : in_pack.contains(without_version(word))) {
        transcripts.emplace_back(word);
      } else if (is_accession(word)) {
        absent = word;
      }
    }
    // A line may give one transcript by both its RefSeq and its Ensembl name.
    if (pack != nullptr && transcripts.size() == before && !absent.empty()) {
      lines.fail("{} has no transcript {}", pack->name(), quote(absent));
    }
  }
  if (transcripts.empty()) throw Error("{} names no transcript, such as NM_007294", source.name());
  return transcripts;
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

}  // namespace varfed::annotate
