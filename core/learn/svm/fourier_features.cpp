#include "learn/svm/fourier_features.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "base/random.hpp"

namespace varfed::learn::svm {
namespace {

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

}  // namespace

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

float dot(std::span<const float> a, const float* b) {
  std::array<float, 16> sums{};
  for (size_t first = 0; first < a.size(); first += sums.size()) {
    for (size_t lane = 0; lane < sums.size(); ++lane)
      sums[lane] += a[first + lane] * b[first + lane];
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

}  // namespace varfed::learn::svm
