#pragma once

#include <nlohmann/json_fwd.hpp>

#include "rank/acmg.hpp"

// A ranking for programs. wasm/package/ranking.ts has the types.
namespace varfed::rank {

/// `notes` gains the terms that were not used.
Question question_from_json(const nlohmann::json& asked, const RareVariants& variants,
                            const Ontology& ontology, std::vector<std::string>& notes);

nlohmann::json term_json(const Term& term);
nlohmann::json family_json(const Family& family);
nlohmann::json suggestions_json(const std::vector<Suggestion>& suggestions);
/// The columns of `varfed score` that are about the allele.
nlohmann::json result_json(const RareAllele& allele);
nlohmann::json candidate_json(const Candidate& candidate, const Ranking& ranking);
/// All but the candidates. `notes` are added to its own.
nlohmann::json ranking_json(const Ranking& ranking, std::vector<std::string> notes);

/// Names an allele as its file wrote it, so that it outlasts any change of pack or model.
std::string key_of(const RareAllele& allele);

}  // namespace varfed::rank
