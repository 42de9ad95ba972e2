#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace varfed::rank {

/// A term's place in Ontology::terms.
using TermId = uint16_t;

// The release of January 2025 has 19,000 terms with up to 5 parents and 43 ancestors, and its
// busiest gene has 29 diseases.
inline constexpr size_t most_terms = 65'000;
inline constexpr size_t most_parents = 32;
inline constexpr size_t most_ancestors = 500;
inline constexpr size_t most_gene_diseases = 1000;

struct Term {
  uint32_t number = 0;  ///< 1250 for HP:0001250
  std::string name;
  std::vector<std::string> synonyms;
  std::vector<TermId> parents;
  /// Its information content: minus the log of the share of patients, over all diseases, who have
  /// it or a narrower term.
  float information = 0;
  /// False for a term that is no sign or symptom, such as an age of onset.
  bool is_abnormality = false;

  std::string id() const;
};

struct Disease {
  /// The numbers are stored.
  enum Trait : uint8_t {
    dominant = 1,  ///< one altered copy is enough, in a woman too if the gene is on X
    recessive = 2,
    mitochondrial = 4,
    incomplete_penetrance = 8,
  };

  std::string id;  ///< "OMIM:154700" or "ORPHA:558"
  std::string name;
  uint8_t traits = 0;
  std::vector<std::string> genes;
  /// Its signs, and the percentage of patients who have each: 0 where it is known to be absent.
  std::vector<TermId> signs;
  std::vector<uint8_t> percents;
  /// 1 where a percentage comes from enough patients to be quoted.
  std::vector<uint8_t> quotable;
};

/// The Human Phenotype Ontology, with the diseases that have a known gene.
struct Ontology {
  std::string release;      ///< such as "2025-01-16"
  std::vector<Term> terms;  ///< each after its parents
  std::vector<Disease> diseases;
  /// Every term's number, with the former numbers that were merged into it.
  std::map<uint32_t, TermId> by_number;
  /// Places in `diseases`, by `gene_key`.
  std::map<std::string, std::vector<uint32_t>, std::less<>> by_gene;

  /// By an id such as "HP:0001250" or "hp_0001250".
  std::optional<TermId> find(std::string_view id) const;
  std::span<const uint32_t> diseases_of(std::string_view gene) const;
  /// The term and all the broader ones.
  std::vector<TermId> lineage(TermId term) const;
};

/// A symbol in upper case: files differ over C9orf72 and C9ORF72.
std::string gene_key(std::string_view symbol);
/// The number in an id such as "HP:0001250".
std::optional<uint32_t> term_number(std::string_view id);

/// From the three files of a release: hp.obo, phenotype.hpoa and genes_to_phenotype.txt.
Bytes compile_ontology(io::Source& terms, io::Source& annotations, io::Source& genes);
Bytes save_ontology(const Ontology& ontology);
Ontology load_ontology(io::Source& compiled);
/// The compiled release that comes with varfed. Only native programs link it, from
/// cmake/bundled_ontology.cmake.
std::string_view bundled_ontology();

struct FoundTerm {
  TermId term = 0;
  std::string_view wording;  ///< the name or synonym that matched
};

/// The form in which wordings are compared: in lower case, with one space before each word.
void spell_plainly(std::string_view wording, std::string& plain);

/// The abnormalities whose id, name or synonym fits what was typed, best first. Words may come in
/// any order and be cut short.
std::vector<FoundTerm> search_terms(const Ontology& ontology, std::string_view typed, size_t most);

}  // namespace varfed::rank
