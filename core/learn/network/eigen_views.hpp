#pragma once

#include <Eigen/Core>
#include <span>

#include "learn/network/head.hpp"

// For the few source files that use Eigen, which is slow to compile.
namespace varfed::learn {

using Grid = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using GridView = Eigen::Map<Grid, Eigen::Unaligned, Eigen::OuterStride<>>;
using Row = Eigen::Array<float, 1, Eigen::Dynamic>;

inline GridView grid_of(const UnitValues& outputs) {
  return {outputs.values, static_cast<Eigen::Index>(outputs.rows),
          static_cast<Eigen::Index>(outputs.units), Eigen::OuterStride<>(outputs.stride)};
}

inline Eigen::Map<Row> row_of(std::span<float> values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

inline Eigen::Map<const Row> row_of(std::span<const float> values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

}  // namespace varfed::learn
