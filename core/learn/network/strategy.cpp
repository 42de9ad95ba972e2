#include "learn/network/strategy.hpp"

#include <cmath>

namespace varfed::learn {
namespace {

bool is_adaptive(StrategyKind kind) { return kind >= StrategyKind::fedadagrad; }

double next_variance(const StrategySettings& settings, double variance, double square) {
  if (settings.kind == StrategyKind::fedadagrad) return variance + square;
  const double fresh = (1 - settings.beta2) * square;
  if (settings.kind == StrategyKind::fedadam) return settings.beta2 * variance + fresh;
  return variance - fresh * ((variance > square) - (variance < square));
}

}  // namespace

StrategySettings read_strategy(Settings& settings, StrategyKind fallback) {
  StrategySettings read;
  read.kind = static_cast<StrategyKind>(
      settings.choice("strategy", static_cast<size_t>(fallback),
                      {"fedavg", "fedprox", "fedadagrad", "fedadam", "fedyogi"}));
  if (read.kind == StrategyKind::fedprox) read.proximal = settings.number("proximal", 0.01, 0, 100);
  const bool adagrad = read.kind == StrategyKind::fedadagrad;
  const double usual_rate = !is_adaptive(read.kind) ? 1 : adagrad ? 0.1 : 0.05;
  read.rate = settings.number("server_rate", usual_rate, 1e-6, 100);
  if (is_adaptive(read.kind)) {
    read.beta1 = settings.number("beta1", adagrad ? 0 : 0.9, 0, 0.9999);
    if (!adagrad) read.beta2 = settings.number("beta2", 0.99, 0, 0.9999);
    read.adaptivity = settings.number("adaptivity", 0.001, 1e-9, 1);
  }
  return read;
}

Strategy::Strategy(const StrategySettings& settings, size_t parameters)
    : settings_(settings),
      momentum_(parameters),
      variance_(parameters, settings.adaptivity * settings.adaptivity) {}

void Strategy::step(std::span<double> changes) {
  for (size_t at = 0; at < changes.size(); ++at) {
    double& change = changes[at];
    if (is_adaptive(settings_.kind)) {
      momentum_[at] = settings_.beta1 * momentum_[at] + (1 - settings_.beta1) * change;
      variance_[at] = next_variance(settings_, variance_[at], change * change);
      change = momentum_[at] / (std::sqrt(variance_[at]) + settings_.adaptivity);
    }
    change *= settings_.rate;
  }
}

}  // namespace varfed::learn
