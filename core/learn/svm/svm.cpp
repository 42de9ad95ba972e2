#include "learn/svm/svm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "base/random.hpp"
#include "learn/svm/fourier_features.hpp"

namespace varfed::learn {
namespace svm {
namespace {

constexpr uint8_t format_version = 1;
/// Every training row's features are held at once: this many take 512 MB.
constexpr uint64_t most_held_features = 1 << 27;

struct SvmSettings {
  double cost;
  double gamma;
  int32_t frequencies;
  int32_t most_rows;
  bool balanced;
};

SvmSettings read_svm_settings(Settings& in) {
  return {.cost = in.number("cost", 1, 1e-4, 1e4),
          .gamma = in.number("gamma", 1, 1e-4, 1000),
          .frequencies = in.integer("frequencies", 1024, 8, 16384),
          .most_rows = in.integer("most_rows", 20000, 2, 1000000),
          .balanced = in.flag("balanced", false)};
}

class Svm final : public Classifier {
 public:
  Svm(FourierFeatures features, std::vector<float> weights, float bias)
      : features_(std::move(features)), weights_(std::move(weights)), bias_(bias) {}

  std::string_view kind() const override { return "svm"; }

  void predict(dataset::MatrixView rows, std::span<float> scores) const override {
    std::vector<float> mapped(weights_.size());
    for (size_t row = 0; row < rows.rows; ++row) {
      features_.map(rows.row(row), mapped);
      // Not a probability until it is calibrated. The margins fall at 0.12 and 0.88.
      scores[row] = static_cast<float>(exact::sigmoid(2 * (dot(weights_, mapped.data()) + bias_)));
    }
  }

  void save(ByteWriter& out) const override {
    out.put(format_version);
    features_.save(out);
    out.put_array(weights_);
    out.put(bias_);
  }

 private:
  FourierFeatures features_;
  std::vector<float> weights_;
  float bias_;
};

std::unique_ptr<Classifier> load(ByteReader& in, size_t width) {
  if (const auto version = in.get<uint8_t>(); version != format_version) {
    in.fail(text("its SVM has format {}, which this release does not know", version));
  }
  FourierFeatures features(in, width);
  std::vector<float> weights = in.get_array<float>();
  const auto bias = in.get<float>();
  const auto modest = [](float value) { return std::abs(value) < 1e12F; };
  if (weights.size() != features.size() || !modest(bias) || !std::ranges::all_of(weights, modest)) {
    in.fail("its SVM has impossible weights");
  }
  return std::make_unique<Svm>(std::move(features), std::move(weights), bias);
}

/// Minimises the hinge loss by dual coordinate descent (Hsieh et al. 2008). The kernel is a
/// weighted mean of several, plus 1 for the bias.
class Solver {
 public:
  Solver(const FourierFeatures& features, const dataset::Dataset& data, const SvmSettings& settings,
         const TrainingContext& context)
      : kernels_(features.kernels()),
        labels_(data.labels),
        mapped_(data.size() * features.size()),
        shares_(kernels_.size(), 1 / static_cast<float>(kernels_.size())),
        direction_(features.size()),
        alphas_(data.size()),
        order_(data.size()),
        random_(~context.seed) {
    const dataset::MatrixView matrix = data.matrix();
    context.parallel(data.size(), [&](size_t row) {
      features.map(matrix.row(row),
                   std::span(mapped_).subspan(row * features.size(), features.size()));
    });
    std::iota(order_.begin(), order_.end(), 0);
    for (const uint8_t label : {0, 1}) {
      const auto count =
          static_cast<double>(std::max<ptrdiff_t>(std::ranges::count(labels_, label), 1));
      costs_[label] =
          static_cast<float>(settings.cost * (settings.balanced ? data.size() / (2 * count) : 1));
    }
  }

  void descend() {
    constexpr size_t most_passes = 200;
    constexpr float tolerance = 0.1F;
    for (size_t pass = 0; pass < most_passes; ++pass) {
      random_.shuffle(order_);
      float worst = 0;
      for (const uint32_t row : order_) worst = std::max(worst, step(row));
      if (worst < tolerance) return;
    }
  }

  /// The best weights on the simplex for the current solution: each kernel's in proportion to the
  /// length of its part of it (Kloft et al. 2011, with p = 1).
  void reweigh_kernels() {
    std::vector<float> lengths;
    const float* part = direction_.data();
    for (size_t kernel = 0; kernel < kernels_.size(); part += kernels_[kernel++].features()) {
      lengths.push_back(shares_[kernel] *
                        std::sqrt(dot({part, kernels_[kernel].features()}, part)));
    }
    const float total = std::accumulate(lengths.begin(), lengths.end(), 0.0F);
    if (total > 0)
      std::ranges::transform(lengths, shares_.begin(),
                             [total](float length) { return length / total; });
  }

  std::vector<float> weights() const {
    std::vector<float> weights;
    for (size_t kernel = 0; kernel < kernels_.size(); ++kernel) {
      for (size_t left = kernels_[kernel].features(); left > 0; --left) {
        weights.push_back(shares_[kernel] * direction_[weights.size()]);
      }
    }
    return weights;
  }

  float bias() const { return bias_; }

 private:
  /// Makes one row's multiplier the best it can be, and returns how far from that it was.
  float step(uint32_t row) {
    const float* features = &mapped_[row * direction_.size()];
    float decision = bias_;
    for (size_t kernel = 0, first = 0; kernel < kernels_.size();
         first += kernels_[kernel++].features()) {
      decision += shares_[kernel] *
                  dot({&direction_[first], kernels_[kernel].features()}, features + first);
    }
    const float sign = labels_[row] != 0 ? 1 : -1;
    const float slope = sign * decision - 1;
    constexpr float kernel_with_itself = 2;
    const float alpha =
        std::clamp(alphas_[row] - slope / kernel_with_itself, 0.0F, costs_[labels_[row]]);
    if (alpha == alphas_[row]) return 0;
    const float change = sign * (alpha - alphas_[row]);
    alphas_[row] = alpha;
    for (size_t index = 0; index < direction_.size(); ++index)
      direction_[index] += change * features[index];
    bias_ += change;
    return std::abs(slope);
  }

  std::span<const Kernel> kernels_;
  std::span<const uint8_t> labels_;
  std::array<float, 2> costs_{};
  std::vector<float> mapped_;
  std::vector<float> shares_;
  std::vector<float> direction_;  ///< the rows' features, added by their signed multipliers
  float bias_ = 0;
  std::vector<float> alphas_;
  std::vector<uint32_t> order_;
  Random random_;
};

std::vector<Kernel> choose_kernels(const features::Schema& schema, bool by_group,
                                   int32_t frequencies) {
  std::vector<Kernel> kernels;
  uint32_t first = 0;
  for (const features::FeatureGroup& group : schema.groups) {
    if (group.columns.empty()) continue;
    if (by_group || kernels.empty()) kernels.push_back({.first_column = first});
    kernels.back().columns += static_cast<uint32_t>(group.columns.size());
    first += static_cast<uint32_t>(group.columns.size());
  }
  for (Kernel& kernel : kernels) {
    kernel.frequencies =
        static_cast<uint32_t>(std::max<size_t>(frequencies / kernels.size() / 8, 1) * 8);
  }
  return kernels;
}

template <bool ByGroup>
std::unique_ptr<Classifier> train(Settings& in, const dataset::Dataset& all,
                                  const TrainingContext& context) {
  if (context.start != nullptr) throw UsageError("an SVM cannot go on from a model");
  const SvmSettings settings = read_svm_settings(in);
  std::vector<uint32_t> rows(all.size());
  std::iota(rows.begin(), rows.end(), 0);
  Random(context.seed).shuffle(rows);
  rows.resize(std::min<size_t>(rows.size(), settings.most_rows));
  const dataset::Dataset data = dataset::take_rows(all, rows);

  FourierFeatures features(data.matrix(),
                           choose_kernels(data.schema, ByGroup, settings.frequencies),
                           settings.gamma, mix(context.seed, 1));
  if (uint64_t{data.size()} * features.size() > most_held_features) {
    throw Error(
        "an SVM on {} rows with {} frequencies needs over 512 MB; lower \"most_rows\" or "
        "\"frequencies\"",
        data.size(), features.size() / 2);
  }
  Solver solver(features, data, settings, context);
  solver.descend();
  constexpr size_t reweighings = 10;
  for (size_t round = 0; features.kernels().size() > 1 && round < reweighings; ++round) {
    solver.reweigh_kernels();
    solver.descend();
  }
  std::vector<float> weights = solver.weights();
  return std::make_unique<Svm>(std::move(features), std::move(weights), solver.bias());
}

void check_settings(Settings& in, SumKind /*sums*/) { read_svm_settings(in); }

}  // namespace
}  // namespace svm

Learner svm_learner() {
  return {.name = "svm",
          .summary = "a support vector machine with a Gaussian kernel",
          .read_settings = svm::check_settings,
          .train = svm::train<false>,
          .load = svm::load};
}

Learner multiple_kernel_learner() {
  return {.name = "mkl",
          .summary = "a support vector machine with a kernel for each feature group",
          .read_settings = svm::check_settings,
          .train = svm::train<true>};
}

}  // namespace varfed::learn
