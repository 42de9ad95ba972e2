#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "dataset/labelled.hpp"
#include "federate/learning/terms.hpp"
#include "model/model.hpp"

namespace varfed::federate {

/// What a study trains. All of it is public, and comes from the study file.
struct LearningPlan {
  LearningTerms terms;
  std::vector<dataset::ClassSchema> classes;
  uint64_t seed = 0;

  /// What the study starts from and is compared with. Null for the models that are compiled in.
  std::shared_ptr<const model::Model> bundled;
};

/// A patient's rows are held out together. A row without one is held out at every site or at none.
bool is_held_out(const dataset::RowInfo& row, double share, uint64_t seed);

/// How this site's held-out rows of one class are ranked by the model so far.
struct CurvePoint {
  features::VariantClass variant_class = features::VariantClass::any;
  size_t sums = 0;
  double auc = 0;
};

/// AUCs for one class of variant. One is absent where its rows lack either label.
struct SiteComparison {
  features::VariantClass variant_class = features::VariantClass::any;
  std::optional<double> all_sites;  ///< the shared model on every site's held-out rows
  size_t held_out_rows = 0;         ///< this site's, on which the next three are measured
  std::optional<double> shared;
  std::optional<double> own;  ///< a model trained on this site's rows alone
  std::optional<double> bundled;
  bool recommended = false;
  std::string advice;  ///< the recommendation and its reason, as a sentence
};

/// One member's side of a study's learning: a classifier for each class of variant, trained in
/// shared sums, and then one sum that measures and calibrates them on held-out rows.
class StudyLearning : public learn::Summing {
 public:
  /// `data` has at most one Dataset for each class, and none for a coordinator or to check a plan.
  /// Throws an Error that names a wrong setting, or a Dataset that the plan has no place for.
  StudyLearning(const LearningPlan& plan, std::vector<dataset::Dataset> data,
                ParallelFor parallel = run_in_order);
  ~StudyLearning() override;

  bool done() const override;
  learn::SumShape next_sum() const override;
  /// Throws an Error if training has diverged at this site. The model so far stays good.
  void contribute(std::span<int64_t> vector) override;
  void absorb(const learn::Sum& sum) override;

  /// The plan in plain words, a sentence a line, for the consent screen.
  std::vector<std::string> describe() const;
  /// The most sums that it will ask for, and an estimate of their lengths added up.
  size_t planned_sums() const;
  uint64_t planned_values() const;
  SampledSums sampled_sums() const;

  size_t sums_absorbed() const;
  /// Equal at all members that have absorbed the same sums, and computed the same model from them.
  Bytes state_hash() const;
  const std::vector<CurvePoint>& curve() const;
  /// The model so far: the same bytes at every member. It is calibrated once done().
  model::Model model() const;
  /// Once done(): the shared model's on every site's held-out rows, for each class that has one.
  std::vector<std::pair<features::VariantClass, double>> held_out_aucs() const;
  /// Once done(). This trains the site's own model, so it takes a while. Nothing in it is sent.
  std::vector<SiteComparison> compare() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Sets `recommended` and `advice`. The study's model is recommended only where it beats the
/// others.
void advise(SiteComparison& comparison, bool trained, size_t rows_of_rarer_label);

/// A table with the advice under it, and the same as a JSON array.
std::string comparison_text(const std::vector<SiteComparison>& comparisons);
std::string comparison_json(const std::vector<SiteComparison>& comparisons);

}  // namespace varfed::federate
