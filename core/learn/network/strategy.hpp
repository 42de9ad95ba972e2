#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/settings.hpp"

namespace varfed::learn {

/// FedAvg (McMahan et al. 2017), FedProx (Li et al. 2020), and the three adaptive strategies of
/// Reddi et al. 2021, Algorithm 2. FedProx differs from FedAvg only in the sites' loss.
enum class StrategyKind : uint8_t { fedavg, fedprox, fedadagrad, fedadam, fedyogi };

struct StrategySettings {
  StrategyKind kind = StrategyKind::fedavg;
  double proximal = 0;  ///< FedProx's μ
  double rate = 1;      ///< η
  double beta1 = 0;
  double beta2 = 0;
  double adaptivity = 0;  ///< τ
};

StrategySettings read_strategy(Settings& settings, StrategyKind fallback);

/// Turns the sites' mean change into the shared model's step, the same bits on every platform.
class Strategy {
 public:
  Strategy(const StrategySettings& settings, size_t parameters);
  /// Replaces each change with the step to take.
  void step(std::span<double> changes);

 private:
  StrategySettings settings_;
  std::vector<double> momentum_;
  std::vector<double> variance_;
};

}  // namespace varfed::learn
