#pragma once

#include <optional>
#include <string>
#include <vector>

#include "annotate/name_locator.hpp"
#include "annotate/transcript_choice.hpp"
#include "protein/finder.hpp"

namespace varfed::annotate {

/// What a name stands for: alleles, a change of a protein alone, or else a problem.
struct Resolution {
  Problem problem = Problem::none;
  std::string note;                              ///< the problem in words, or what was assumed
  std::vector<SpeltAllele> alleles;              ///< an rsID may have several
  const pack::Transcript* transcript = nullptr;  ///< on which the name was read

  std::optional<Effect> protein_effect;
  std::string protein_name;
  std::vector<pack::KnownFacts> facts_of_readings;  ///< of each allele that would give it
  std::string_view contig;                          ///< of that protein's gene, if the pack has it
};

/// Finds the variants that HGVS names and rsIDs stand for. Each thread needs its own.
class NameResolver {
 public:
  /// Without a pack, only protein changes and substitutions in the genome are resolved.
  NameResolver(const pack::Pack* pack, const std::vector<std::string>& transcripts);
  NameResolver(const NameResolver&) = delete;
  NameResolver& operator=(const NameResolver&) = delete;

  /// Takes what io::VariantName writes. The answer lasts until the next call.
  const Resolution& resolve(std::string_view written);

 private:
  /// A transcript under one of its accessions or its gene's symbol.
  struct Entry {
    uint64_t key = 0;
    const pack::Transcript* transcript = nullptr;
    pack::ContigId contig = 0;
    bool preferred = false;
  };

  void resolve_rsid();
  void resolve_genomic(const io::DnaChange& change);
  void resolve_on_transcript(const io::DnaChange& change);
  void resolve_protein(const io::ResidueChange& change);
  bool resolve_protein_in_pack(const io::ResidueChange& change);
  void choose_among(const Spliced& spliced, const io::ResidueChange& change);

  std::vector<Entry> look_up(std::string_view name);
  std::vector<Entry> named_transcripts();
  std::vector<Entry> transcripts_of_gene();
  const Spliced& spliced_of(const Entry& entry);
  void use(const Entry& entry);
  void add_note(std::string_view note);

  std::optional<pack::PackCursor> genome_;
  TranscriptList list_;
  TranscriptChoice choice_;
  SplicedCache spliced_;
  protein::ProfileFinder profiles_;
  std::vector<Entry> index_;  ///< in order of key; made when it is first needed
  bool is_indexed_ = false;

  std::string written_;
  io::VariantName name_;
  std::optional<io::ResidueChange> stated_protein_;
  Resolution resolution_;
};

}  // namespace varfed::annotate
