#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "annotate/annotator.hpp"
#include "pack/known.hpp"

namespace varfed::annotate {

/// What is already known of an allele, from the pack or the input. No feature can reach it.
struct Known {
  std::optional<double> frequency;  ///< in a reference population, never in the file's own cohort
  uint32_t rsid = 0;
  pack::ClinvarRecord clinvar;

  /// The reviewed pathogenic missense variants of this residue, other than itself, by their
  /// protein names joined by "&".
  std::string_view same_residue;
  bool same_change_is_pathogenic = false;  ///< one of those makes the same amino acid
  bool other_change_is_pathogenic = false;

  /// ClinVar's class for the reference's own bases here, where it has one.
  pack::Significance reference_class = pack::Significance::none;

  // Other predictors' scores, where the input has them.
  std::optional<double> revel;
  std::optional<double> spliceai;
  std::optional<double> alphamissense;
};

/// Finds what an annotator has written into a VCF, as INFO keys or as fields of CSQ or ANN.
class FactsInFile {
 public:
  explicit FactsInFile(const io::VcfHeader& header);
  FactsInFile(const FactsInFile&) = delete;
  FactsInFile& operator=(const FactsInFile&) = delete;

  /// `variant` is null for an allele that could not be normalised. The disease's name lasts until
  /// the next call.
  void add(const io::Allele& allele, const Variant* variant, Known& known);

  enum class Fact : uint8_t;

 private:
  void add_from_info(const io::Allele& allele, Known& known);
  void take(Fact fact, std::string_view value, Known& known);

  TranscriptList no_transcripts_{std::vector<std::string>()};
  AnnotationReader annotations_;
  std::vector<std::pair<std::string, Fact>> info_keys_;
  std::vector<std::pair<size_t, Fact>> fields_;  ///< in order of their place in an entry
  bool declares_nothing_ = false;
  std::optional<double> highest_subpopulation_;
  std::string disease_;
};

/// Fills in `same_residue` for the missense variant that `annotator` last annotated from its pack.
/// `names` then holds the text.
void add_same_residue(Annotator& annotator, std::string& names, Known& known);

}  // namespace varfed::annotate
