#pragma once

#include <string>
#include <vector>

#include "annotate/allele_stream.hpp"
#include "io/variant_reader.hpp"

namespace varfed::features {

struct FeatureTableOptions {
  std::vector<std::string> groups;  ///< as for Featurizer::schema
  std::vector<std::string> kept;    ///< columns or INFO keys of the input to copy, as labels
};

struct FeatureTableCounts {
  uint64_t alleles = 0;
  uint64_t without_features = 0;
};

/// Writes a TSV with a row for each ALT allele and a column for each feature of any class.
FeatureTableCounts write_feature_table(io::VariantReader& reader, const annotate::Input& input,
                                       const FeatureTableOptions& options, io::Sink& sink);

/// A TSV of the groups that a pack supplies or, with none, annotations do.
std::string list_feature_groups(const pack::Pack* pack);

}  // namespace varfed::features
