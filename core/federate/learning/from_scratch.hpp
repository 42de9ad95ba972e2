#pragma once

#include <map>
#include <memory>
#include <vector>

#include "base/parallel.hpp"
#include "federate/learning/assessment.hpp"
#include "federate/learning/study_learning.hpp"
#include "federate/learning/survey.hpp"
#include "privacy/crypto.hpp"

namespace varfed::federate {

/// The first submodel for the data's class whose feature groups the data has, with the data cut
/// to those. The submodel is null if there is none.
std::pair<const model::Submodel*, dataset::Dataset> fitted_to(const model::Model& model,
                                                              const dataset::Dataset& data);

/// A classifier for each class of variant, all trained in the same sums. A survey comes before
/// those, and one sum that calibrates them on held-out rows after.
class FromScratch final : public learn::Summing {
 public:
  /// `plan` must outlive it. `data` has at most one Dataset for each of its classes.
  FromScratch(const LearningPlan& plan, std::vector<dataset::Dataset> data, ParallelFor parallel);

  bool done() const override { return !assessments_.empty(); }
  learn::SumShape next_sum() const override;
  void contribute(std::span<int64_t> vector) override;
  void absorb(const learn::Sum& sum) override;

  size_t planned_sums() const { return planned_sums_; }
  size_t survey_sums() const { return survey_.planned_sums(); }
  uint64_t planned_values() const;
  void put_state(ByteWriter& state) const;

  const std::vector<dataset::Dataset>& rows() const { return rows_; }
  const std::vector<CurvePoint>& curve() const { return curve_; }
  /// With `every_class`, even those that the sites had too few rows of.
  model::Model model(bool every_class = false) const;
  std::vector<SiteComparison> compare(bool own_model) const;

 private:
  struct Part {
    dataset::Dataset training_rows;
    dataset::Dataset held_out;
    std::unique_ptr<learn::Training> measured;  ///< never sees held_out
    std::unique_ptr<learn::Training> refitted;
  };

  void begin_training();
  learn::SumShape training_shape() const;
  Assessment assessment_of(size_t index) const;

  const LearningPlan& plan_;
  ParallelFor parallel_;
  std::shared_ptr<const model::Model> start_;  ///< whose trees are added to, if any
  std::vector<dataset::Dataset> rows_;
  Survey survey_;
  std::vector<Part> parts_;
  std::vector<learn::Training*> running_;  ///< their vectors lie one after another in a sum
  std::vector<Assessment> assessments_;
  size_t planned_sums_ = 0;
  size_t sums_ = 0;
  std::vector<CurvePoint> curve_;
  /// Making a classifier of many trees costs more than the rest of a sum, so these are kept.
  mutable std::map<const learn::Training*, privacy::Hash> classifier_hashes_;
};

}  // namespace varfed::federate
