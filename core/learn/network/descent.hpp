#pragma once

#include <cstdint>
#include <span>

#include "learn/network/network.hpp"

// What a site does with its own rows. None of it has to agree between platforms.
namespace varfed::learn {

/// A site's rows, scaled.
struct Examples {
  dataset::MatrixView inputs;
  std::span<const uint8_t> labels;
  float pathogenic_weight = 1;
  float benign_weight = 1;
};

enum class Optimiser : uint8_t { sgd, adam };

struct DescentSettings {
  size_t epochs = 1;
  size_t batch_size = 32;
  Optimiser optimiser = Optimiser::sgd;
  float learning_rate = 0;
  float momentum = 0;  ///< SGD's; Adam has its usual 0.9 and 0.999
  float weight_decay = 0;
  float proximal = 0;  ///< adds μ/2 × the squared distance from the shared starting point
  size_t batches = 0;  ///< in each epoch, where batch_size is 0
};

/// Minibatch descent from `parameters`, by PyTorch's rules for both optimisers.
void descend(Network& network, const Examples& examples, const DescentSettings& settings,
             uint64_t seed, std::span<float> parameters);

/// Adds the gradient of each unit's mean loss by the shared parameters, shortened to `clip` where
/// it is longer, in integers of which `network_sensitivity` make `clip`. That bound holds exactly.
void add_clipped_gradients(Network& network, const Examples& examples,
                           std::span<const std::vector<uint32_t>> units,
                           std::span<const float> parameters, float clip, std::span<int64_t> sum);

}  // namespace varfed::learn
