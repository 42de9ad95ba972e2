#include "features/featurizer.hpp"

#include <algorithm>

#include "annotate/annotator.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "features/catalogue.hpp"

namespace varfed::features {
namespace {

uint32_t bit_of(VariantClass variant_class) { return 1U << static_cast<int>(variant_class); }

bool have_same_columns(const FeatureGroup& a, const FeatureGroup& b) {
  return std::ranges::equal(a.columns, b.columns, equal_ignoring_case, &Column::name,
                            &Column::name);
}

}  // namespace

struct Featurizer::State {
  State(const pack::Pack* pack, const io::VcfHeader& header,
        const std::vector<std::string>& transcripts)
      : annotator(pack, header, transcripts), catalogue(pack) {}

  Locus locus() {
    const annotate::Description& description = annotator.description();
    return {description.variant, description.effect, annotator.genome(), &annotator};
  }

  annotate::Annotator annotator;
  Catalogue catalogue;
};

Featurizer::Featurizer(const pack::Pack* pack, const io::VcfHeader& header,
                       const std::vector<std::string>& transcripts)
    : state_(std::make_unique<State>(pack, header, transcripts)) {}
Featurizer::Featurizer(Featurizer&&) noexcept = default;
Featurizer::~Featurizer() = default;

std::string_view Featurizer::source() const { return state_->annotator.source(); }

const annotate::Description& Featurizer::describe(const io::Allele& allele) {
  return state_->annotator.describe(allele);
}

std::span<const annotate::Effect> Featurizer::all_effects() {
  return state_->annotator.all_effects();
}

const annotate::Hgvs& Featurizer::hgvs(const annotate::Effect& effect) {
  return state_->annotator.hgvs(effect);
}

std::optional<double> Featurizer::population_frequency() {
  return state_->annotator.population_frequency();
}

std::vector<FeatureGroup> Featurizer::groups(VariantClass variant_class) const {
  return schema(variant_class, {"all"}).groups;
}

Schema Featurizer::schema(VariantClass variant_class, const std::vector<std::string>& names) const {
  if (names.empty()) return schema(variant_class, {"default"});
  Schema result;
  for (const std::string& name : names) {
    for (Group& group : state_->catalogue.choose(name, variant_class)) {
      if (std::ranges::count(result.groups, group.schema.name, &FeatureGroup::name) > 0) continue;
      result.groups.push_back(std::move(group.schema));
    }
  }
  return result;
}

Plan Featurizer::plan(const Schema& schema) const {
  Plan result = {.width = schema.width(), .classes = ~0U};
  for (const FeatureGroup& wanted : schema.groups) {
    std::optional<Group> group = state_->catalogue.find(wanted.name);
    if (!group) {
      if (state_->annotator.genome() == nullptr) return {.lacking = "a pack"};
      if (wanted.source.empty()) return {.lacking = "the feature group " + quote(wanted.name)};
      return {.lacking = text("{} in the pack", quote(wanted.source))};
    }
    if (group->schema.version != wanted.version || !have_same_columns(group->schema, wanted)) {
      return {.lacking =
                  text("version {} of the feature group {}, where this varfed has version {}",
                       wanted.version, quote(wanted.name), group->schema.version)};
    }
    uint32_t classes = 0;
    for (const VariantClass variant_class : group->classes) classes |= bit_of(variant_class);
    result.classes &= classes;
    result.groups.push_back(std::move(*group));
  }
  return result;
}

bool Featurizer::has_data(const Plan& plan) {
  const Locus locus = state_->locus();
  if ((plan.classes & bit_of(class_of(state_->annotator.description()))) == 0) return false;
  return std::ranges::all_of(plan.groups, [&locus](const Group& group) {
    return !group.has_data || group.has_data(locus);
  });
}

void Featurizer::fill(const Plan& plan, float* row) {
  const Locus locus = state_->locus();
  for (const Group& group : plan.groups) {
    group.fill(locus, row);
    row += group.schema.columns.size();
  }
}

}  // namespace varfed::features
