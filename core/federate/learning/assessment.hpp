#pragma once

#include <optional>
#include <span>

#include "learn/training.hpp"
#include "model/verdict.hpp"

// A study's last sum. For each class it holds how many rows of each label were trained on, and a
// histogram of the held-out rows' scores. Under noise a patient adds to one count in all of it.
namespace varfed::federate {

struct Assessment {
  /// False if the sites had too few rows of either label for the classifier to mean anything.
  bool trained = true;
  std::optional<double> auc;
  model::Calibration calibration;
};

/// Without its budget_share.
learn::SumShape assessment_shape(bool noised, bool holds_out);

void contribute_assessment(const dataset::Dataset& trained_on, const dataset::Dataset& held_out,
                           std::span<const float> held_out_scores, bool noised,
                           std::span<int64_t> vector);

Assessment read_assessment(const learn::Sum& sum, bool noised);

}  // namespace varfed::federate
