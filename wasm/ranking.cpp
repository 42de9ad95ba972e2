// Ranking, the ACMG worksheet and saved cases. wasm/package/ranking.ts has the types of the JSON.
#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <utility>

#include "io/json.hpp"
#include "rank/case_file.hpp"
#include "rank/ranking_json.hpp"
#include "rank/report.hpp"
#include "rank/variant_filter.hpp"
#include "score/lab_classes.hpp"
#include "scoring.hpp"

namespace varfed::wasm {
namespace {

using nlohmann::json;
using Strings = std::vector<std::string>;

EMSCRIPTEN_DECLARE_VAL_TYPE(Files);
EMSCRIPTEN_DECLARE_VAL_TYPE(OpenedCase);

/// For the chunk that a ChunkScorer has just scored. That must outlive it.
class VariantFilter {
 public:
  VariantFilter(const ChunkScorer& scorer, const std::string& samples)
      : scorer_(scorer), filter_(scorer.job(), json::parse(samples).get<Strings>()) {}

  js::Uint8Array filter() { return js::copy_out(filter_.filter(scorer_.scored()).save()); }
  /// Of any allele of the chunk, so that it can be shortlisted.
  std::string describe(size_t index) {
    const rank::RareAllele allele = filter_.describe(scorer_.scored(), index);
    return js::to_text({{"key", rank::key_of(allele)},
                        {"criteria", rank::suggestions_json(rank::suggest_criteria(allele))}});
  }

 private:
  const ChunkScorer& scorer_;
  rank::VariantFilter filter_;
};

/// A ranking keeps its ontology, even after JavaScript has deleted it.
struct Ontology {
  explicit Ontology(const js::Stream& compiled)
      : shared(std::make_shared<rank::Ontology>(rank::load_ontology(*js::source(compiled)))) {}

  std::string release() const { return shared->release; }

  std::string search(const std::string& typed, size_t most) const {
    json found = json::array();
    for (const rank::FoundTerm& term : rank::search_terms(*shared, typed, most)) {
      found.emplace_back(rank::term_json(shared->terms[term.term]))["wording"] = term.wording;
    }
    return js::to_text(found);
  }

  std::string read_phenotype(const js::Stream& stream) const {
    Strings notes;
    const rank::Phenotype phenotype = rank::read_phenotype(*js::source(stream), *shared, notes);
    const auto list = [&](const std::vector<rank::TermId>& terms) {
      json named = json::array();
      for (const rank::TermId term : terms) named.push_back(rank::term_json(shared->terms[term]));
      return named;
    };
    return js::to_text({{"observed", list(phenotype.observed)},
                        {"excluded", list(phenotype.excluded)},
                        {"sex", rank::name_of(phenotype.sex)},
                        {"notes", notes}});
  }

  std::shared_ptr<const rank::Ontology> shared;
};

class Ranker {
 public:
  void add(uint32_t file, const js::Uint8Array& part) {
    ranking_.reset();
    is_finished_ = false;
    variants_.add(file, rank::RareVariants::load(js::copy_in(part)));
  }
  std::string samples() const { return js::to_text(variants_.sample_names()); }

  std::string rank(const Ontology& ontology, const std::string& asked) {
    ranking_.reset();
    if (!std::exchange(is_finished_, true)) variants_.finish();
    ontology_ = ontology.shared;
    Strings notes;
    ranking_.emplace(variants_, *ontology_,
                     rank::question_from_json(io::parse_json(asked, "the question"), variants_,
                                              *ontology_, notes));
    return js::to_text(rank::ranking_json(*ranking_, notes));
  }

  /// From place `first` among those of one mode of inheritance, or of all if that is empty.
  std::string candidates(size_t first, size_t count, const std::string& mode) const {
    json list = json::array();
    size_t place = 0;
    for (const rank::Candidate& candidate : ranking().candidates()) {
      if (list.size() == count) break;
      if (!mode.empty() && rank::name_of(candidate.segregation.mode) != mode) continue;
      if (place++ >= first) list.push_back(rank::candidate_json(candidate, ranking()));
    }
    return js::to_text(list);
  }

  /// The best candidate of each of these alleles that is ranked, in the ranking's order.
  std::string find(const std::string& keys) const {
    auto wanted = json::parse(keys).get<std::set<std::string>>();
    json list = json::array();
    for (const rank::Candidate& candidate : ranking().candidates()) {
      size_t found = 0;
      for (const rank::FamilyAllele* one : candidate.alleles)
        found += wanted.erase(rank::key_of(*one->allele));
      if (found > 0) list.push_back(rank::candidate_json(candidate, ranking()));
    }
    return js::to_text(list);
  }

  js::Uint8Array tsv() const { return js::copy_out(as_bytes(rank::ranking_tsv(ranking()))); }

  std::string snapshot(const std::string& shortlist, const std::string& versions) const {
    return js::to_text(
        rank::take_snapshot(ranking(), json::parse(shortlist), json::parse(versions)));
  }
  std::string changes(const std::string& snapshot, const std::string& versions) const {
    return js::to_text(
        rank::list_changes(io::parse_json(snapshot, "the case"), ranking(), json::parse(versions)));
  }

 private:
  const rank::Ranking& ranking() const {
    if (!ranking_) throw Error("nothing has been ranked yet");
    return *ranking_;
  }

  rank::RareVariants variants_;
  bool is_finished_ = false;
  std::shared_ptr<const rank::Ontology> ontology_;
  std::optional<rank::Ranking> ranking_;
};

js::Uint8Array compile_ontology(const js::Stream& terms, const js::Stream& annotations,
                                const js::Stream& genes) {
  return js::copy_out(
      rank::compile_ontology(*js::source(terms), *js::source(annotations), *js::source(genes)));
}

std::string read_ped(const js::Stream& stream, const std::string& samples,
                     const std::string& proband) {
  Strings notes;
  const rank::Family family =
      rank::read_ped(*js::source(stream), json::parse(samples), proband, notes);
  return js::to_text({{"family", rank::family_json(family)}, {"notes", notes}});
}

std::string read_panel(const js::Stream& stream) {
  Strings notes;
  const rank::Panel panel = rank::read_panel(*js::source(stream), notes);
  return js::to_text({{"name", panel.name}, {"genes", panel.genes}, {"notes", notes}});
}

std::string panel_warnings(const ChunkScorer& scorer, const std::string& genes) {
  const pack::Pack* pack = scorer.job().input.pack;
  return js::to_text(pack != nullptr ? rank::gap_warnings(json::parse(genes), *pack) : Strings());
}

/// The rows of the lab's sheet that were left out, and those that ClinVar contradicts.
std::string lab_notes(const ChunkScorer& scorer) {
  const auto& lab = scorer.job().lab;
  Strings notes = lab ? lab->notes() : Strings();
  if (lab) std::ranges::move(lab->contradictions(), std::back_inserter(notes));
  return js::to_text(notes);
}

std::string criteria() {
  json list = json::array();
  for (const auto& [code, strength, description] : rank::criteria()) {
    list.push_back(
        {{"code", code}, {"strength", rank::name_of(strength)}, {"description", description}});
  }
  return js::to_text(list);
}

std::string classify(const std::string& accepted) {
  const json list = json::parse(accepted);
  std::vector<rank::Criterion> applied;
  for (const json& criterion : list) {
    applied.push_back({criterion.at("code").get_ref<const std::string&>(),
                       rank::parse_strength(criterion.at("strength").get<std::string>())});
  }
  const rank::Classification result = rank::classify(applied);
  return js::to_text({{"points", result.points}, {"class", score::class_name(result.acmg_class)}});
}

js::Uint8Array seal_case(const std::string& fields, const Files& files,
                         const std::string& passphrase) {
  rank::Case content{fields};
  for (const emscripten::val& file : files)
    content.files.push_back(js::copy_in(js::Uint8Array(file)));
  return js::copy_out(rank::seal_case(content, passphrase, privacy::system_entropy()));
}

OpenedCase open_case(const js::Uint8Array& file, const std::string& name,
                     const std::string& passphrase) {
  const rank::Case content = rank::open_case(js::copy_in(file), name, passphrase);
  emscripten::val opened = emscripten::val::object(), files = emscripten::val::array();
  for (const Bytes& bytes : content.files) files.call<void>("push", js::copy_out(bytes));
  opened.set("json", content.json);
  opened.set("files", files);
  return OpenedCase(opened);
}

EMSCRIPTEN_BINDINGS(ranking) {
  using emscripten::class_;
  emscripten::register_type<Files>("Uint8Array[]");
  emscripten::register_type<OpenedCase>("{ json: string; files: Uint8Array<ArrayBuffer>[] }");
  class_<VariantFilter>("VariantFilter")
      .constructor<const ChunkScorer&, const std::string&>()
      .function("filter", &VariantFilter::filter)
      .function("describe", &VariantFilter::describe);
  class_<Ontology>("Ontology")
      .constructor<const js::Stream&>()
      .function("release", &Ontology::release)
      .function("search", &Ontology::search)
      .function("readPhenotype", &Ontology::read_phenotype);
  class_<Ranker>("Ranker")
      .constructor<>()
      .function("add", &Ranker::add)
      .function("samples", &Ranker::samples)
      .function("rank", &Ranker::rank)
      .function("candidates", &Ranker::candidates)
      .function("find", &Ranker::find)
      .function("tsv", &Ranker::tsv)
      .function("snapshot", &Ranker::snapshot)
      .function("changes", &Ranker::changes);
  emscripten::function("compileOntology", compile_ontology);
  emscripten::function("readPed", read_ped);
  emscripten::function("readPanel", read_panel);
  emscripten::function("panelWarnings", panel_warnings);
  emscripten::function("labNotes", lab_notes);
  emscripten::function("criteria", criteria);
  emscripten::function("classify", classify);
  emscripten::constant("largestCase", rank::largest_case);
  emscripten::function("sealCase", seal_case);
  emscripten::function("openCase", open_case);
}

}  // namespace
}  // namespace varfed::wasm
