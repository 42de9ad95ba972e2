#include "learn/svm.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "base/random.hpp"
#include "dataset/dataset.hpp"

namespace varfed::learn {
namespace {

/// A Gaussian kernel over a run of columns.
struct Kernel {
  uint32_t first_column = 0;
  uint32_t columns = 0;
  uint32_t frequencies = 0;  ///< each gives two features, a cosine and a sine

  size_t features() const { return size_t{2} * frequencies; }
};

/// Random Fourier features (Rahimi and Recht 2007): a map under which the dot product of two rows
/// approximates their kernel. A linear classifier on them is a kernel machine that keeps no support
/// vector, and so no patient's row.
class FourierFeatures {
 public:
  /// The most frequencies times columns, over all kernels.
  static constexpr uint64_t most_coefficients = 1 << 24;

  /// Each kernel is exp(-gamma × the mean squared difference of its columns), with the columns
  /// standardised on `rows` and a missing value taken as the mean.
  FourierFeatures(dataset::MatrixView rows, std::vector<Kernel> kernels, double gamma,
                  uint64_t seed);
  FourierFeatures(ByteReader& in, size_t width);
  void save(ByteWriter& out) const;

  const std::vector<Kernel>& kernels() const { return kernels_; }
  size_t size() const { return size_; }
  /// Writes one kernel's features after another's. Each kernel's have length 1.
  void map(std::span<const float> row, std::span<float> features) const;

 private:
  uint64_t coefficient_count() const;
  void draw_coefficients();

  uint64_t seed_;
  float gamma_;
  std::vector<float> means_;
  std::vector<float> scales_;
  std::vector<Kernel> kernels_;
  std::vector<float> coefficients_;  ///< in turns; by kernel, then column, then frequency
  size_t size_ = 0;
};

/// In standard deviations. The kernel is nothing long before, and phases stay precise.
constexpr float farthest = 100;
constexpr float largest_gamma = 1000;

/// Marsaglia's polar method. Stored classifiers depend on these exact draws.
double standard_normal(Random& random) {
  while (true) {
    const double x = 2 * random.uniform() - 1;
    const double y = 2 * random.uniform() - 1;
    const double square = x * x + y * y;
    if (square > 0 && square < 1) return x * std::sqrt(-2 * exact::log(square) / square);
  }
}

/// Replaces each phase, in turns, by `scale` times its cosine, and writes the sine likewise.
void to_cosines_and_sines(std::span<float> phases, float* sines, float scale) {
  constexpr float rounder = 0x1.8p23F;  // adding it drops the fraction
  for (size_t index = 0; index < phases.size(); ++index) {
    const float half =
        (phases[index] - ((phases[index] + rounder) - rounder)) * std::numbers::pi_v<float>;
    const float square = half * half;
    const float sine =
        half *
        (1 - square * (1.0F / 6 -
                       square * (1.0F / 120 - square * (1.0F / 5040 - square * (1.0F / 362880)))));
    const float cosine =
        1 - square *
                (1.0F / 2 - square * (1.0F / 24 - square * (1.0F / 720 - square * (1.0F / 40320))));
    phases[index] = scale * (1 - 2 * sine * sine);
    sines[index] = scale * 2 * sine * cosine;
  }
}

FourierFeatures::FourierFeatures(dataset::MatrixView rows, std::vector<Kernel> kernels,
                                 double gamma, uint64_t seed)
    : seed_(seed), gamma_(static_cast<float>(gamma)), kernels_(std::move(kernels)) {
  if (coefficient_count() > most_coefficients) {
    throw Error("{} columns are too many for an SVM with so many frequencies", rows.width);
  }
  for (size_t column = 0; column < rows.width; ++column) {
    // Welford's update, with missing values then counted at the mean.
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (size_t row = 0; row < rows.rows; ++row) {
      const double value = rows.row(row)[column];
      if (!std::isfinite(value)) continue;
      const double offset = value - mean;
      mean += offset / ++count;
      squares += offset * (value - mean);
    }
    const auto scale = static_cast<float>(std::sqrt(static_cast<double>(rows.rows) / squares));
    means_.push_back(static_cast<float>(mean));
    scales_.push_back(std::isfinite(scale) ? scale : 0);
  }
  draw_coefficients();
}

FourierFeatures::FourierFeatures(ByteReader& in, size_t width)
    : seed_(in.get<uint64_t>()),
      gamma_(in.get<float>()),
      means_(in.get_array<float>()),
      scales_(in.get_array<float>()),
      kernels_(in.get_array<Kernel>()) {
  if (means_.size() != width || scales_.size() != width)
    in.fail(text("its SVM is not for {} columns", width));
  const auto finite = [](float value) { return std::isfinite(value); };
  if (!std::ranges::all_of(means_, finite) || !std::ranges::all_of(scales_, finite) ||
      !(gamma_ > 0 && gamma_ <= largest_gamma)) {
    in.fail("its SVM has an impossible scale");
  }
  const auto fits = [width](const Kernel& kernel) {
    return kernel.columns > 0 && uint64_t{kernel.first_column} + kernel.columns <= width &&
           kernel.frequencies > 0 && kernel.frequencies <= most_coefficients &&
           kernel.features() % 16 == 0;
  };
  if (kernels_.size() > width || !std::ranges::all_of(kernels_, fits) ||
      coefficient_count() > most_coefficients) {
    in.fail("its SVM has an impossible kernel");
  }
  draw_coefficients();
}

void FourierFeatures::save(ByteWriter& out) const {
  out.put(seed_);
  out.put(gamma_);
  out.put_array(means_);
  out.put_array(scales_);
  out.put_array(kernels_);
}

uint64_t FourierFeatures::coefficient_count() const {
  uint64_t count = 0;
  for (const Kernel& kernel : kernels_) count += uint64_t{kernel.columns} * kernel.frequencies;
  return count;
}

void FourierFeatures::draw_coefficients() {
  Random random(seed_);
  for (const Kernel& kernel : kernels_) {
    const double deviation = std::sqrt(2.0 * gamma_ / kernel.columns) / (2 * std::numbers::pi);
    for (size_t left = size_t{kernel.columns} * kernel.frequencies; left > 0; --left) {
      coefficients_.push_back(static_cast<float>(deviation * standard_normal(random)));
    }
    size_ += kernel.features();
  }
}

void FourierFeatures::map(std::span<const float> row, std::span<float> features) const {
  const float* coefficients = coefficients_.data();
  for (const Kernel& kernel : kernels_) {
    const std::span<float> phases = features.first(kernel.frequencies);
    std::ranges::fill(phases, 0);
    for (size_t index = 0; index < kernel.columns; ++index, coefficients += phases.size()) {
      const size_t column = kernel.first_column + index;
      const float value =
          std::clamp((row[column] - means_[column]) * scales_[column], -farthest, farthest);
      if (std::isnan(value)) continue;
      for (size_t place = 0; place < phases.size(); ++place)
        phases[place] += value * coefficients[place];
    }
    to_cosines_and_sines(phases, features.data() + phases.size(),
                         1 / std::sqrt(static_cast<float>(phases.size())));
    features = features.subspan(kernel.features());
  }
}

/// Added in a fixed order, so the same on every platform. The length is a multiple of 16.
float dot(std::span<const float> a, const float* b) {
  std::array<float, 16> sums{};
  for (size_t first = 0; first < a.size(); first += sums.size()) {
    for (size_t lane = 0; lane < sums.size(); ++lane)
      sums[lane] += a[first + lane] * b[first + lane];
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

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

Learner svm_learner() {
  return {.name = "svm",
          .summary = "a support vector machine with a Gaussian kernel",
          .read_settings = check_settings,
          .train = train<false>,
          .load = load};
}

Learner multiple_kernel_learner() {
  return {.name = "mkl",
          .summary = "a support vector machine with a kernel for each feature group",
          .read_settings = check_settings,
          .train = train<true>};
}

}  // namespace varfed::learn
