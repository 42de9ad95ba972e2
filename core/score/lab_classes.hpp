#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "score/result.hpp"

namespace varfed::score {

inline constexpr size_t most_lab_rows = 1'000'000;

/// From "benign" for 1 to "pathogenic" for 5.
std::string_view class_name(int acmg_class);
/// ClinVar's class on that scale; 0 where it says nothing of pathogenicity.
int8_t acmg_class_of(pack::Significance significance);

/// The classes that a lab has given before. Like ClinVar's, they never reach a score.
class LabClasses {
 public:
  /// A table of variants or names with a column of classes, and perhaps one of dates. `reference`
  /// gives the pack and the transcripts.
  LabClasses(io::Source& sheet, const annotate::Input& reference);

  /// `same_codon` points into `buffer`.
  LabFacts find(const io::Allele& allele, const annotate::AnnotatedAllele& annotated,
                std::string& buffer) const;

  size_t size() const { return variants_.size(); }
  /// The rows that were left out, and why.
  const std::vector<std::string>& notes() const { return notes_; }
  /// A sentence for each class that a reviewed record of the pack's ClinVar contradicts.
  std::vector<std::string> contradictions() const;

 private:
  struct Row;
  struct Classified {
    uint64_t key = 0;
    std::string title, protein_change, history;
    int8_t acmg_class = 0;
    pack::Significance clinvar = pack::Significance::none;
    uint8_t stars = 0;
  };

  size_t add_variant(const io::Allele& allele, const annotate::AnnotatedAllele& annotated,
                     annotate::AlleleStream& stream);
  void add_histories(std::vector<Row>& rows);

  std::vector<Classified> variants_;
  std::unordered_map<uint64_t, size_t> by_key_;
  std::unordered_map<uint64_t, std::vector<size_t>> by_residue_;
  std::vector<std::string> notes_;
};

}  // namespace varfed::score
