#include "rank/ranking_json.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "rank/evidence.hpp"
#include "rank/report.hpp"
#include "score/columns.hpp"

namespace varfed::rank {
namespace {

using nlohmann::json;
using Strings = std::vector<std::string>;

template <class Value>
Value known(std::optional<Value> value, std::string_view what, const std::string& written) {
  if (!value) throw Error("{} is not {}", quote(written), what);
  return *value;
}

Person person_from(const json& given) {
  const auto role = given.at("role").get<std::string>();
  const std::string sex = given.value("sex", ""), status = given.value("status", "unaffected");
  return {given.at("sample"), known(parse_role(role), "a role", role),
          known(parse_sex(sex), "a sex", sex), known(parse_status(status), "a status", status)};
}

json unless_negative(float value) {
  return value < 0 ? json() : json(std::round(static_cast<double>(value) * 1000) / 1000);
}

json allele_json(const FamilyAllele& one, const Candidate& candidate, const Ranking& ranking) {
  json genotypes = json::array();
  for (size_t person = 0; person < one.genotypes.size(); ++person) {
    const Genotype& genotype = one.genotypes[person];
    const Zygosity& zygosity = one.zygosities[person];
    genotypes.push_back(
        {{"sample", ranking.question().family[person].sample},
         {"zygosity", describe(genotype, zygosity, one.allele->linkage)},
         {"depth", unless_negative(genotype.depth)},
         {"quality", unless_negative(genotype.quality)},
         {"balance", unless_negative(genotype.balance)},
         {"doubt", zygosity.flaw == Flaw::none ? json() : json(describe(zygosity.flaw))}});
  }
  return {{"key", key_of(*one.allele)},
          {"file", one.allele->file},
          {"row", one.allele->row},
          {"result", result_json(*one.allele)},
          {"genotypes", genotypes},
          {"criteria", suggestions_json(suggest_criteria(one, candidate, ranking))}};
}

json match_json(const TermMatch& match, const Ontology& ontology) {
  constexpr std::string_view kinds[] = {"same",    "narrower",    "broader",
                                        "related", "unexplained", "contradicted"};
  const bool has_sign = match.kind != TermMatch::Kind::unexplained;
  return {{"term", term_json(ontology.terms[match.term])},
          {"kind", kinds[static_cast<size_t>(match.kind)]},
          {"sign", has_sign ? term_json(ontology.terms[match.sign]) : json()},
          {"percent", match.percent ? json(*match.percent) : json()}};
}

}  // namespace

Question question_from_json(const json& asked, const RareVariants& variants,
                            const Ontology& ontology, std::vector<std::string>& notes) try {
  Question question{.keeps_doubtful = asked.value("keepDoubtful", false)};
  for (const json& person : asked.value("family", json::array())) {
    question.family.push_back(person_from(person));
  }
  if (question.family.empty() && !variants.samples.empty())
    question.family = {{variants.samples[0].name}};
  for (const auto& [key, terms] : {std::pair("observed", &question.phenotype.observed),
                                   {"excluded", &question.phenotype.excluded}}) {
    for (const std::string& id : asked.value(key, Strings())) {
      if (const auto term = ontology.find(id)) {
        terms->push_back(*term);
      } else {
        notes.push_back(text("{} was not used: the ontology of {} does not have it", quote(id),
                             ontology.release));
      }
    }
  }
  settle_terms(question.phenotype, ontology, notes);
  if (const json panel = asked.value("panel", json()); !panel.is_null()) {
    question.panel = make_panel(panel.at("name"), panel.at("genes"));
  }
  return question;
} catch (const json::exception& error) {
  throw Error("the question for ranking has the wrong form: {}", error.what());
}

json term_json(const Term& term) { return {{"id", term.id()}, {"name", term.name}}; }

json family_json(const Family& family) {
  json people = json::array();
  for (const Person& person : family) {
    people.push_back({{"sample", person.sample},
                      {"role", name_of(person.role)},
                      {"sex", name_of(person.sex)},
                      {"status", name_of(person.status)}});
  }
  return people;
}

json suggestions_json(const std::vector<Suggestion>& suggestions) {
  json list = json::array();
  for (const Suggestion& suggestion : suggestions) {
    list.push_back({{"code", suggestion.code},
                    {"strength", name_of(suggestion.strength)},
                    {"supported", suggestion.is_supported},
                    {"reason", suggestion.reason}});
  }
  return list;
}

json result_json(const RareAllele& allele) {
  json result;
  for (size_t index = 0; index < allele.cells.size(); ++index) {
    const score::Column& column = score::columns[index];
    if (!is_about_allele(column.name)) continue;
    const std::string& cell = allele.cells[index];
    json& value = result[column.name];
    if (!column.is_numeric()) {
      if (!cell.empty() && cell != ".") value = cell;
    } else if (const auto number = parse_number(cell)) {
      value = *number;
    }
  }
  return result;
}

json candidate_json(const Candidate& candidate, const Ranking& ranking) {
  json disease, terms = json::array(), alleles = json::array();
  if (candidate.disease != nullptr) {
    disease = {{"id", candidate.disease->id}, {"name", candidate.disease->name}};
    for (const TermMatch& match : ranking.matcher().explain(*candidate.disease)) {
      terms.push_back(match_json(match, ranking.ontology()));
    }
  }
  for (const FamilyAllele* one : candidate.alleles)
    alleles.push_back(allele_json(*one, candidate, ranking));
  const Reasons reasons = reasons_for(candidate, ranking);
  return {{"rank", candidate.rank},
          {"gene", candidate.gene->symbol},
          {"disease", disease},
          {"inheritance", name_of(candidate.segregation.mode)},
          {"priority", *parse_number(text("{:.2f}", candidate.score))},
          {"terms", terms},
          {"supporting", reasons.supporting},
          {"against", reasons.against},
          {"alleles", alleles}};
}

json ranking_json(const Ranking& ranking, std::vector<std::string> notes) {
  const ProbandCounts& counts = ranking.counts();
  json modes = json::object();
  for (size_t mode = 0; mode < mode_count; ++mode) {
    if (counts.by_mode[mode] > 0) modes[name_of(static_cast<Mode>(mode))] = counts.by_mode[mode];
  }
  notes.insert(notes.end(), ranking.check().notes.begin(), ranking.check().notes.end());
  return {{"family", family_json(ranking.question().family)},
          {"ontology", ranking.ontology().release},
          {"summary", summary_lines(ranking)},
          {"notes", notes},
          {"warnings", ranking.check().warnings},
          {"genes", ranking.candidates().empty() ? 0 : ranking.candidates().back().rank},
          {"doubtful", counts.carried - counts.off_panel - counts.by_flaw[0]},
          {"modes", modes}};
}

std::string key_of(const RareAllele& allele) {
  const std::vector<std::string>& cells = allele.cells;
  if (cells[0] == ".") return cells[score::column_named("name")];
  const std::string key = text("{}-{}-{}-{}", cells[0], cells[1], cells[2], cells[3]);
  return cells[3].starts_with('<') ? text("{}-{}", key, allele.end) : key;
}

}  // namespace varfed::rank
