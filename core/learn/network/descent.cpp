#include "learn/network/descent.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "learn/network/eigen_views.hpp"
#include "learn/network/kernels.hpp"
#include "learn/network/scaling.hpp"

namespace varfed::learn {
namespace {

/// Works out the gradient of some rows' mean loss, in memory that it keeps.
class Batch {
 public:
  Batch(Network& network, const Examples& examples)
      : network_(network), examples_(examples), gradient_(network.size()) {}

  /// Shuffled rows lie far apart, so it starts to fetch those that come `next`.
  std::span<float> gradient(std::span<const uint32_t> rows, std::span<const float> parameters,
                            std::span<const uint32_t> next = {}) {
    const size_t width = examples_.inputs.width;
    inputs_.resize(rows.size() * width);
    for (std::vector<float>* each : {&labels_, &weights_, &scores_}) each->resize(rows.size());
    const float share = 1.0F / rows.size();
    const std::array weights = {examples_.benign_weight * share,
                                examples_.pathogenic_weight * share};
    gather_rows(examples_.inputs.values, width, rows, next, inputs_.data());
    for (size_t at = 0; at < rows.size(); ++at) {
      labels_[at] = examples_.labels[rows[at]];
      weights_[at] = weights[examples_.labels[rows[at]]];
    }
    network_.differentiate(parameters, {inputs_.data(), rows.size(), width},
                           {labels_, weights_, scores_}, gradient_);
    return gradient_;
  }

 private:
  Network& network_;
  const Examples& examples_;
  std::vector<float> inputs_;
  std::vector<float> labels_;
  std::vector<float> weights_;
  std::vector<float> scores_;
  std::vector<float> gradient_;
};

class Stepper {
 public:
  Stepper(const DescentSettings& settings, std::span<const float> shared_start, size_t size)
      : settings_(settings),
        start_(row_of(shared_start)),
        mean_(Row::Zero(size)),
        square_(Row::Zero(size)) {}

  void step(Eigen::Map<Row> parameters, Eigen::Map<Row> gradient) {
    const Eigen::Index shared = start_.size();
    if (settings_.optimiser == Optimiser::sgd) {
      MomentumRule rule{settings_.learning_rate, settings_.momentum, settings_.weight_decay,
                        settings_.proximal};
      momentum_step(rule, shared, gradient.data(), start_.data(), mean_.data(), parameters.data());
      rule.proximal = 0;  // for the parameters that stay at this site
      momentum_step(rule, parameters.size() - shared, gradient.data() + shared, start_.data(),
                    mean_.data() + shared, parameters.data() + shared);
      return;
    }
    gradient.head(shared) += settings_.proximal * (parameters.head(shared) - start_);
    gradient += settings_.weight_decay * parameters;
    mean_ = 0.9F * mean_ + 0.1F * gradient;
    square_ = 0.999F * square_ + 0.001F * gradient.square();
    mean_bias_ *= 0.9;
    square_bias_ *= 0.999;
    const auto rate = static_cast<float>(settings_.learning_rate / (1 - mean_bias_));
    const auto correction = static_cast<float>(1 / (1 - square_bias_));
    parameters -= rate * mean_ / ((square_ * correction).sqrt() + 1e-8F);
  }

 private:
  const DescentSettings& settings_;
  Row start_;
  Row mean_;
  Row square_;
  double mean_bias_ = 1;
  double square_bias_ = 1;
};

}  // namespace

void descend(Network& network, const Examples& examples, const DescentSettings& settings,
             uint64_t seed, std::span<float> parameters) {
  Batch batch(network, examples);
  Stepper stepper(settings, parameters.first(network.norm_start()), parameters.size());
  Random random(seed);
  std::vector<uint32_t> order(examples.labels.size());
  std::iota(order.begin(), order.end(), 0);
  // Even batches, because a last one of a row or two would take a full step on little evidence.
  const uint64_t batches = settings.batch_size == 0
                               ? std::min(settings.batches, (order.size() + 1) / 2)
                               : (order.size() + settings.batch_size - 1) / settings.batch_size;
  for (size_t epoch = 0; epoch < settings.epochs; ++epoch) {
    random.shuffle(order);
    for (uint64_t index = 0; index < batches; ++index) {
      const std::span rows(order.data() + index * order.size() / batches,
                           order.data() + (index + 1) * order.size() / batches);
      const std::span next(rows.data() + rows.size(), order.data() + order.size());
      stepper.step(row_of(parameters), row_of(batch.gradient(rows, parameters, next)));
    }
  }
}

void add_clipped_gradients(Network& network, const Examples& examples,
                           std::span<const std::vector<uint32_t>> units,
                           std::span<const float> parameters, float clip, std::span<int64_t> sum) {
  using Integers = Eigen::Array<int32_t, 1, Eigen::Dynamic>;
  // So many gradients fit in 32 bits, which add four times as fast as 64.
  constexpr size_t between_carries = 1024;
  static_assert(between_carries * network_sensitivity < 0x1p31);

  Batch batch(network, examples);
  Integers recent = Integers::Zero(network.size());
  // A float sum of n squares is short by less than n × 2^-24 of itself, and the few roundings after
  // it by less than the rest of this margin. Rounding towards zero then lengthens nothing.
  const auto bound =
      static_cast<float>(network_sensitivity * (1 - (network.size() + 16) * 0x1p-24));
  for (size_t index = 0; index < units.size(); ++index) {
    const auto gradient = row_of(batch.gradient(units[index], parameters));
    const float norm = gradient.matrix().norm();
    // To stop here would show that some record overflowed, so such a record counts for nothing.
    if (std::isfinite(norm)) recent += (gradient * (bound / std::max(norm, clip))).cast<int32_t>();
    if ((index + 1) % between_carries == 0 || index + 1 == units.size()) {
      for (size_t at = 0; at < sum.size(); ++at) sum[at] += recent[network.shared()[at]];
      recent.setZero();
    }
  }
}

}  // namespace varfed::learn
