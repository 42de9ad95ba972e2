#include "rank/report.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "rank/evidence.hpp"
#include "score/columns.hpp"

namespace varfed::rank {
namespace {

/// The columns of `varfed score` that say which allele a row is. They stand before the reasons.
constexpr size_t locus_columns = 4;

struct TermLists {
  std::vector<std::string> matched, unexplained, contradicted;
};

TermLists list_terms(const Candidate& candidate, const Ranking& ranking) {
  TermLists lists;
  if (candidate.disease == nullptr) return lists;
  const std::vector<Term>& terms = ranking.ontology().terms;
  for (const TermMatch& match : ranking.matcher().explain(*candidate.disease)) {
    const std::string& term = terms[match.term].name;
    const std::string& sign = terms[match.sign].name;
    if (match.kind == TermMatch::Kind::unexplained) {
      lists.unexplained.push_back(term);
    } else if (match.kind == TermMatch::Kind::contradicted) {
      lists.contradicted.push_back(
          match.percent
              ? text("{} is excluded, and about {}% of patients have it", sign, *match.percent)
              : text("{} is excluded, and the disease has it", sign));
    } else {
      lists.matched.push_back(match.term == match.sign ? term : text("{} (as {})", term, sign));
    }
  }
  return lists;
}

std::string genotype_text(const FamilyAllele& one, size_t person) {
  const Genotype& genotype = one.genotypes[person];
  const Zygosity& zygosity = one.zygosities[person];
  std::string words = describe(genotype, zygosity, one.allele->linkage);
  if (genotype.depth >= 0 && genotype.balance >= 0) {
    words += text(" in {} of {} reads", std::lround(genotype.balance * genotype.depth),
                  std::lround(genotype.depth));
  }
  return zygosity.flaw == Flaw::none ? words
                                     : text("{} (doubtful: {})", words, describe(zygosity.flaw));
}

void append_row(const std::vector<std::string>& cells, std::string& out) {
  for (const std::string& cell : cells) {
    if (needs_spreadsheet_guard(cell) && !parse_number(cell)) out += '\'';
    out += cell.empty() ? "." : cell;
    out += '\t';
  }
  out.back() = '\n';
}

void add_result(const std::vector<std::string>& all, size_t first, size_t end,
                std::vector<std::string>& cells) {
  for (size_t column = first; column < end; ++column) {
    if (is_about_allele(score::columns[column].name)) cells.push_back(all[column]);
  }
}

std::string grouped(uint64_t count) {
  return count < 1000 ? text("{}", count) : text("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string counted(uint64_t count, std::string_view noun) {
  return text("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string in_words(Mode mode) {
  std::string words(name_of(mode));
  std::ranges::replace(words, '_', ' ');
  if (words[1] == ' ') words.replace(0, 2, words[0] == 'x' ? "X-" : "Y-");
  return mode == Mode::incomplete_penetrance ? "with " + words : words;
}

void add_count(std::vector<std::string>& parts, uint64_t count, std::string_view words) {
  if (count > 0) parts.push_back(text("{} {}", grouped(count), words));
}

}  // namespace

bool is_about_allele(std::string_view column) {
  return column != "gene" && column != "genotype" && column != "carried" && column != "depth" &&
         column != "zygosity";
}

std::string ranking_tsv(const Ranking& ranking) {
  std::vector<std::string> names;
  for (const score::Column& column : score::columns) names.emplace_back(column.name);
  std::vector<std::string> cells{"rank", "gene", "disease", "inheritance"};
  add_result(names, 0, locus_columns, cells);
  cells.insert(cells.end(), {"zygosity", "relatives", "candidate", "priority", "disease_id",
                             "matched_terms", "unexplained_terms", "supporting", "against"});
  add_result(names, locus_columns, names.size(), cells);
  std::string out;
  append_row(cells, out);

  const Family& family = ranking.question().family;
  for (size_t number = 1; const Candidate& candidate : ranking.candidates()) {
    const TermLists terms = list_terms(candidate, ranking);
    Reasons reasons = reasons_for(candidate, ranking);
    reasons.against.insert(reasons.against.end(), terms.contradicted.begin(),
                           terms.contradicted.end());
    const Disease none;
    const Disease& disease = candidate.disease != nullptr ? *candidate.disease : none;
    for (const FamilyAllele* one : candidate.alleles) {
      std::vector<std::string> relatives;
      for (size_t person = 1; person < family.size(); ++person) {
        relatives.push_back(text("{} {}: {}", name_of(family[person].role), family[person].sample,
                                 genotype_text(*one, person)));
      }
      cells = {text("{}", candidate.rank), candidate.gene->symbol, disease.name,
               std::string(name_of(candidate.segregation.mode))};
      add_result(one->allele->cells, 0, locus_columns, cells);
      cells.insert(cells.end(), {genotype_text(*one, 0), join(relatives, "; "), text("{}", number),
                                 text("{:.2f}", candidate.score), disease.id,
                                 join(terms.matched, "; "), join(terms.unexplained, "; "),
                                 join(reasons.supporting, "; "), join(reasons.against, "; ")});
      add_result(one->allele->cells, locus_columns, names.size(), cells);
      append_row(cells, out);
    }
    ++number;
  }
  return out;
}

std::vector<std::string> summary_lines(const Ranking& ranking) {
  const Question& question = ranking.question();
  const AlleleCounts& all = ranking.allele_counts();
  const ProbandCounts& own = ranking.counts();
  std::vector<std::string> lines, parts;
  for (const Person& person : question.family) {
    parts.push_back(text("{} ({}{}{}{})", person.sample, name_of(person.role),
                         person.role == Role::proband || person.status == Status::unknown
                             ? ""
                             : text(", {}", name_of(person.status)),
                         person.sex == Sex::unknown ? "" : ", ",
                         person.sex == Sex::unknown ? "" : name_of(person.sex)));
  }
  lines.push_back(text("Samples: {}", join(parts, ", ")));
  lines.push_back(text("Terms: {} observed and {} excluded, by the Human Phenotype Ontology of {}",
                       question.phenotype.observed.size(), question.phenotype.excluded.size(),
                       ranking.ontology().release));
  if (question.panel) {
    lines.push_back(text("Panel: {}, with {}", question.panel->name,
                         counted(question.panel->genes.size(), "gene")));
  }

  parts.clear();
  add_count(parts, all.not_analysed, "could not be analysed");
  add_count(parts, all.common, "are common");
  add_count(parts, all.harmless, "are unlikely to harm a gene");
  parts.push_back(text("the proband has {} of the rest", grouped(own.carried)));
  lines.push_back(text("Of {} alleles, {}", grouped(all.read), join(parts, ", ")));

  parts.clear();
  add_count(parts, own.off_panel, "outside the panel");
  uint64_t eligible = own.by_flaw[0];
  for (size_t flaw = 1; flaw < flaw_count; ++flaw) {
    if (question.keeps_doubtful) {
      eligible += own.by_flaw[flaw];
    } else {
      add_count(parts, own.by_flaw[flaw], text("for {}", describe(static_cast<Flaw>(flaw))));
    }
  }
  add_count(parts, eligible - own.ranked, "that fit no mode of inheritance");
  if (!parts.empty()) lines.push_back(text("Set aside: {}", join(parts, ", ")));

  parts.clear();
  for (size_t mode = 0; mode < mode_count; ++mode) {
    add_count(parts, own.by_mode[mode], in_words(static_cast<Mode>(mode)));
  }
  const auto& candidates = ranking.candidates();
  lines.push_back(candidates.empty()
                      ? "No allele is left to rank"
                      : text("Ranked {} in {}: {}", counted(own.ranked, "allele"),
                             counted(candidates.back().rank, "gene"), join(parts, ", ")));
  return lines;
}

}  // namespace varfed::rank
