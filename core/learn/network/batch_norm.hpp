#pragma once

#include <span>
#include <vector>

#include "learn/network/head.hpp"

namespace varfed::learn {

/// Batch normalisation while training (Ioffe and Szegedy 2015). Its parameters are a gain for each
/// unit, then a shift for each. A finished network has it folded into its first layer.
class BatchNorm {
 public:
  static constexpr float epsilon = 1e-5F;

  void normalise(UnitValues outputs, std::span<const float> parameters);
  /// Takes derivatives by what `normalise` last wrote, and leaves those by what it read.
  void differentiate(UnitValues derivatives, std::span<const float> parameters,
                     std::span<float> gradient);

 private:
  std::vector<float> standard_;
  std::vector<float> inverse_deviation_;
};

}  // namespace varfed::learn
