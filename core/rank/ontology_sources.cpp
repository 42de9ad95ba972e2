// Reads the files of a release of the Human Phenotype Ontology.
#include <algorithm>
#include <cmath>

#include "base/exact_math.hpp"
#include "base/strings.hpp"
#include "io/lines.hpp"
#include "rank/ontology.hpp"

namespace varfed::rank {
namespace {

constexpr size_t most_lines = 5'000'000;
constexpr uint32_t phenotypic_abnormality = 118;

struct Stanza {
  Term term;
  std::vector<uint32_t> parents, former_numbers;
  std::optional<uint32_t> replaced_by;
  bool is_obsolete = false;
  bool is_entered = false;
};
using Stanzas = std::map<uint32_t, Stanza>;

bool next_line(io::LineReader& lines, std::string_view& line) {
  if (lines.line_number() > most_lines) lines.fail("the limit is {} lines", most_lines);
  return lines.next(line);
}

void read_tag(std::string_view key, std::string_view value, Stanza& stanza) {
  const auto number = term_number(value.substr(0, 10));
  if (key == "name") stanza.term.name = value;
  if (key == "is_obsolete") stanza.is_obsolete = value == "true";
  if (key == "replaced_by") stanza.replaced_by = number;
  if (key == "is_a" && number) stanza.parents.push_back(*number);
  if (key == "alt_id" && number) stanza.former_numbers.push_back(*number);
  if (key == "synonym") {
    take_until(value, '"');
    const std::string_view synonym = take_until(value, '"');
    if (!equal_ignoring_case(synonym, stanza.term.name)) stanza.term.synonyms.emplace_back(synonym);
  }
}

/// Appends a term after its ancestors.
TermId place(Stanzas& stanzas, uint32_t number, size_t depth, const std::string& source,
             Ontology& ontology) {
  const auto placed = ontology.by_number.find(number);
  if (placed != ontology.by_number.end()) return placed->second;
  const auto found = stanzas.find(number);
  if (found == stanzas.end()) throw Error("{} lacks HP:{:07}, which is a parent", source, number);
  Stanza& stanza = found->second;
  if (stanza.is_entered || depth > most_ancestors) {
    throw Error("{}: the parents of HP:{:07} never end", source, number);
  }
  stanza.is_entered = true;
  for (const uint32_t parent_number : stanza.parents) {
    const TermId parent = place(stanzas, parent_number, depth + 1, source, ontology);
    stanza.term.parents.push_back(parent);
    stanza.term.is_abnormality |=
        parent_number == phenotypic_abnormality || ontology.terms[parent].is_abnormality;
  }
  stanza.term.number = number;
  ontology.terms.push_back(stanza.term);
  return ontology.by_number[number] = static_cast<TermId>(ontology.terms.size() - 1);
}

void read_terms(io::Source& source, Ontology& ontology) {
  io::LineReader lines(source);
  Stanzas stanzas;
  Stanza* stanza = nullptr;
  for (std::string_view line; next_line(lines, line);) {
    if (line.starts_with('[')) stanza = nullptr;
    const std::string_view key = take_until(line, ':');
    const std::string_view value = trim(line);
    if (key == "data-version") ontology.release = value.substr(value.rfind('/') + 1);
    if (key == "id" && term_number(value)) stanza = &stanzas[*term_number(value)];
    if (stanza != nullptr) read_tag(key, value, *stanza);
    if (stanza != nullptr && stanza->parents.size() > most_parents) {
      lines.fail("a term is over the limit of {} parents", most_parents);
    }
    if (stanzas.size() > most_terms) lines.fail("the limit is {} terms", most_terms);
  }
  if (!stanzas.contains(phenotypic_abnormality)) {
    throw Error("{} is not the ontology's hp.obo: it lacks HP:0000118", source.name());
  }
  for (const auto& [number, read] : stanzas) {
    if (!read.is_obsolete) place(stanzas, number, 0, source.name(), ontology);
  }
  for (const auto& [number, read] : stanzas) {
    const auto current = ontology.by_number.find(read.replaced_by.value_or(number));
    if (current == ontology.by_number.end()) continue;
    ontology.by_number.emplace(number, current->second);
    for (const uint32_t former : read.former_numbers) {
      ontology.by_number.emplace(former, current->second);
    }
  }
}

/// Calls `use` with the cells of each row under `names`.
template <class Use>
void read_columns(io::Source& source, const std::vector<std::string_view>& names, const Use& use) {
  io::LineReader lines(source);
  std::vector<size_t> columns;
  std::vector<std::string_view> cells, wanted;
  for (std::string_view line; next_line(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    split(line, '\t', cells);
    if (columns.empty()) {
      for (const std::string_view name : names) {
        columns.push_back(static_cast<size_t>(std::ranges::find(cells, name) - cells.begin()));
        if (columns.back() == cells.size()) lines.fail("there is no column {}", quote(name));
      }
      continue;
    }
    wanted.clear();
    for (const size_t column : columns) {
      if (column >= cells.size()) lines.fail("the row is cut short");
      wanted.push_back(cells[column]);
    }
    use(wanted);
  }
}

/// Patients with a sign among those examined. A frequency in words counts as a few patients.
struct Cohort {
  double with_sign = 0;
  double examined = 0;

  void add(std::string_view frequency) {
    // The middles of the ranges from "Obligate", HP:0040280, to "Excluded".
    constexpr double named[] = {1, 0.895, 0.545, 0.17, 0.025, 0};
    const uint32_t name = term_number(frequency).value_or(0) - 40280;
    std::string_view denominator = frequency;
    const auto count = parse_number(take_until(denominator, '/'));
    const auto total = parse_number(denominator);
    double share = name < std::size(named) ? named[name] : 0.5;
    double patients = frequency.empty() ? 1 : 20;
    if (count && total && *total >= 1 && *total < 1e9) {
      share = *count / *total;
      patients = *total;
    } else if (frequency.ends_with('%')) {
      share = parse_number(frequency.substr(0, frequency.size() - 1)).value_or(50) / 100;
    }
    with_sign += std::clamp(share, 0.0, 1.0) * patients;
    examined += patients;
  }
  /// One patient of one does not make a sign obligate.
  uint8_t percent() const {
    if (with_sign == 0) return 0;
    return static_cast<uint8_t>(std::ceil(100 * (with_sign + 0.5) / (examined + 1)));
  }
};

uint8_t traits_of(uint32_t number) {
  switch (number) {
    case 6:      // autosomal dominant
    case 1423:   // X-linked dominant
    case 12274:  // with paternal imprinting
    case 12275:  // with maternal imprinting
    case 34340:  // pseudoautosomal dominant
      return Disease::dominant;
    case 7:      // autosomal recessive
    case 1419:   // X-linked recessive
    case 1450:   // Y-linked
    case 34341:  // pseudoautosomal recessive
      return Disease::recessive;
    case 1417:   // X-linked
    case 32113:  // semidominant
      return Disease::dominant | Disease::recessive;
    case 1427:
      return Disease::mitochondrial;
    case 3829:
    case 3831:  // age-related onset
      return Disease::incomplete_penetrance;
    default:
      return 0;
  }
}

using Diseases = std::map<std::string, Disease, std::less<>>;

Diseases read_diseases(io::Source& source, const Ontology& ontology) {
  Diseases diseases;
  std::map<std::pair<Disease*, TermId>, Cohort> cohorts;
  read_columns(source, {"database_id", "disease_name", "qualifier", "hpo_id", "frequency"},
               [&](const std::vector<std::string_view>& cells) {
                 const auto term = ontology.find(cells[3]);
                 if (!term) return;
                 Disease& disease = diseases[std::string(cells[0])];
                 if (disease.id.empty()) disease = {std::string(cells[0]), std::string(cells[1])};
                 const bool is_absent = cells[2] == "NOT";
                 if (!is_absent) disease.traits |= traits_of(ontology.terms[*term].number);
                 if (!ontology.terms[*term].is_abnormality) return;
                 cohorts[{&disease, *term}].add(is_absent ? "0/1" : cells[4]);
               });
  if (cohorts.empty()) throw Error("{} annotates no disease with a sign", source.name());
  for (const auto& [key, cohort] : cohorts) {
    key.first->signs.push_back(key.second);
    key.first->percents.push_back(cohort.percent());
    key.first->quotable.push_back(cohort.examined >= 10 ? 1 : 0);
  }
  return diseases;
}

void measure_information(const Diseases& diseases, const std::string& source, Ontology& ontology) {
  std::vector<std::vector<TermId>> lineages;
  for (size_t term = 0; term < ontology.terms.size(); ++term) {
    lineages.push_back(ontology.lineage(static_cast<TermId>(term)));
    if (lineages.back().size() > most_ancestors) {
      throw Error("{}: a term is over the limit of {} ancestors", source, most_ancestors);
    }
  }
  std::vector<uint64_t> percents(ontology.terms.size());
  std::vector<uint8_t> highest(ontology.terms.size());
  for (const auto& [id, disease] : diseases) {
    for (size_t sign = 0; sign < disease.signs.size(); ++sign) {
      for (const TermId term : lineages[disease.signs[sign]]) {
        const uint8_t percent = std::max(highest[term], disease.percents[sign]);
        percents[term] += percent - highest[term];
        highest[term] = percent;
      }
    }
    for (const TermId sign : disease.signs) {
      for (const TermId term : lineages[sign]) highest[term] = 0;
    }
  }
  // One disease is added to each count, so that a term which none has is rare, not impossible.
  for (size_t term = 0; term < ontology.terms.size(); ++term) {
    const double count = static_cast<double>(percents[term]) / 100 + 1;
    ontology.terms[term].information =
        static_cast<float>(exact::log(static_cast<double>(diseases.size() + 1) / count));
  }
}

}  // namespace

Bytes compile_ontology(io::Source& terms, io::Source& annotations, io::Source& genes) {
  Ontology ontology;
  read_terms(terms, ontology);
  Diseases diseases = read_diseases(annotations, ontology);
  measure_information(diseases, terms.name(), ontology);
  read_columns(genes, {"gene_symbol", "disease_id"}, [&](const auto& cells) {
    const auto disease = diseases.find(cells[1]);
    if (disease == diseases.end() || cells[0] == "-" || cells[0].empty()) return;
    std::vector<std::string>& symbols = disease->second.genes;
    std::string symbol = gene_key(cells[0]);
    if (symbols.empty() || symbols.back() != symbol) symbols.push_back(std::move(symbol));
  });
  for (auto& [id, disease] : diseases) {
    std::ranges::sort(disease.genes);
    disease.genes.erase(std::ranges::unique(disease.genes).begin(), disease.genes.end());
    if (!disease.genes.empty()) ontology.diseases.push_back(std::move(disease));
  }
  if (ontology.diseases.empty()) throw Error("{} gives no disease a gene", genes.name());
  return save_ontology(ontology);
}

}  // namespace varfed::rank
