#pragma once

#include <memory>
#include <span>
#include <vector>

#include "dataset/dataset.hpp"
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

struct Architecture {
  std::shared_ptr<Head> head;
  bool batch_norm = false;
  double feature_rate = 1;  ///< the share of the inputs that each of the head's subsets reads
};

/// A linear layer, batch normalisation if asked for, and a head. The parameters are held outside,
/// as one vector: a row of stride() weights for each input, the head's, then the normalisation's.
class Network {
 public:
  Network(Architecture architecture, size_t inputs, uint64_t seed);

  const Architecture& architecture() const { return architecture_; }
  size_t inputs() const { return inputs_; }
  size_t units() const { return architecture_.head->units(); }
  size_t stride() const { return stride_; }
  size_t head_start() const { return inputs_ * stride_; }
  size_t norm_start() const { return head_start() + architecture_.head->parameter_count(); }
  size_t size() const { return norm_start() + (architecture_.batch_norm ? 2 * units() : 0); }

  /// The parameters that sites train together. The other weights stay 0, and the normalisation's
  /// parameters stay at each site.
  const std::vector<uint32_t>& shared() const { return shared_; }
  /// The same bits on every platform.
  std::vector<float> initial_parameters() const;

  /// The first layer, written into `room`.
  UnitValues first_layer(std::span<const float> parameters, dataset::MatrixView inputs,
                         std::vector<float>& room) const;
  /// Leaves out batch normalisation. The same bits on every platform.
  void predict(std::span<const float> parameters, dataset::MatrixView inputs,
               std::span<float> scores) const;
  void differentiate(std::span<const float> parameters, dataset::MatrixView inputs,
                     const Targets& targets, std::span<float> gradient);

 private:
  template <class T>
  std::span<T> head_part(std::span<T> all) const {
    return all.subspan(head_start(), norm_start() - head_start());
  }

  Architecture architecture_;
  size_t inputs_;
  size_t stride_;
  uint64_t seed_;
  std::vector<uint32_t> shared_;
  std::vector<float> connected_;  ///< 1 or 0 for each weight; empty if all units read all inputs
  std::vector<float> outputs_;
  BatchNorm batch_norm_;
};

}  // namespace varfed::learn
