#pragma once

#include <optional>
#include <string>
#include <vector>

#include "score/scorer.hpp"

// Every possible missense change of a protein. Each is scored by its name, so it gets what a user
// gets who pastes that name.
namespace varfed::score {

struct NamedProtein {
  std::string gene;
  std::string transcript;  ///< empty for the isoform that the profiles prefer
  std::string sequence;    ///< 'X' where it is not known
};

/// That of the annotator's allele: its transcript's, or else its gene's in the profiles.
std::optional<NamedProtein> protein_of(annotate::Annotator& annotator);

struct MissenseScore {
  float score = 0;
  model::Call call = model::Call::uncertain;
};

/// For each of `count` residues from `first`, which counts from 0, a score for each of
/// protein::residue_letters. There is none for the residue itself, or where no model has the data.
/// The scorer's input must have no header of its own.
std::vector<std::optional<MissenseScore>> score_missense(Scorer& scorer, const NamedProtein& named,
                                                         size_t first, size_t count);

}  // namespace varfed::score
