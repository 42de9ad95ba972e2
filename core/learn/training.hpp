#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "learn/classifier.hpp"

namespace varfed::learn {

/// What the next sum looks like. Every site works out the same.
struct SumShape {
  size_t length = 0;
  int64_t largest = 0;  ///< no entry of one site's vector may be larger in magnitude
  /// The L2 distance, in integer units, by which one patient can move a site's vector.
  /// 0 when the learner does not clip, and so cannot be used with noise.
  double sensitivity = 0;
  /// This sum's share of the privacy budget. The planned sums' shares add up to 1.
  double budget_share = 0;
};

/// What came back from a sum.
struct Sum {
  std::span<const int64_t> values;
  uint32_t sites = 1;          ///< how many vectors are in it
  uint64_t survivors = 0;      ///< a hash of whose: equal for two sums over the same sites
  double noise_deviation = 0;  ///< of each entry, in integer units
};

/// One site's side of training, over one primitive: a sum of integer vectors. Local training is
/// one site, a simulation adds in memory, and a study uses the secure sum.
///
/// The shared state is a pure function of the settings and the sums absorbed, to the bit, on every
/// platform. A site may absorb a sum to which it did not contribute, and contribute more than once
/// to the same step; one without rows only absorbs.
class Summing {
 public:
  virtual ~Summing() = default;
  virtual bool done() const = 0;
  virtual SumShape next_sum() const = 0;
  /// Writes this site's vector over `vector`, which is all zeros.
  virtual void contribute(std::span<int64_t> vector) = 0;
  virtual void absorb(const Sum& sum) = 0;
};

/// The training of one classifier.
class Training : public Summing {
 public:
  /// The most sums that it will ask for.
  virtual size_t planned_sums() const = 0;
  /// The most values that those sums hold together, for an estimate of traffic.
  virtual uint64_t planned_values() const = 0;
  /// The classifier so far.
  virtual std::unique_ptr<Classifier> classifier() const = 0;
  /// False only if the last sum left the classifier as it was.
  virtual bool changed_classifier() const { return true; }
};

}  // namespace varfed::learn
