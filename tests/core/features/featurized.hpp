#pragma once

#include <gtest/gtest.h>

#include <map>

#include "annotate/annotator.hpp"
#include "features/featurizer.hpp"
#include "io/vcf_header.hpp"
#include "support/tiny_gene.hpp"

namespace varfed::testing {

using Features = std::map<std::string, float>;

/// A record's values by column; none if it lacks the data for them.
template <class Record = tiny_gene::Record>
Features features_of(const pack::Pack& pack, const Record& record,
                     const std::vector<std::string>& groups) {
  annotate::Annotator annotator(&pack, {}, {});
  const features::Featurizer featurizer(&pack);
  const annotate::AnnotatedAllele& annotated = annotator.annotate(record.allele());
  EXPECT_TRUE(annotated.scorable()) << annotated.note;
  const features::Schema schema = featurizer.schema(features::class_of(annotated), groups);
  const features::Plan plan = featurizer.plan(schema);
  if (!plan.has_data(annotator)) return {};
  constexpr float unwritten = -12345;
  std::vector<float> row(plan.width + 1, unwritten);
  plan.fill(annotator, row.data());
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
