#pragma once

#include <cstdint>
#include <string_view>

#include "annotate/consequence.hpp"
#include "base/quick_text.hpp"

namespace varfed::pack {
struct Transcript;
}

namespace varfed::annotate {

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

}  // namespace varfed::annotate
