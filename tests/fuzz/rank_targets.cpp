// What users bring to be ranked.
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "io/gzip.hpp"
#include "io/json.hpp"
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

const std::string trio =
    tiny::vcf("kid dad mum",
              tiny::stop("TOE1", "3 5", "GT:AD:GQ:PS 0|1:9,9:50:5 0/1:9,9:50 0/0:20,0:50") +
                  tiny::stop("TOE1", "3 9", "GT:DP:PGT:PID 0/1:30:1|0:5_C_T 0/0:30 0/1:30") +
                  tiny::stop("FIT1", "X 9000000", "GT:AF 1:1 0:0 ./.") +
                  tiny::stop("HUM1", "MT 5", "GT:AF 0/1:0.4 0/0 0/1:0.1") +
                  "1 50 . N <CNV> . . END=900 GT:CN ./.:3 ./.:2 ./.:1\n1 150 . N <DEL> . . "
                  "END=260 GT 0/1 0/1 0/0\n1 90 . A <*> . . END=140 GT:MIN_DP 0/0:9 0/0:30 ./.\n");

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

const rank::Family trio_family{{"kid"}, {"dad", rank::Role::father}, {"mum", rank::Role::mother}};

void run_ranking(std::string_view input) {
  rank_and_write(tiny::rare_variants({std::string(input)}, &tiny_genome()), tiny::ontology(),
                 {trio_family});
}

void run_pedigrees(std::string_view input) {
  io::MemorySource source("input", std::string(input));
  std::vector<std::string> notes;
  const std::string proband = input.ends_with("#") ? "dad" : "";
  rank_and_write(trio_variants(), tiny::ontology(),
                 {rank::read_ped(source, trio_variants().sample_names(), proband, notes)});
}

std::vector<std::string> pedigree_seeds() {
  return {"f kid dad mum 1 2\nf dad 0 0 1 1\nf mum 0 0 2 2\ng aunt 0 0 2 -9\n",
          "f\tkid\tgran\tmum\tF\taffected\nf\tdad\tgran\tmum\tM\t?\n#",
          "Our family;;;;;\r\nFamily;Person;Father;Mother;Sex;Status\r\n\"f\";kid;dad;;2;2\r\n"};
}

void run_phenotypes(std::string_view input) {
  io::MemorySource source("input", std::string(input));
  std::vector<std::string> notes;
  const rank::Phenotype phenotype = rank::read_phenotype(source, tiny::ontology(), notes);
  for (const rank::TermId term : phenotype.excluded) {
    require(std::ranges::count(phenotype.observed, term) == 0, "no observed term is excluded");
  }
  rank_and_write(trio_variants(), tiny::ontology(), {trio_family, phenotype});
}

std::vector<std::string> term_list_seeds() {
  return {"Fits, nightly (HP:9000003); no hum\nExcluded: HP:9000005\tLong toes\n",
          "# seen today\nHP:9000002,!hp_9000098 NOT HP:9000006 | HP:0000006\n- Absent hum\n",
          "hpo_id,name,status\nHP:9000003,\"Fits, nightly\",observed\nHP:9000005,Long toes,no\n"};
}

std::vector<std::string> phenopacket_seeds() {
  const std::string packet = R"({"subject": {"sex": "MALE"}, "phenotypicFeatures": [
      {"type": {"id": "HP:9000002", "label": "Fits"}, "excluded": true},
      {"type": {"id": "HP:9000005"}, "negated": false}, {"type": {"id": "HP:0000001"}}]})";
  return {packet, R"({"proband": )" + packet + R"(, "relatives": [[1.5, null, "\u00e9"]]})",
          R"({"phenotypic_features": [{"type": {"id": "HP:9000004"}}]})"};
}

void run_panels(std::string_view input) {
  io::MemorySource source("input", std::string(input));
  std::vector<std::string> notes;
  rank_and_write(trio_variants(), tiny::ontology(),
                 {.family = trio_family, .panel = rank::read_panel(source, notes)});
}

std::vector<std::string> panel_seeds() {
  return {
      "TOE1, FIT1 # ours\n",
      "Gene Symbol\tEntity type\tGEL_Status\tLevel4\tversion\nTOE1\tgene\t3\tToes\t1\n",
      R"({"name": "a", "version": "1", "genes": [{"entity_name": "TOE1", "confidence_level": "3"}]})"};
}

/// Without the many alike, on which most mutations would be spent.
const std::string few_annotations = tiny::annotations.substr(0, tiny::annotations.find("D:5"));

void run_ontologies(std::string_view input) {
  const std::string_view kind = take_kind(input);
  const auto given = [&](std::string_view name, const std::string& usual) {
    return kind == name ? std::string(input) : usual;
  };
  const rank::Ontology ontology =
      kind == "compiled" ? tiny::load(as_bytes(input))
                         : tiny::load(tiny::compile(given("terms", tiny::terms),
                                                    given("annotations", few_annotations),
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
  return {"terms\n" + tiny::terms, "annotations\n" + few_annotations, "genes\n" + tiny::genes,
          "compiled\n" + to_string(io::read_all(*io::decompressed(compiled), 1 << 20))};
}

/// Under the cheapest lock, so that the fuzzer gets past the cipher.
std::string sealed(std::string_view content) {
  const privacy::Lock lock{.passes = 1, .mebibytes = 1};
  ByteWriter file;
  file.put_raw(as_bytes("varfed case\n"));
  file.put(uint32_t{1});
  file.put(lock);
  static const privacy::Secret key =
      privacy::derive(privacy::stretch("", lock), "varfed case", {file.bytes()});
  file.put_raw(privacy::encrypt_once(key, as_bytes(content)));
  return to_string(file.bytes());
}

void open_case(std::string_view file) {
  // A lock may ask for a gigabyte on purpose.
  constexpr size_t lock_at = 16;
  privacy::Lock lock{.mebibytes = 1};
  if (file.size() >= lock_at + sizeof lock) std::memcpy(&lock, &file[lock_at], sizeof lock);
  if (lock.is_affordable() && lock.mebibytes > 1) throw Error("the lock is too slow to fuzz");
  rank::open_case(as_bytes(file), "case", "");
}

void run_cases(std::string_view input) {
  const std::string_view kind = take_kind(input);
  if (kind == "file") return open_case(input);
  if (kind == "content") return open_case(sealed(input));
  const nlohmann::json parsed = io::parse_json(input, "case");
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
  return {"file\n" + sealed(as_text(content.bytes())), "content\n" + to_string(content.bytes()),
          "question\n"
          R"({"family": [{"sample": "kid", "role": "proband", "sex": "male"},
          {"sample": "mum", "role": "mother", "status": "affected"}], "keepDoubtful": true,
          "observed": ["HP:9000002"], "excluded": ["HP:9000005"], "panel": {"name": "a", "genes": ["TOE1"]}})",
          "snapshot\n" + rank::take_snapshot(of_father, {"3-5-C-T"}, {{"pack", "old"}}).dump()};
}

}  // namespace

const Target ranking{"ranking", run_ranking, [] { return std::vector{trio}; }};
const Target pedigrees{"pedigrees", run_pedigrees, pedigree_seeds};
const Target term_lists{"term_lists", run_phenotypes, term_list_seeds};
const Target phenopackets{"phenopackets", run_phenotypes, phenopacket_seeds};
const Target panels{"panels", run_panels, panel_seeds};
const Target ontologies{"ontologies", run_ontologies, ontology_seeds};
const Target cases{"cases", run_cases, case_seeds};

}  // namespace varfed::fuzz
