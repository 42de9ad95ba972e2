#pragma once

#include <optional>
#include <span>

#include "learn/training.hpp"
#include "learn/verdict.hpp"

// A study's last sum. For each class it holds how many rows of each label were trained on, and a
// histogram of the held-out rows' scores. Under noise a patient adds to one count in all of it.
namespace varfed {

struct Assessment {
  /// False if the sites had too few rows of either label for the classifier to mean anything.
  bool trained = true;
  std::optional<double> auc;
  Calibration calibration;
};

/// Without its budget_share.
SumShape assessment_shape(bool noised, bool holds_out);

void contribute_assessment(const Dataset& trained_on, const Dataset& held_out,
                           std::span<const float> held_out_scores, bool noised,
                           std::span<int64_t> vector);

Assessment read_assessment(const Sum& sum, bool noised);

}  // namespace varfed
