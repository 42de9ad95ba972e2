#pragma once

#include <string>
#include <vector>

#include "annotate/annotated_allele.hpp"
#include "io/source.hpp"
#include "pack/pack.hpp"

namespace varfed::annotate {

/// Why a transcript may stand for its gene. Those of a gene's highest standing do.
enum class Standing : uint8_t { other, protein_coding, canonical, mane, listed };

/// A lab's own transcripts, matched whatever their version and case.
class TranscriptList {
 public:
  explicit TranscriptList(const std::vector<std::string>& names);
  bool has(std::string_view name) const;

 private:
  std::vector<std::string> names_;
};

/// A lab's transcripts, one a line or in a table beside their genes. An accession that the pack
/// lacks is an error, since the gene would otherwise be reported on another transcript unnoticed.
std::vector<std::string> read_transcript_list(io::Source& source, const pack::Pack* pack);

/// The same list, line for line, with nothing but its transcripts' names, and so safe to store.
std::string transcript_names(io::Source& source, const pack::Pack* pack);

/// Says which of a pack's transcripts stand for their genes.
class TranscriptChoice {
 public:
  explicit TranscriptChoice(const TranscriptList& list) : list_(list) {}
  Standing standing_of(const pack::Transcript& transcript) const;
  bool is_preferred(const pack::Transcript& transcript, pack::PackCursor& genome,
                    pack::ContigId contig);
  /// Of one that is preferred: whether no tag or list chose it over others with another protein.
  bool is_fallback(const pack::Transcript& transcript) const {
    return transcript.number < verdicts_.size() &&
           verdicts_[transcript.number] == Verdict::fallback;
  }

 private:
  enum class Verdict : uint8_t { unknown, passed_over, preferred, fallback };

  const TranscriptList& list_;
  std::vector<Verdict> verdicts_;  ///< by transcript number
  std::vector<const pack::Transcript*> siblings_;
};

/// Below 0 if `a` is the one to report, above 0 if `b` is, and 0 if nothing here tells them apart.
int compare_for_report(const Effect& a, const Effect& b);

}  // namespace varfed::annotate
