#pragma once

#include <span>

#include "dataset/table_features.hpp"

// Features made from several of a table's columns, which trees cannot work out for themselves.
// Each is called FIRST::HOW::SECOND::THIRD…:
//   aa_alt::blosum62::aa_ref, aa_alt::volume change::aa_ref
//   CDSpos::over::relCDSpos          the whole length, from a position and its share of it
//   verPhyloP::plus::mamPhyloP       conservation scores, whose noise a sum averages out
namespace varfed::dataset {

struct Combination {
  std::string name;  ///< of its group
  std::vector<features::Column> features;
};

/// Those that columns of these names give.
std::vector<Combination> combinations_among(const std::vector<std::string>& columns);

/// The table's columns from which a feature, combined or not, is made.
std::vector<std::string_view> columns_behind(std::string_view feature);

/// `columns` are those behind the feature.
std::vector<float> combined_values(std::string_view feature,
                                   std::span<const TableColumn* const> columns,
                                   std::span<const uint32_t> rows);

}  // namespace varfed::dataset
