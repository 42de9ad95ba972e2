#include <algorithm>
#include <vector>

#include "learn/network/eigen_views.hpp"
#include "learn/network/head.hpp"
#include "learn/network/kernels.hpp"

namespace varfed::learn {
namespace {

class LogisticHead : public Head {
 public:
  std::string_view kind() const override { return "logistic"; }
  size_t units() const override { return 1; }
  size_t parameter_count() const override { return 0; }
  void save(ByteWriter& /*out*/) const override {}
  void initialise(Random& /*random*/, std::span<float> /*parameters*/) const override {}

  void predict(UnitValues outputs, std::span<const float> /*parameters*/,
               std::span<float> scores) const override {
    for (size_t row = 0; row < outputs.rows; ++row)
      scores[row] = outputs.values[row * outputs.stride];
    apply_sigmoid(scores);
  }

  void differentiate(UnitValues outputs, std::span<const float> parameters, const Targets& targets,
                     std::span<float> /*gradient*/) override {
    predict(outputs, parameters, targets.scores);
    for (size_t row = 0; row < outputs.rows; ++row) {
      outputs.values[row * outputs.stride] =
          (targets.scores[row] - targets.labels[row]) * targets.weights[row];
    }
  }
};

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
    const Rectified layer{outputs.values, outputs.rows, outputs.stride, weights_.data()};
    add_up(layer, parameters[hidden_], targets.scores.data());
    apply_sigmoid(targets.scores);
    errors_ = (row_of(targets.scores) - row_of(targets.labels)) * row_of(targets.weights);
    pass_back(layer, errors_.data(), by_weight_.data());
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

std::unique_ptr<Head> logistic_head() { return std::make_unique<LogisticHead>(); }

std::unique_ptr<Head> mlp_head(size_t hidden) { return std::make_unique<MlpHead>(hidden); }

namespace {

/// Node n has the children 2n + 1 and 2n + 2, and the leaves come last. Everything is laid out as
/// [node][tree], so that one array operation serves that node in all trees. A unit is a split's
/// log odds of going left, and a parameter is a leaf's log odds of pathogenic.
class ForestHead : public Head {
 public:
  ForestHead(size_t trees, size_t depth)
      : trees_(trees), depth_(depth), splits_((Eigen::Index{1} << depth) - 1) {}

  std::string_view kind() const override { return "neural-forest"; }
  size_t units() const override { return splits_ * trees_; }
  size_t parameter_count() const override { return (splits_ + 1) * trees_; }
  size_t input_subsets() const override { return trees_; }

  void save(ByteWriter& out) const override {
    out.put(static_cast<uint32_t>(trees_));
    out.put(static_cast<uint32_t>(depth_));
  }

  /// Leaves that start alike would give their splits no gradient.
  void initialise(Random& random, std::span<float> parameters) const override {
    for (float& leaf : parameters) leaf = 2 * initial_weight(random, 1);
  }

  void predict(UnitValues outputs, std::span<const float> parameters,
               std::span<float> scores) const override {
    Grid expected;
    prepare(outputs, parameters, expected);
    for (size_t row = 0; row < outputs.rows; ++row) {
      scores[row] = climb(splits_of(outputs, row), expected);
    }
  }

  void differentiate(UnitValues outputs, std::span<const float> parameters, const Targets& targets,
                     std::span<float> gradient) override {
    prepare(outputs, parameters, expected_);
    pull_.resizeLike(expected_);
    Eigen::Map<Grid> by_leaf(gradient.data(), splits_ + 1, trees_);
    by_leaf.setZero();
    for (size_t row = 0; row < outputs.rows; ++row) {
      Eigen::Map<Grid> left = splits_of(outputs, row);
      const float score = targets.scores[row] = climb(left, expected_);
      const float by_score = (score - targets.labels[row]) / std::max(score * (1 - score), 1e-6F);
      pull_.row(0).setConstant(by_score * targets.weights[row] / trees_);
      for (Eigen::Index node = 0; node < splits_; ++node) {
        pull_.row(2 * node + 1) = pull_.row(node) * left.row(node);
        pull_.row(2 * node + 2) = pull_.row(node) - pull_.row(2 * node + 1);
        left.row(node) *=
            pull_.row(2 * node + 2) * (expected_.row(2 * node + 1) - expected_.row(2 * node + 2));
      }
      by_leaf += pull_.bottomRows(splits_ + 1);
    }
    const auto leaves = expected_.bottomRows(splits_ + 1);
    by_leaf *= leaves * (1 - leaves);
  }

 private:
  Eigen::Map<Grid> splits_of(const UnitValues& outputs, size_t row) const {
    return {outputs.values + row * outputs.stride, splits_, trees_};
  }

  /// Turns log odds into probabilities: the splits' in place, the leaves' into `expected`.
  void prepare(const UnitValues& outputs, std::span<const float> parameters, Grid& expected) const {
    for (size_t row = 0; row < outputs.rows; ++row) {
      apply_sigmoid({outputs.values + row * outputs.stride, outputs.units});
    }
    expected.resize(2 * splits_ + 1, trees_);
    const std::span leaves(&expected(splits_, 0), parameters.size());
    std::ranges::copy(parameters, leaves.begin());
    apply_sigmoid(leaves);
  }

  /// Works out what a row that reaches each split would score, and returns the forest's score.
  float climb(const Eigen::Map<Grid>& left, Grid& expected) const {
    for (Eigen::Index node = splits_ - 1; node >= 0; --node) {
      const auto right = expected.row(2 * node + 2);
      expected.row(node) = right + left.row(node) * (expected.row(2 * node + 1) - right);
    }
    float sum = 0;
    for (Eigen::Index tree = 0; tree < trees_; ++tree) sum += expected(0, tree);
    return std::min(sum / trees_, 1.0F);
  }

  Eigen::Index trees_;
  size_t depth_;
  Eigen::Index splits_;
  Grid expected_;
  Grid pull_;  ///< the loss's derivative by each entry of expected_
};

}  // namespace

std::unique_ptr<Head> forest_head(size_t trees, size_t depth) {
  return std::make_unique<ForestHead>(trees, depth);
}

}  // namespace varfed::learn
