#pragma once

#include <string>

#include "annotate/annotator.hpp"

// ClinGen's decision tree for PVS1 (Abou Tayoun et al. 2018, Hum Mutat 39:1517), as far as a
// transcript's sequence can answer it. Whether losing the gene causes disease, and whether a lost
// region is critical, are for the user to judge.
namespace varfed::score {

enum class Pvs1 : uint8_t { none, supporting, moderate, strong, very_strong };

struct LossOfFunction {
  enum class Outcome : uint8_t {
    none,     ///< it is no such variant
    unknown,  ///< an annotation names the consequence, and too little else
    decay,
    gene_deleted,
    escapes_decay,
    in_frame,             ///< exons are skipped or deleted, and the frame holds
    splice_site_rescued,  ///< by another within 20 bases, which keeps the frame
    outside_coding,       ///< a splice site of an intron in a UTR, or of an RNA gene
    start_lost,
  };

  Outcome outcome = Outcome::none;
  bool by_splicing = false;  ///< the outcome is that of skipping the exon
  /// Of the protein's residues; 0 where that is not known, or no protein is expected.
  float share_lost = 0;

  Pvs1 strength() const;
  /// Whether the protein may well work, so that the consequence alone does not make it damaging.
  bool is_doubtful() const;
  /// The outcome in words, for a note; nothing for `none`.
  void append_words(std::string& out) const;
};

/// Of the annotator's allele, in its reported transcript.
LossOfFunction judge_loss_of_function(annotate::Annotator& annotator);

}  // namespace varfed::score
