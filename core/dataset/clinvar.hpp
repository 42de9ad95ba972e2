#pragma once

#include "io/lines.hpp"

namespace varfed::dataset {

/// What became of the alleles of ClinVar's VCF.
struct ClinvarCounts {
  uint64_t pathogenic = 0;
  uint64_t benign = 0;
  uint64_t unlabelled = 0;     ///< uncertain, conflicting or not classified
  uint64_t contradicted = 0;   ///< by one of their submissions
  uint64_t no_submission = 0;  ///< none has the VCF's classification
};

/// Writes a labelled table with a row for each pathogenic or benign allele of ClinVar's VCF. Its
/// site and date are those of the first submission to classify it so, from submission_summary.
ClinvarCounts write_clinvar_table(io::LineReader& vcf, io::LineReader& submissions, io::Sink& sink);

}  // namespace varfed::dataset
