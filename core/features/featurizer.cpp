#include "features/featurizer.hpp"

#include <algorithm>

#include "annotate/annotator.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"

namespace varfed::features {
namespace {

uint32_t bit_of(VariantClass variant_class) { return 1U << static_cast<int>(variant_class); }

bool have_same_columns(const FeatureGroup& a, const FeatureGroup& b) {
  return std::ranges::equal(a.columns, b.columns, equal_ignoring_case, &Column::name,
                            &Column::name);
}

Locus locus_of(annotate::Annotator& annotator) {
  const annotate::AnnotatedAllele& annotated = annotator.annotated();
  return {annotated.variant, annotated.effect, annotator.genome(), &annotator};
}

}  // namespace

Schema Featurizer::schema(VariantClass variant_class, const std::vector<std::string>& names) const {
  if (names.empty()) return schema(variant_class, {"default"});
  Schema result;
  for (const std::string& name : names) {
    for (Group& group : catalogue_.choose(name, variant_class)) {
      if (std::ranges::count(result.groups, group.schema.name, &FeatureGroup::name) > 0) continue;
      result.groups.push_back(std::move(group.schema));
    }
  }
  return result;
}

Plan Featurizer::plan(const Schema& schema) const {
  Plan result = {.width = schema.width(), .classes = ~0U};
  for (const FeatureGroup& wanted : schema.groups) {
    std::optional<Group> group = catalogue_.find(wanted.name);
    if (!group) {
      if (!has_pack_) return {.lacking = "a pack"};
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
    result.needs_pack |= !without_pack_.find(wanted.name);
    result.groups.push_back(std::move(*group));
  }
  return result;
}

bool Plan::has_data(annotate::Annotator& annotator) const {
  const Locus locus = locus_of(annotator);
  if (needs_pack && locus.cursor == nullptr) return false;
  if ((classes & bit_of(class_of(annotator.annotated()))) == 0) return false;
  return std::ranges::all_of(
      groups, [&locus](const Group& group) { return !group.has_data || group.has_data(locus); });
}

void Plan::fill(annotate::Annotator& annotator, float* row) const {
  const Locus locus = locus_of(annotator);
  for (const Group& group : groups) {
    group.fill(locus, row);
    row += group.schema.columns.size();
  }
}

}  // namespace varfed::features
