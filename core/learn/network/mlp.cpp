#include <algorithm>

#include "learn/network/eigen_views.hpp"
#include "learn/network/head.hpp"
#include "learn/network/kernels.hpp"

namespace varfed {
namespace {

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
    GridView hidden = grid_of(outputs);
    const auto weights = row_of(parameters.first(hidden_));
    auto scores = row_of(targets.scores);
    hidden = hidden.max(0.0F);
    scores = (hidden.rowwise() * weights).rowwise().sum().transpose() + parameters[hidden_];
    apply_sigmoid(targets.scores);

    errors_ = (scores - row_of(targets.labels)) * row_of(targets.weights);
    gradient[hidden_] = errors_.sum();
    auto by_weight = row_of(gradient.first(hidden_));
    by_weight.setZero();
    for (Eigen::Index row = 0; row < hidden.rows(); ++row) {
      by_weight += errors_[row] * hidden.row(row);
      // 1 for an active unit and 0 for the others, without a branch to mispredict.
      hidden.row(row) = (hidden.row(row) * 1e30F).min(1.0F) * weights * errors_[row];
    }
  }

 private:
  size_t hidden_;
  Row errors_;
};

}  // namespace

std::unique_ptr<Head> mlp_head(size_t hidden) { return std::make_unique<MlpHead>(hidden); }

}  // namespace varfed
