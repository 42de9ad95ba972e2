#include <algorithm>

#include "learn/network/eigen_views.hpp"
#include "learn/network/head.hpp"
#include "learn/network/kernels.hpp"

namespace varfed::learn {
namespace {

using Lanes = Eigen::Array<float, 1, product_lanes>;

Eigen::Map<Lanes> lanes_of(const UnitValues& outputs, size_t row, size_t first) {
  return Eigen::Map<Lanes>(outputs.values + row * outputs.stride + first);
}

/// Its parameters are a weight for each hidden unit, then the output's bias.
class MlpHead : public Head {
 public:
  explicit MlpHead(size_t hidden) : hidden_(hidden) {}

  std::string_view kind() const override { return "mlp"; }
  size_t units() const override { return hidden_; }
  size_t parameter_count() const override { return hidden_ + 1; }
  void save(ByteWriter& out) const override { out.put(static_cast<uint32_t>(hidden_)); }

  void initialise(Random& random, std::span<float> parameters) const override {
    for (float& parameter : parameters) parameter = initial_weight(random, hidden_);
  }

  void predict(UnitValues outputs, std::span<const float> parameters,
               std::span<float> scores) const override {
    // Eigen would add in an order that depends on the platform.
    for (size_t row = 0; row < outputs.rows; ++row) {
      const float* hidden = outputs.values + row * outputs.stride;
      float sum = parameters[hidden_];
      for (size_t unit = 0; unit < hidden_; ++unit) {
        sum += std::max(hidden[unit], 0.0F) * parameters[unit];
      }
      scores[row] = sum;
    }
    apply_sigmoid(scores);
  }

  void differentiate(UnitValues outputs, std::span<const float> parameters, const Targets& targets,
                     std::span<float> gradient) override {
    // Padded as the outputs are, so that every operation below is on whole vectors.
    weights_.setZero(outputs.stride);
    weights_.head(hidden_) = row_of(parameters.first(hidden_));
    by_weight_.resize(outputs.stride);
    auto scores = row_of(targets.scores);
    scores.setConstant(parameters[hidden_]);
    for (size_t first = 0; first < outputs.stride; first += product_lanes) {
      const Lanes weights = weights_.segment<product_lanes>(first);
      for (size_t row = 0; row < outputs.rows; ++row) {
        scores[row] += (lanes_of(outputs, row, first).max(0.0F) * weights).sum();
      }
    }
    apply_sigmoid(targets.scores);

    errors_ = (scores - row_of(targets.labels)) * row_of(targets.weights);
    for (size_t first = 0; first < outputs.stride; first += product_lanes) {
      const Lanes weights = weights_.segment<product_lanes>(first);
      Lanes sum = Lanes::Zero();
      for (size_t row = 0; row < outputs.rows; ++row) {
        const float error = errors_[row];
        const Lanes hidden = lanes_of(outputs, row, first).max(0.0F);
        sum += error * hidden;
        // 1 for an active unit and 0 for the others, without a branch to mispredict.
        lanes_of(outputs, row, first) = (hidden * 1e30F).min(1.0F) * weights * error;
      }
      by_weight_.segment<product_lanes>(first) = sum;
    }
    row_of(gradient.first(hidden_)) = by_weight_.head(hidden_);
    gradient[hidden_] = errors_.sum();
  }

 private:
  size_t hidden_;
  Row weights_;
  Row by_weight_;
  Row errors_;
};

}  // namespace

std::unique_ptr<Head> mlp_head(size_t hidden) { return std::make_unique<MlpHead>(hidden); }

}  // namespace varfed::learn
