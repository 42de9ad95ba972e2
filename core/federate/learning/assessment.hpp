#pragma once

#include <optional>
#include <span>
#include <vector>

#include "federate/learning/terms.hpp"
#include "model/verdict.hpp"

// The sum that follows training from scratch. For each class it holds how many rows of each label
// were trained on, and a histogram of the held-out rows' scores. Under noise a patient adds to one
// count in all of it.
namespace varfed::federate {

struct Assessment {
  /// False if the sites had too few rows of either label for the classifier to mean anything.
  bool trained = true;
  /// Never under noise, which would move it by more than models differ.
  std::optional<double> auc;
  model::Calibration calibration;
};

/// For one class.
learn::SumShape assessment_shape(const LearningTerms& terms);

void contribute_assessment(const LearningTerms& terms, const dataset::Dataset& trained_on,
                           const dataset::Dataset& held_out, std::span<const float> held_out_scores,
                           std::span<int64_t> vector);

/// One for each class in the sum.
std::vector<Assessment> read_assessments(const LearningTerms& terms, const learn::Sum& sum);

/// About how many rows of one class the sites need for any call, if a count given the whole budget
/// would have this deviation.
double rows_to_calibrate(const LearningTerms& terms, double deviation);

}  // namespace varfed::federate
