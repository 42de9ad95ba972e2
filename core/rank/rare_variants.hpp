#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "annotate/consequence.hpp"
#include "base/bytes.hpp"
#include "model/verdict.hpp"
#include "rank/sample_checks.hpp"
#include "score/loss_of_function.hpp"

namespace varfed::rank {

/// The most that an allele may have in a population, to cause a recessive and a dominant disease
/// (Pedersen et al. 2021). One that is reported as pathogenic may have more.
inline constexpr float recessive_frequency = 0.01F;
inline constexpr float dominant_frequency = 0.001F;
/// Above this, ACMG takes an allele for benign.
inline constexpr float stand_alone_frequency = 0.05F;
/// A SpliceAI score that is evidence of damage (Walker et al. 2023).
inline constexpr float splicing_score = 0.2F;

/// How much of a gene a structural variant takes.
enum class Overlap : uint8_t { inside, one_end, whole };

/// A gene that an allele changes. A negative number is one that the pack lacks.
struct GeneFacts {
  float pli = -1;
  float loeuf = -1;
  float haploinsufficiency = -1;  ///< pHaplo and pTriplo (Collins et al. 2022)
  float triplosensitivity = -1;
  Overlap overlap = Overlap::inside;
};

struct ChangedGene : GeneFacts {
  std::string symbol;
};

/// What ClinVar or the lab says of an allele.
struct Reported {
  int8_t acmg_class = 0;  ///< from 1 for benign to 5 for pathogenic; 0 for none
  uint8_t stars = 0;      ///< ClinVar's

  bool is_pathogenic() const { return acmg_class >= 4; }
  bool is_benign() const { return acmg_class == 1 || acmg_class == 2; }
};

struct AlleleFacts {
  uint64_t identity = 0;  ///< the same for every spelling
  uint64_t contig = 0;    ///< a hash of its canonical name
  int64_t start = 0;
  int64_t end = 0;
  uint32_t file = 0;  ///< the first that lists it, in the order of adding
  uint64_t row = 0;   ///< its place among that file's alleles
  AlleleKind kind = AlleleKind::small;
  Linkage linkage = Linkage::autosomal;
  annotate::Terms terms = 0;
  float score = 0;
  float gene_offset = 0;  ///< the part of the score's log odds that is its gene's alone
  model::Verdict verdict;
  score::LossOfFunction loss_of_function;
  float frequency = -1;
  float spliceai = -1;
  Reported clinvar;
  Reported lab;
  /// By ClinVar, for other variants that change this residue.
  bool same_change_is_pathogenic = false;
  bool other_change_is_pathogenic = false;

  bool is_reported_pathogenic() const { return clinvar.is_pathogenic() || lab.is_pathogenic(); }
};

struct RareAllele : AlleleFacts {
  std::vector<ChangedGene> genes;
  std::vector<std::string> cells;   ///< the text of each of score's columns
  std::vector<Genotype> genotypes;  ///< one for each sample
};

/// What became of the alleles that were read.
struct AlleleCounts {
  uint64_t read = 0;
  uint64_t not_analysed = 0;
  uint64_t common = 0;
  uint64_t harmless = 0;  ///< neither near a protein's change nor thought to be damaging
};

/// All that ranking needs of one or more files. It is small enough to rank again at a keystroke.
class RareVariants {
 public:
  std::vector<Sample> samples;
  std::vector<RareAllele> alleles;
  AlleleCounts counts;

  /// Adds the next part of file number `file`. Samples of one name are one person.
  void add(uint32_t file, RareVariants part);
  /// Call it after the last `add`.
  void finish();

  std::vector<std::string> sample_names() const;

  /// For passing between workers, never for storing.
  Bytes save() const;
  static RareVariants load(ByteView bytes);

 private:
  void match_structural_variants();

  std::unordered_map<uint64_t, size_t> by_identity_;
  std::vector<uint64_t> rows_;  ///< how many alleles each file has had
};

}  // namespace varfed::rank
