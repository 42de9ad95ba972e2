#include "learn/network/network.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/network/eigen_views.hpp"
#include "learn/network/kernels.hpp"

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

namespace {

Strided strided(dataset::MatrixView matrix) {
  return {matrix.values, matrix.rows, matrix.width, matrix.width};
}

}  // namespace

float initial_weight(Random& random, size_t inputs) {
  return static_cast<float>((2 * random.uniform() - 1) / std::sqrt(static_cast<double>(inputs)));
}

Network::Network(Architecture architecture, size_t inputs, uint64_t seed)
    : architecture_(std::move(architecture)),
      inputs_(inputs),
      stride_((units() + product_lanes - 1) / product_lanes * product_lanes),
      seed_(seed) {
  if (architecture_.feature_rate < 1) {
    connected_.resize(head_start());
    Random random(mix(seed, hash_text("subsets")));
    const size_t subsets = architecture_.head->input_subsets();
    const auto kept = static_cast<size_t>(std::ceil(architecture_.feature_rate * (inputs - 1)));
    for (size_t subset = 0; subset < subsets; ++subset) {
      std::vector<size_t> chosen(inputs - 1);
      std::iota(chosen.begin(), chosen.end(), 0);
      random.shuffle(chosen);
      chosen.resize(kept);
      chosen.push_back(inputs - 1);  // every unit has a bias
      for (const size_t input : chosen) {
        for (size_t unit = subset; unit < units(); unit += subsets) {
          connected_[input * stride_ + unit] = 1;
        }
      }
    }
  }
  const size_t used = units();
  for (uint32_t at = 0, end = norm_start(); at < end; ++at) {
    if (at >= head_start() || (connected_.empty() ? at % stride_ < used : connected_[at] != 0)) {
      shared_.push_back(at);
    }
  }
}

std::vector<float> Network::initial_parameters() const {
  Random random(mix(seed_, hash_text("weights")));
  std::vector<float> parameters(size());
  for (const uint32_t at : shared_) parameters[at] = initial_weight(random, inputs_);
  architecture_.head->initialise(random, head_part(std::span(parameters)));
  if (architecture_.batch_norm) std::fill_n(&parameters[norm_start()], units(), 1);
  return parameters;
}

UnitValues Network::first_layer(std::span<const float> parameters, dataset::MatrixView inputs,
                                std::vector<float>& room) const {
  room.resize(inputs.rows * stride_);
  multiply(strided(inputs), parameters.data(), stride_, room.data());
  return {room.data(), inputs.rows, units(), stride_};
}

void Network::predict(std::span<const float> parameters, dataset::MatrixView inputs,
                      std::span<float> scores) const {
  std::vector<float> room;
  architecture_.head->predict(first_layer(parameters, inputs, room), head_part(parameters), scores);
}

void Network::differentiate(std::span<const float> parameters, dataset::MatrixView inputs,
                            const Targets& targets, std::span<float> gradient) {
  const UnitValues outputs = first_layer(parameters, inputs, outputs_);
  const std::span<const float> norm = parameters.subspan(norm_start());
  if (architecture_.batch_norm) batch_norm_.normalise(outputs, norm);
  architecture_.head->differentiate(outputs, head_part(parameters), targets, head_part(gradient));
  if (architecture_.batch_norm) {
    batch_norm_.differentiate(outputs, norm, gradient.subspan(norm_start()));
  }
  multiply(strided(inputs).transposed(), outputs.values, stride_, gradient.data());
  for (size_t at = 0; at < connected_.size(); ++at) gradient[at] *= connected_[at];
}

}  // namespace varfed::learn
