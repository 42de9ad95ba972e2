// What users bring to be ranked.
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/gzip.hpp"
#include "privacy/passphrase.hpp"
#include "rank/case_file.hpp"
#include "rank/ranking_json.hpp"
#include "rank/report.hpp"
#include "support/tiny_ranking.hpp"
#include "target.hpp"
#include "tiny_genome.hpp"

namespace varfed::fuzz {
namespace {

namespace tiny = testing::tiny_ranking;

const std::string trio = tiny::vcf(
    "kid dad mum", tiny::stop("TOE1", "3 5", "GT:AD:GQ:PS 0|1:9,9:50:5 0/1:9,9:50 0/0:20,0:50") +
                       tiny::stop("TOE1", "3 9", "GT:DP:PGT:PID 0/1:30:1|0:5_C_T 0/0:30 0/1:30") +
                       tiny::stop("FIT1", "X 9000000", "GT:AF 1:1 0:0 ./.") +
                       tiny::stop("HUM1", "MT 5", "GT:AF 0/1:0.4 0/0 0/1:0.1") +
                       "1 50 . N <CNV> . . END=900 GT:CN ./.:3 ./.:2 ./.:1\n1 150 . N <DEL> . . "
                       "END=260 GT 0/1 0/1 0/0\n");

const rank::RareVariants& trio_variants() {
  static const rank::RareVariants rare = tiny::rare_variants({trio}, &tiny_genome());
  return rare;
}

void rank_and_write(const rank::RareVariants& rare, const rank::Ontology& ontology,
                    const rank::Question& question) {
  const rank::Ranking ranked(rare, ontology, question);
  rank::ranking_tsv(ranked);
  rank::ranking_json(ranked, {});
  uint32_t last = 0;
  for (const rank::Candidate& candidate : ranked.candidates()) {
    rank::candidate_json(candidate, ranked);
    require(candidate.rank - last <= 1 && std::isfinite(candidate.score), "ranks count from 1");
    last = candidate.rank;
  }
}

void run_ranking(std::string_view input) {
  const std::string_view kind = take_kind(input);
  io::MemorySource source("input", std::string(input));
  std::vector<std::string> notes;
  rank::Question question{{{"kid"}, {"dad", rank::Role::father}, {"mum", rank::Role::mother}}};
  if (kind == "vcf")
    return rank_and_write(tiny::rare_variants({std::string(input)}, &tiny_genome()),
                          tiny::ontology(), question);
  if (kind == "ped")
    question.family = rank::read_ped(source, trio_variants().sample_names(), "", notes);
  if (kind == "terms") question.phenotype = rank::read_phenotype(source, tiny::ontology(), notes);
  if (kind == "panel") question.panel = rank::read_panel(source, notes);
  rank_and_write(trio_variants(), tiny::ontology(), question);
}

std::vector<std::string> ranking_seeds() {
  return {
      "vcf\n" + trio,
      "ped\nf kid dad mum 1 2\nf dad 0 0 1 1\nf mum 0 0 2 2\n",
      "terms\nFits, nightly (HP:9000003); no hum\nExcluded: HP:9000005\tLong toes\n",
      std::string("terms\n") +
          R"({"subject": {"sex": "MALE"}, "phenotypicFeatures": [{"type": {"id": "HP:9000002"}, "excluded": true}]})",
      "panel\nTOE1, FIT1\n",
      "panel\nGene Symbol\tEntity type\tGEL_Status\tLevel4\tversion\nTOE1\tgene\t3\tToes\t1\n",
      std::string("panel\n") +
          R"({"name": "a", "version": "1", "genes": [{"entity_name": "TOE1", "confidence_level": "3"}]})"};
}

void run_ontologies(std::string_view input) {
  const std::string_view kind = take_kind(input);
  const auto given = [&](std::string_view name, const std::string& usual) {
    return kind == name ? std::string(input) : usual;
  };
  const rank::Ontology ontology =
      kind == "compiled" ? tiny::load(as_bytes(input))
                         : tiny::load(tiny::compile(given("terms", tiny::terms),
                                                    given("annotations", tiny::annotations),
                                                    given("genes", tiny::genes)));
  rank::Question question{{{"kid"}}};
  for (const rank::FoundTerm& found : rank::search_terms(ontology, "f", 9))
    question.phenotype.observed.push_back(found.term);
  for (const rank::FoundTerm& found : rank::search_terms(ontology, "t", 9))
    question.phenotype.excluded.push_back(found.term);
  rank_and_write(trio_variants(), ontology, question);
}

std::vector<std::string> ontology_seeds() {
  io::MemorySource compiled("ontology", to_string(rank::save_ontology(tiny::ontology())));
  return {"terms\n" + tiny::terms, "annotations\n" + tiny::annotations, "genes\n" + tiny::genes,
          "compiled\n" + to_string(io::read_all(*io::decompressed(compiled), 1 << 20))};
}

/// The cheapest lock, and the content sealed under it, so that the fuzzer gets past the cipher.
void open_as_content(std::string_view input) {
  const privacy::Lock lock{.passes = 1, .mebibytes = 1};
  ByteWriter file;
  file.put_raw(as_bytes("varfed case\n"));
  file.put(uint32_t{1});
  file.put(lock);
  static const privacy::Secret key =
      privacy::derive(privacy::stretch("", lock), "varfed case", {file.bytes()});
  file.put_raw(privacy::encrypt_once(key, as_bytes(input)));
  rank::open_case(file.bytes(), "case", "");
}

void run_cases(std::string_view input) {
  const std::string_view kind = take_kind(input);
  if (kind == "content") return open_as_content(input);
  const auto parsed = nlohmann::json::parse(input, nullptr, false);
  std::vector<std::string> notes;
  if (kind == "question") {
    return rank_and_write(
        trio_variants(), tiny::ontology(),
        rank::question_from_json(parsed, trio_variants(), tiny::ontology(), notes));
  }
  rank::list_changes(parsed, rank::Ranking(trio_variants(), tiny::ontology(), {{{"kid"}}}),
                     {{"pack", "new"}});
}

std::vector<std::string> case_seeds() {
  ByteWriter content;
  content.put_string("{}");
  content.put(uint32_t{1});
  content.put_string("a file");
  const rank::Ranking of_father(trio_variants(), tiny::ontology(), {{{"dad"}}});
  return {
      "content\n" + to_string(content.bytes()),
      "question\n"
      R"({"family": [{"sample": "kid", "role": "proband", "sex": "male"}], "observed": ["HP:9000002"], "panel": {"name": "a", "genes": ["TOE1"]}})",
      "snapshot\n" + rank::take_snapshot(of_father, {"3-5-C-T"}, {{"pack", "old"}}).dump()};
}

}  // namespace

const Target ranking{"ranking", run_ranking, ranking_seeds};
const Target ontologies{"ontologies", run_ontologies, ontology_seeds};
const Target cases{"cases", run_cases, case_seeds};

}  // namespace varfed::fuzz
