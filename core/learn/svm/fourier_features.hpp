#pragma once

#include <span>
#include <vector>

#include "base/bytes.hpp"
#include "dataset/dataset.hpp"

namespace varfed::learn::svm {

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

/// Added in a fixed order, so the same on every platform. The length is a multiple of 16.
float dot(std::span<const float> a, const float* b);

}  // namespace varfed::learn::svm
