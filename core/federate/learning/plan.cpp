#include "federate/learning/plan.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "evaluate/correction.hpp"
#include "features/featurizer.hpp"
#include "model/bundled.hpp"
#include "pack/pack.hpp"

namespace varfed::federate {
namespace {

using features::VariantClass;

/// Sums have a place for each of these, so the list must be public, and owe nothing to any rows.
std::vector<std::string> coding_genes(std::span<const pack::Pack> packs) {
  std::set<std::string_view> genes;
  for (const pack::Pack& pack : packs) {
    pack::PackCursor cursor(pack);
    for (pack::ContigId contig = 0; contig < pack.contigs().size(); ++contig) {
      for (const pack::Transcript& transcript : cursor.transcripts(contig)) {
        if (transcript.is_coding() && is_gene_name(transcript.gene->symbol)) {
          genes.insert(transcript.gene->symbol);
        }
      }
    }
  }
  return {genes.begin(), genes.end()};
}

/// Those of the submodels for coding variants that every pack can supply, the richest first.
std::vector<dataset::ClassSchema> correctable_schemas(const model::Model& start,
                                                      std::span<const pack::Pack> packs) {
  std::vector<dataset::ClassSchema> schemas;
  for (const dataset::ClassSchema& each : evaluate::schemas_of(start)) {
    const auto supplies = [&](const pack::Pack& pack) {
      return features::Featurizer(&pack).plan(each.schema).usable();
    };
    if (each.variant_class == VariantClass::coding && std::ranges::all_of(packs, supplies)) {
      schemas.push_back(each);
    }
  }
  if (schemas.empty())
    throw Error("the starting model cannot score missense variants with this pack");
  return schemas;
}

std::vector<dataset::ClassSchema> pack_schemas(const pack::Pack& pack,
                                               const dataset::LabelledOptions& chosen) {
  if (!chosen.columns.empty() || !chosen.ignore.empty() || !chosen.column_groups.empty()) {
    throw UsageError("--columns, --ignore and --column-group need --data");
  }
  const std::vector usual = {VariantClass::coding, VariantClass::noncoding};
  std::vector<dataset::ClassSchema> schemas;
  for (const VariantClass each : chosen.classes.empty() ? usual : chosen.classes) {
    schemas.push_back({each, features::Featurizer(&pack).schema(each, chosen.groups)});
  }
  return schemas;
}

}  // namespace

LearningPlan plan_learning(LearningChoice choice, bool noised, std::span<const pack::Pack> packs,
                           const dataset::LabelledOptions& features, const ExampleRows& example) {
  const bool can_correct = !packs.empty() && !evaluate::asks_for_own_features(features);
  if (choice.start.empty() && !can_correct) choice.start = "scratch";
  LearningPlan plan{.terms = terms_of(choice, noised), .start = choice.start_model};
  LearningTerms& terms = plan.terms;
  // Each level of a tree waits for a sum. A creator's own settings are left as they are, so that
  // they give the trees that they give on one machine.
  if (!noised && terms.recipe.learner == "trees" && choice.settings == "{}") {
    terms.recipe.settings =
        learn::complete_settings({"trees", R"({"trees_per_sum": 10})"}, terms.sums());
  }
  if (terms.start != Start::scratch) {
    plan.start = starting_model(plan);
    terms.start_hash = plan.start->hash;
  }
  if (!terms.is_correction() && example) {
    for (const dataset::Dataset& rows : example())
      plan.classes.push_back({rows.variant_class, rows.schema});
  } else if (!terms.is_correction()) {
    plan.classes = pack_schemas(packs.front(), features);
  } else if (can_correct) {
    plan.classes = correctable_schemas(*plan.start, packs);
  } else {
    throw UsageError(
        "a correction needs a pack, and has the starting model's own features; to choose others, "
        "start from scratch");
  }
  // Trees learn genes by themselves, and a straight line cannot.
  const bool has_coding = std::ranges::count(plan.classes, VariantClass::coding,
                                             &dataset::ClassSchema::variant_class) > 0;
  if (terms.is_correction() || (terms.recipe.learner == "logistic" && has_coding)) {
    terms.genes = coding_genes(packs);
  }
  if (terms.is_correction() && terms.genes.empty()) throw Error("the pack has no coding genes");
  return plan;
}

std::shared_ptr<const model::Model> starting_model(const LearningPlan& plan) {
  auto start =
      plan.start ? plan.start : std::make_shared<const model::Model>(model::bundled_model());
  const std::string& wanted = plan.terms.start_hash;
  if (wanted.empty() || wanted == start->hash) return start;
  if (plan.start) {
    throw Error("the study starts from model {}, and the one given is {}", wanted.substr(0, 16),
                start->hash.substr(0, 16));
  }
  throw Error("the study starts from model {}, which is not bundled with this release; {}",
              wanted.substr(0, 16),
              plan.terms.start == Start::file
                  ? "get its file from the study's creator, and give it as the starting model"
                  : "use the release that made the study");
}

}  // namespace varfed::federate
