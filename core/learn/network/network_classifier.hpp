#pragma once

#include <memory>
#include <vector>

#include "learn/classifier.hpp"
#include "learn/network/head.hpp"
#include "learn/network/scaling.hpp"

namespace varfed::learn {

/// No parameter of a model is larger in magnitude, so no score can overflow.
inline constexpr float largest_parameter = 1e6;
inline constexpr size_t most_parameters = size_t{1} << 22;

/// `parameters` are laid out as a Network's. Any for batch normalisation are ignored.
std::unique_ptr<Classifier> network_classifier(std::shared_ptr<Head> head, Scaling scaling,
                                               std::vector<float> parameters);

std::unique_ptr<Classifier> load_logistic(ByteReader& in, size_t width);
std::unique_ptr<Classifier> load_mlp(ByteReader& in, size_t width);
std::unique_ptr<Classifier> load_neural_forest(ByteReader& in, size_t width);

}  // namespace varfed::learn
