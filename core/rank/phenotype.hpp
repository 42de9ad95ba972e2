#pragma once

#include <string>
#include <vector>

#include "rank/family.hpp"
#include "rank/ontology.hpp"

namespace varfed::rank {

inline constexpr size_t most_observed_terms = 200;
inline constexpr size_t most_excluded_terms = 2000;

/// The signs that the proband has, and those that were looked for and are absent.
struct Phenotype {
  std::vector<TermId> observed;
  std::vector<TermId> excluded;
  Sex sex = Sex::unknown;  ///< where a phenopacket states it
};

/// A GA4GH phenopacket in JSON, or a list of ids and names. In a list, "!HP:0001250", "no seizure"
/// and whatever follows "Excluded:" are excluded. `notes` gains what was not used, and why.
Phenotype read_phenotype(io::Source& source, const Ontology& ontology,
                         std::vector<std::string>& notes);

/// Drops repeats, terms that are no signs, and exclusions that an observed term contradicts.
void settle_terms(Phenotype& phenotype, const Ontology& ontology, std::vector<std::string>& notes);

}  // namespace varfed::rank
