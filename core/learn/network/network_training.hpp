#pragma once

#include "learn/learners.hpp"
#include "learn/network/descent.hpp"
#include "learn/network/strategy.hpp"

namespace varfed::learn {

struct NetworkSettings {
  Architecture architecture;
  DescentSettings descent;
  StrategySettings strategy;
  size_t rounds = 0;
  bool decay = false;     ///< shortens the shared model's steps, in a straight line towards zero
  bool balanced = false;  ///< weighs the classes equally, by their counts over all sites
  float pathogenic_weight = 1;
  float clip = 0;  ///< under noise, the longest gradient that a patient can add
};

/// Its sums are a census for scaling, the rounds, and with batch normalisation one more for that.
std::unique_ptr<Training> begin_network(NetworkSettings settings, const dataset::Dataset& data,
                                        const TrainingContext& context);

}  // namespace varfed::learn
