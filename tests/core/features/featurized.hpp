#pragma once

#include <gtest/gtest.h>

#include <map>

#include "features/featurizer.hpp"
#include "io/vcf_header.hpp"
#include "support/tiny_gene.hpp"

namespace varfed::testing {

using Features = std::map<std::string, float>;

/// A record's values by column; none if it lacks the data for them.
template <class Record = tiny_gene::Record>
Features features_of(features::Featurizer& featurizer, const Record& record,
                     const std::vector<std::string>& groups) {
  const annotate::Description& description = featurizer.describe(record.allele());
  EXPECT_TRUE(description.scorable()) << description.note;
  const features::Schema schema = featurizer.schema(features::class_of(description), groups);
  const features::Plan plan = featurizer.plan(schema);
  if (!featurizer.has_data(plan)) return {};
  constexpr float unwritten = -12345;
  std::vector<float> row(plan.width + 1, unwritten);
  featurizer.fill(plan, row.data());
  EXPECT_EQ(std::ranges::find(row, unwritten), row.end() - 1) << "a group's width is wrong";
  Features features;
  for (const features::FeatureGroup& group : schema.groups) {
    for (const features::Column& column : group.columns) {
      EXPECT_TRUE(features.emplace(column.name, row[features.size()]).second) << column.name;
    }
  }
  return features;
}

inline Features without_zeros(Features features) {
  std::erase_if(features, [](const auto& feature) { return feature.second == 0; });
  return features;
}

}  // namespace varfed::testing
