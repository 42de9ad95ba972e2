#pragma once

#include "annotate/annotations.hpp"
#include "annotate/normaliser.hpp"
#include "annotate/spliced.hpp"
#include "protein/finder.hpp"

namespace varfed::annotate {

/// A small variant among its neighbours, in the direction of its reported transcript.
struct Surroundings {
  static constexpr int64_t flank = 32;

  const Spliced* spliced = nullptr;  ///< null between genes, where the strand is the forward one
  Strand strand;
  Change change;
  std::string_view before;  ///< a flank, the REF bases and a flank
  std::string_view after;   ///< the same with ALT
};

/// Describes alleles from a pack or, with none, from their annotations. Each thread needs its own.
class Annotator {
 public:
  Annotator(const pack::Pack* pack, const io::VcfHeader& header,
            const std::vector<std::string>& transcripts);
  Annotator(const Annotator&) = delete;
  Annotator& operator=(const Annotator&) = delete;

  /// "pack", the INFO key that it reads, or nothing.
  std::string_view source() const { return genome_ ? "pack" : annotations_.key(); }
  pack::PackCursor* genome() { return genome_ ? &*genome_ : nullptr; }

  /// The calls below are about this allele, until the next.
  /// The effect on `named`, if one is given, is reported in place of the worst.
  const AnnotatedAllele& annotate(const io::Allele& allele,
                                  const pack::Transcript* named = nullptr);
  /// Takes a protein change that has no allele in its place. The annotator must have no pack.
  const AnnotatedAllele& adopt(const Effect& effect, std::string_view contig,
                               std::string_view protein_name);
  const AnnotatedAllele& annotated() const { return annotated_; }
  std::span<const Effect> all_effects();
  const Hgvs& hgvs(const Effect& effect);

  /// The first residue that the allele changes, in the protein profiles; empty if they lack it.
  protein::Place profile_place();
  protein::ProfileFinder& profiles() { return profiles_; }

  /// These need a pack, and an effect that came from it.
  const Spliced& spliced(const Effect& effect) {
    return spliced_.get(*effect.model, *genome_, contig());
  }
  bool has_fallback_transcript(const Effect& effect) const {
    return choice_.is_fallback(*effect.model);
  }
  pack::ContigId contig() const { return normaliser_.contig(); }
  const Surroundings& surroundings() {
    if (!has_surroundings_) find_surroundings();
    return surroundings_;
  }

 private:
  void find_neighbours();
  void predict_effects(bool preferred);
  void report_worst();
  void report_on(const pack::Transcript& named);
  void list_deleted_genes();
  void find_surroundings();

  std::optional<pack::PackCursor> genome_;
  TranscriptList list_;
  TranscriptChoice choice_;
  Normaliser normaliser_;
  AnnotationReader annotations_;
  SplicedCache spliced_;
  protein::ProfileFinder profiles_;

  // The transcripts near a stretch of the genome, which the next variants will probably lie in.
  pack::ContigId stretch_contig_ = 0;
  Range stretch_ = {1, 0};
  std::vector<const pack::Transcript*> found_;
  std::array<std::vector<const pack::Transcript*>, 2> neighbours_;  ///< passed over, and preferred

  io::Allele allele_;
  AnnotatedAllele annotated_;
  std::vector<Effect> effects_;
  bool has_all_effects_ = false;
  std::vector<std::string_view> genes_;
  Surroundings surroundings_;
  bool has_surroundings_ = false;
  Hgvs hgvs_;

  std::string oriented_alt_;
  std::vector<char> surrounding_bases_;
};

}  // namespace varfed::annotate
