#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "annotate/consequence.hpp"
#include "base/quick_text.hpp"
#include "base/random.hpp"

namespace varfed::pack {
struct Transcript;
}

namespace varfed::annotate {

/// Deletions of this many bases or more are judged by what they remove, not by their sequence.
inline constexpr int64_t large_deletion = 50;

/// A change in its one spelling: upper case, without the bases that REF and ALT share and, where
/// the genome is at hand, as far to the left as it can lie.
struct Variant {
  std::string_view contig;  ///< canonical, such as "17" or "MT"
  int64_t start = 0;        ///< the bases replaced, 0-based and half-open; none for an insertion
  int64_t end = 0;
  std::string_view ref;  ///< empty for an insertion, and for a large deletion
  std::string_view alt;

  int64_t length_change() const { return static_cast<int64_t>(alt.size()) - (end - start); }
  /// False for a change that is known by its protein alone, which has at most a contig.
  bool is_placed() const { return start != end || !alt.empty(); }
  bool is_snv() const { return end - start == 1 && alt.size() == 1; }
  bool is_insertion() const { return start == end; }
  bool is_deletion() const { return alt.empty(); }
  bool is_large_deletion() const { return length_change() <= -large_deletion; }
  /// A hash that is the same for every spelling of the variant, on every platform.
  uint64_t identity() const { return hash_text(alt, mix(mix(hash_text(contig), start), end)); }
};

/// What a variant does to one transcript. Numbers count from 1, and 0 means none or unknown.
struct Effect {
  std::string_view gene;  ///< empty between genes
  std::string_view transcript;
  Terms terms = 0;
  int8_t strand = 0;       ///< +1 or -1
  bool preferred = false;  ///< whether its transcript is one that stands for its gene
  /// It lies in a coding sequence whose gene model does not translate, so what it does is unknown.
  bool broken_frame = false;
  char ref_residue = 0;  ///< at `protein_position`, in one letter; '*' for a stop
  char alt_residue = 0;  ///< what an SNV, or a missense change of that residue alone, makes of it
  /// How far 3' of its one spelling the transcript reads an indel in a repeat, where that matters.
  int32_t shift = 0;
  int32_t exon = 0;  ///< the first exon touched, in the gene's direction
  int32_t last_exon = 0;
  int32_t intron = 0;  ///< where it touches no exon
  int32_t exon_count = 0;
  int32_t cds_position = 0;      ///< the first coding base touched
  int32_t protein_position = 0;  ///< the first residue that changes, or else the first touched
  int32_t protein_length = 0;    ///< without the stop

  const pack::Transcript* model = nullptr;  ///< null when the effect comes from an annotation
  std::string_view annotation;              ///< else its entry in CSQ, ANN or BCSQ

  Impact impact() const { return impact_of(terms); }
};

/// Such as "c.5266dup" and "p.Gln1756ProfsTer74". Either may be empty.
struct Hgvs {
  QuickText coding;
  QuickText protein;
};

/// Why an allele has no score.
enum class Problem : uint8_t {
  none,
  unsupported,     ///< a duplication, an inversion, a breakend, a long insertion
  invalid_allele,  ///< letters that are not bases, ALT equal to REF, a place off the contig
  unknown_contig,
  no_sequence,    ///< the pack has no bases here, which says nothing about the build
  ref_mismatch,   ///< many of these mean that the file and the pack are of different builds
  no_annotation,  ///< there is no pack, and no CSQ, ANN or BCSQ entry for this allele
  unreadable,     ///< a line that holds no variant, or a name that stands for none
  broken_frame,   ///< its transcript's coding sequence does not translate
  no_model,       ///< found by the scorer: no submodel takes this class with the data at hand
};

/// What is known of one allele. Its views last until the next allele is annotated.
struct AnnotatedAllele {
  Problem problem = Problem::none;
  std::string_view note;  ///< the problem in words; the fields below then mean nothing
  Variant variant;
  Effect effect;  ///< the one to report: the worst over the preferred transcripts of all genes
  /// For a large deletion, every gene that it overlaps, in the genome's order.
  std::span<const std::string_view> genes;

  bool scorable() const { return problem == Problem::none; }
};

}  // namespace varfed::annotate
