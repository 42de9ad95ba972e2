#include "learn/network/batch_norm.hpp"

#include "learn/network/eigen_views.hpp"

namespace varfed::learn {

void BatchNorm::normalise(UnitValues outputs, std::span<const float> parameters) {
  const size_t units = outputs.units;
  standard_.resize(outputs.rows * units);
  inverse_deviation_.resize(units);
  GridView values = grid_of(outputs);
  GridView standard = grid_of({standard_.data(), outputs.rows, units, units});
  auto inverse_deviation = row_of(std::span(inverse_deviation_));

  const Row mean = values.colwise().mean();
  standard = values.rowwise() - mean;
  inverse_deviation = (standard.square().colwise().mean() + epsilon).rsqrt();
  standard.rowwise() *= inverse_deviation;
  values = (standard.rowwise() * row_of(parameters.first(units))).rowwise() +
           row_of(parameters.last(units));
}

void BatchNorm::differentiate(UnitValues derivatives, std::span<const float> parameters,
                              std::span<float> gradient) {
  const size_t units = derivatives.units;
  GridView values = grid_of(derivatives);
  const GridView standard = grid_of({standard_.data(), derivatives.rows, units, units});
  auto by_gain = row_of(gradient.first(units));
  auto by_shift = row_of(gradient.last(units));

  by_gain = (values * standard).colwise().sum();
  by_shift = values.colwise().sum();
  values -=
      ((standard.rowwise() * by_gain).rowwise() + by_shift) / static_cast<float>(values.rows());
  values.rowwise() *= row_of(parameters.first(units)) * row_of(std::span(inverse_deviation_));
}

}  // namespace varfed::learn
