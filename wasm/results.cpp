// A run's running total, and its table of results.
#include <nlohmann/json.hpp>
#include <set>

#include "base/strings.hpp"
#include "score/gene_list.hpp"
#include "score/result_table.hpp"
#include "scoring.hpp"

namespace varfed::wasm {
namespace {

using nlohmann::json;
using score::ResultTable;

constexpr std::array calls{model::Call::damaging, model::Call::uncertain, model::Call::tolerated};

score::RunTotal start_total(const ChunkScorer& scorer) {
  return score::RunTotal(scorer.job().input);
}

bool add_to_total(score::RunTotal& total, const js::Uint8Array& tally, size_t size) {
  const Bytes bytes = js::copy_in(tally);
  return total.add(ByteReader(bytes, "a tally").get<score::Tally>(), size);
}

std::string summary_of(const score::RunTotal& run) {
  const score::Tally& total = run.tally();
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

size_t column_of(const std::string& name) {
  const size_t column = score::find_column(name);
  if (column == score::columns.size()) throw Error("there is no column {}", quote(name));
  return column;
}

score::TableQuery read_query(const json& asked) {
  score::TableQuery query{.genes = score::read_gene_list(asked.at("genes").get<std::string>()),
                          .hide_uncarried = asked.at("hideUncarried"),
                          .order = column_of(asked.at("order")),
                          .reversed = asked.at("reversed")};
  for (const auto& [name, wanted] : asked.at("where").items()) {
    score::Condition& condition = query.conditions.emplace_back(score::Condition{column_of(name)});
    condition.any_of = wanted.value("anyOf", condition.any_of);
    condition.holds = wanted.value("holds", "");
    if (wanted.contains("least")) condition.least = wanted["least"].get<float>();
    if (wanted.contains("most")) condition.most = wanted["most"].get<float>();
  }
  return query;
}

std::string select_rows(ResultTable& table, const std::string& query) {
  const score::TableView view = table.select(read_query(json::parse(query)));
  json filled = json::object();
  for (size_t place = 0; place < score::columns.size(); ++place) {
    const score::Column& column = score::columns[place];
    if (!table.is_filled(place)) continue;
    const bool is_choice = column.filter == score::Column::Filter::choice;
    filled[column.name] = is_choice ? json(table.words_of(place)) : json::array();
  }
  return js::to_text({{"rows", view.rows}, {"uncarried", view.uncarried}, {"filled", filled}});
}

/// Why genes of a list may have no row, or too few.
std::string check_genes(const ResultTable& table, const std::string& list,
                        const ChunkScorer& scorer) {
  std::vector<std::string> genes = score::read_gene_list(list);
  const pack::Pack* pack = scorer.job().input.pack;
  score::GeneGaps gaps = pack != nullptr ? score::find_gene_gaps(genes, *pack) : score::GeneGaps{};
  std::set<std::string> seen;
  for (const size_t column : {score::column_named("gene"), score::column_named("other_genes")}) {
    if (genes.empty()) break;
    for (const std::string_view gene : table.words_of(column)) seen.insert(to_lower(gene));
  }
  const auto is_seen = [&seen](const std::string& gene) { return seen.contains(to_lower(gene)); };
  std::erase_if(gaps.unknown, is_seen);
  for (const auto* explained : {&gaps.unknown, &gaps.not_analysed}) {
    for (const std::string& gene : *explained) seen.insert(to_lower(gene));
  }
  std::erase_if(genes, is_seen);
  return js::to_text(
      {{"withoutVariants", genes}, {"notAnalysed", gaps.not_analysed}, {"unknown", gaps.unknown}});
}

// Row numbers cross as the bytes of a Uint32Array.
js::Uint8Array numbers(ResultTable& table, size_t first, size_t count) {
  const std::vector<uint32_t> found = table.view(first, count);
  return js::copy_out({reinterpret_cast<const uint8_t*>(found.data()), 4 * found.size()});
}

/// As lines of a TSV, or as ChunkScorer::cells gives them.
js::Uint8Array rows(const ResultTable& table, const js::Uint8Array& numbers, bool as_tsv) {
  const Bytes bytes = js::copy_in(numbers);
  QuickText out;
  for (ByteReader in(bytes, "row numbers"); in.remaining() > 0;) {
    const score::Cells cells = table.row(in.get<uint32_t>());
    if (as_tsv) {
      score::append_tsv_line(cells, out);
    } else {
      for (const std::string_view cell : cells) (out += cell) += '\t';
    }
  }
  return js::copy_out(as_bytes(out.view()));
}

emscripten::val masks(const ResultTable& table) {
  emscripten::val all = emscripten::val::array();
  for (const Bytes& mask : table.view_masks()) all.call<void>("push", js::copy_out(mask));
  return all;
}

bool score_again(const ResultTable& table, size_t number, ChunkScorer& scorer) {
  return scorer.score_row(table.row(number));
}

EMSCRIPTEN_BINDINGS(results) {
  using emscripten::class_;
  class_<score::RunTotal>("RunTotal")
      .constructor(start_total)
      .function("add", add_to_total)
      .function("summary", summary_of);
  emscripten::value_object<ResultTable::Origin>("Origin")
      .field("batch", &ResultTable::Origin::batch)
      .field("offset", &ResultTable::Origin::offset);
  class_<ResultTable>("ResultTable")
      .constructor()
      .function(
          "append",
          +[](ResultTable& table, const js::Uint8Array& rows) { table.append(js::copy_in(rows)); })
      .function("size", &ResultTable::size)
      .function("select", select_rows)
      .function("checkGenes", check_genes)
      .function("rows", rows)
      .function("numbers", numbers)
      .function("masks", masks)
      .function("origin", &ResultTable::origin)
      .function("scoreAgain", score_again);
}

}  // namespace
}  // namespace varfed::wasm
