#include "federate/learning/rows.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "base/random.hpp"

namespace varfed::federate {
namespace {

/// Each patient stays in the class of one of their rows, drawn at random.
void keep_patients_in_one_class(std::vector<dataset::Dataset>& classes, uint64_t seed) {
  std::unordered_map<uint64_t, std::pair<uint64_t, features::VariantClass>> draws;
  for (const dataset::Dataset& data : classes) {
    for (const dataset::RowInfo& row : data.info) {
      if (row.patient == 0) continue;
      const std::pair draw(mix(mix(seed, row.patient), row.identity), data.variant_class);
      auto& least = draws.try_emplace(row.patient, draw).first->second;
      least = std::min(least, draw);
    }
  }
  if (draws.empty()) return;
  for (dataset::Dataset& data : classes) {
    data = dataset::rows_where(data, [&](uint32_t row) {
      const uint64_t patient = data.info[row].patient;
      return patient == 0 || draws.at(patient).second == data.variant_class;
    });
  }
}

}  // namespace

std::vector<dataset::Dataset> rows_by_class(const LearningPlan& plan,
                                            std::vector<dataset::Dataset> data) {
  if (plan.classes.empty()) throw UsageError("a study needs at least one class of variant");
  std::vector<dataset::Dataset> classes;
  const auto find = [&](features::VariantClass wanted) {
    return std::ranges::find(classes, wanted, &dataset::Dataset::variant_class);
  };
  for (const auto& [variant_class, schema] : plan.classes) {
    if (find(variant_class) != classes.end() || schema.width() == 0) {
      throw UsageError("a study needs one set of features for {} variants", name_of(variant_class));
    }
    classes.push_back({variant_class, schema});
  }
  for (dataset::Dataset& given : data) {
    const auto place = find(given.variant_class);
    const std::string_view name = name_of(given.variant_class);
    if (place == classes.end()) throw Error("the study does not train on {} variants", name);
    if (place->schema != given.schema) throw Error("the {} features are not the study's", name);
    if (place->size() > 0) throw Error("there are two sets of {} variants", name);
    *place = std::move(given);
  }
  if (plan.noised) keep_patients_in_one_class(classes, plan.seed);
  return classes;
}

bool is_held_out(const dataset::RowInfo& row, double share, uint64_t seed) {
  const uint64_t unit = row.patient != 0 ? row.patient : row.identity;
  return Random(mix(mix(seed, hash_text("held out")), unit)).uniform() < share;
}

const model::Submodel* submodel_for(const model::Model& model, const dataset::Dataset& data) {
  const auto supplied = [&](const features::FeatureGroup& group) {
    return std::ranges::find(data.schema.groups, group) != data.schema.groups.end();
  };
  const auto found = std::ranges::find_if(model.submodels, [&](const model::Submodel& submodel) {
    return submodel.variant_class == data.variant_class &&
           std::ranges::all_of(submodel.schema.groups, supplied);
  });
  return found == model.submodels.end() ? nullptr : &*found;
}

dataset::Dataset columns_for(const model::Submodel& submodel, const dataset::Dataset& data) {
  std::vector<std::string> names;
  names.reserve(submodel.schema.groups.size());
  for (const features::FeatureGroup& group : submodel.schema.groups) names.push_back(group.name);
  return dataset::take_groups(data, names);
}

}  // namespace varfed::federate
