// A run's running total, and its table of results.
#include <cmath>
#include <nlohmann/json.hpp>

#include "score/result_fields.hpp"
#include "score/result_table.hpp"
#include "scoring.hpp"

namespace varfed::wasm {

// The page's words for the choices of a query.
NLOHMANN_JSON_SERIALIZE_ENUM(score::TableQuery::Order,
                             {{score::TableQuery::Order::suspicion, "suspicion"},
                              {score::TableQuery::Order::place, "place"},
                              {score::TableQuery::Order::gene, "gene"},
                              {score::TableQuery::Order::consequence, "consequence"},
                              {score::TableQuery::Order::score, "score"},
                              {score::TableQuery::Order::frequency, "frequency"},
                              {score::TableQuery::Order::genotype, "genotype"}})
NLOHMANN_JSON_SERIALIZE_ENUM(score::TableQuery::Genotypes,
                             {{score::TableQuery::Genotypes::all, "all"},
                              {score::TableQuery::Genotypes::carried, "carried"},
                              {score::TableQuery::Genotypes::heterozygous, "heterozygous"},
                              {score::TableQuery::Genotypes::homozygous, "homozygous"}})

namespace {

using nlohmann::json;

constexpr std::array calls{model::Call::damaging, model::Call::uncertain, model::Call::tolerated};

/// The core's Holdback, which releases each part to a JavaScript function.
class Holdback {
 public:
  Holdback(const ChunkScorer& scorer, const emscripten::val& release)
      : holdback_(scorer.job().input,
                  [release](std::string_view part) { release(js::copy_out(as_bytes(part))); }) {}

  void add(const js::Uint8Array& tally, const js::Uint8Array& part) {
    const Bytes bytes = js::copy_in(tally);
    js::copy_in(part, part_);
    holdback_.add(ByteReader(bytes, "a tally").get<score::Tally>(), part_);
  }
  void release_all() { holdback_.release_all(); }

  std::string summary() const {
    const score::Tally& total = holdback_.total();
    json summary{{"alleles", total.alleles()},
                 {"scored", total.count(annotate::Problem::none)},
                 {"unannotated", total.count(annotate::Problem::no_annotation)},
                 {"notCarried", total.not_carried},
                 {"referenceBlocks", total.reference_blocks},
                 {"unscored", json::array()}};
    for (const model::Call call : calls)
      summary[name_of(call)] = total.by_call[static_cast<size_t>(call)];
    for (size_t problem = 1; problem < score::problem_count; ++problem) {
      if (total.by_problem[problem] == 0) continue;
      summary["unscored"].push_back(
          {{"reason", score::describe(static_cast<annotate::Problem>(problem))},
           {"count", total.by_problem[problem]}});
    }
    return js::to_text(summary);
  }

 private:
  score::Holdback holdback_;
  std::string part_;
};

std::optional<float> optional_number(const json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<float>());
}

score::TableQuery read_query(const json& asked) {
  score::TableQuery query{.genes = asked.at("genes"),
                          .least_score = optional_number(asked.at("leastScore")),
                          .most_frequency = optional_number(asked.at("mostFrequency")),
                          .genotypes = asked.at("genotypes"),
                          .passed_filter = asked.at("passedFilter"),
                          .order = asked.at("order"),
                          .reversed = asked.at("reversed")};
  // The name of a term, or of the least impact.
  const std::string consequence = asked.at("consequence");
  for (const annotate::Impact impact :
       {annotate::Impact::low, annotate::Impact::moderate, annotate::Impact::high}) {
    if (consequence == annotate::impact_name(impact)) query.least_impact = impact;
  }
  if (query.least_impact == annotate::Impact::modifier)
    query.terms = annotate::parse_terms(consequence);
  const std::string wanted = asked.at("call");
  if (wanted == "unscored") query.unscored_only = true;
  for (const model::Call call : calls) {
    if (wanted == name_of(call)) query.call = call;
  }
  return query;
}

std::string select_rows(score::ResultTable& table, const std::string& query) {
  const score::TableView view = table.select(read_query(json::parse(query)));
  json terms = json::array();
  for (annotate::Terms left = view.terms; left != 0; left &= left - 1)
    terms.push_back(annotate::term_name(left));
  return js::to_text({{"rows", view.rows},
                      {"terms", terms},
                      {"genesMissing", view.genes_missing},
                      {"hasFrequencies", view.has_frequencies}});
}

json describe_row(const score::TableRow& row, uint32_t number) {
  const model::Verdict& verdict = row.verdict;
  const bool scored = !std::isnan(row.score);
  const bool calibrated = scored && verdict.caveat != model::Caveat::not_calibrated;
  return {{"number", number},
          {"chrom", row.chrom},
          {"pos", row.pos},
          {"ref", row.ref},
          {"alt", row.alt},
          {"gene", row.gene},
          {"change", row.change},
          {"consequence", annotate::terms_text(row.terms)},
          {"score", row.score},
          {"ratio", calibrated ? verdict.likelihood_ratio : NAN},
          {"call", scored ? name_of(verdict.call) : ""},
          {"evidence", score::evidence_of(verdict)},
          {"note", row.note},
          {"genotype", row.genotype},
          {"carried", row.carried != io::Carried::no},
          {"depth", row.depth},
          {"filter", row.filter},
          {"frequency", row.frequency}};
}

std::string rows(score::ResultTable& table, size_t first, size_t count) {
  json found = json::array();
  for (const uint32_t number : table.view(first, count)) {
    found.push_back(describe_row(table.row(number), number));
  }
  return js::to_text(found);
}

std::string numbers(score::ResultTable& table, size_t count) {
  return js::to_text(table.view(0, count));
}

emscripten::val masks(score::ResultTable& table, size_t count) {
  emscripten::val all = emscripten::val::array();
  for (const Bytes& mask : table.view_masks(count)) all.call<void>("push", js::copy_out(mask));
  return all;
}

/// Scores a row again from what the table holds of it, unless that needs the record's INFO.
bool score_again(const score::ResultTable& table, size_t number, ChunkScorer& scorer) {
  const score::TableRow row = table.row(number);
  if (scorer.job().input.pack == nullptr || row.alt.starts_with('<')) return false;
  std::string line = text("{}\t{}\t.\t{}\t{}", row.chrom, row.pos, row.ref, row.alt);
  for (size_t column = 5; column < scorer.job().input.header.columns; ++column) line += "\t.";
  scorer.score_line(line + '\n');
  return true;
}

EMSCRIPTEN_BINDINGS(results) {
  using emscripten::class_;
  class_<Holdback>("Holdback")
      .constructor<const ChunkScorer&, const emscripten::val&>()
      .function("add", &Holdback::add)
      .function("releaseAll", &Holdback::release_all)
      .function("summary", &Holdback::summary);
  emscripten::value_object<score::ResultTable::Origin>("Origin")
      .field("batch", &score::ResultTable::Origin::batch)
      .field("offset", &score::ResultTable::Origin::offset);
  class_<score::ResultTable>("ResultTable")
      .constructor()
      .function(
          "append", +[](score::ResultTable& table,
                        const js::Uint8Array& rows) { table.append(js::copy_in(rows)); })
      .function("size", &score::ResultTable::size)
      .function("select", select_rows)
      .function("rows", rows)
      .function("numbers", numbers)
      .function("masks", masks)
      .function("origin", &score::ResultTable::origin)
      .function("scoreAgain", score_again);
}

}  // namespace
}  // namespace varfed::wasm
