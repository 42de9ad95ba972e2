#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes.hpp"
#include "learn/training.hpp"

namespace varfed::learn {

/// Turns a row of features into a network's inputs. Each is a column's signed logarithm, held
/// within [low, high] and standardised. A missing value becomes 0, which is the mean.
struct Scaling {
  std::vector<uint32_t> columns;  ///< those that vary; the next four hold a value for each
  std::vector<float> low;
  std::vector<float> high;
  std::vector<float> centre;
  std::vector<float> gain;
  std::vector<uint32_t> watched;  ///< columns whose absence is an input of its own

  /// The last input is always 1, and its weights are the biases.
  size_t inputs() const { return columns.size() + watched.size() + 1; }
  /// Writes inputs() values for each row.
  void apply(dataset::MatrixView rows, float* scaled) const;
};

void save_scaling(const Scaling& scaling, ByteWriter& out);
Scaling load_scaling(ByteReader& in, size_t width);

/// The most rows that one site may bring to a network, so that no sum can overflow.
inline constexpr int64_t most_network_rows = int64_t{1} << 22;
/// How far one patient can move any noised sum of a network, in integer units.
inline constexpr double network_sensitivity = 1 << 20;

/// What a network's first sum tells. Under noise a patient counts as one row.
struct Census {
  Scaling scaling;
  double rows = 1;
  double pathogenic = 0;
};

SumShape census_shape(const features::Schema& schema, bool noised);
void contribute_census(const dataset::Dataset& data, bool noised, std::span<int64_t> vector);
Census read_census(const features::Schema& schema, bool noised, const Sum& sum);

}  // namespace varfed::learn
