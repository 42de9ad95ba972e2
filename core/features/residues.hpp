#pragma once

#include <array>

#include "protein/profile.hpp"

namespace varfed::features {

using protein::residue_count;
using protein::residue_index;
using protein::residue_letters;

struct Residue {
  // FATHMM-XF's six.
  float weight;      ///< daltons, of the free amino acid
  float hydropathy;  ///< Kyte and Doolittle 1982
  float occurrence;  ///< per cent of residues in proteins
  float pk_carboxyl;
  float pk_amino;
  float isoelectric_point;
  // Grantham 1974.
  float composition;
  float polarity;
  float volume;

  float charge;
  float helix;  ///< propensities of Chou and Fasman 1978
  float sheet;
  float disorder;  ///< TOP-IDP, Campen et al. 2008
};

extern const std::array<Residue, residue_count> residues;

/// These take places in `residue_letters`.
int blosum62(size_t a, size_t b);
/// From Grantham's formula. His printed table rounds, and differs by up to 1 (Asp-Trp by 10).
float grantham(size_t a, size_t b);

}  // namespace varfed::features
