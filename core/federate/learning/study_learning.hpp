#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "federate/learning/plan.hpp"
#include "learn/gene_offsets.hpp"

namespace varfed::federate {

class FromScratch;
struct Assessment;

/// How this site's rows of one class are ranked by the model so far.
struct CurvePoint {
  features::VariantClass variant_class = features::VariantClass::any;
  size_t sums = 0;
  double auc = 0;
};

/// AUCs for one class of variant. One is absent where its rows lack either label.
struct SiteComparison {
  features::VariantClass variant_class = features::VariantClass::any;
  std::optional<double> all_sites;  ///< the shared model on every site's held-out rows
  size_t rows = 0;                  ///< this site's, on which the next three are measured
  std::optional<double> shared;
  std::optional<double> own;      ///< a model trained on this site's rows alone
  std::optional<double> bundled;  ///< or whichever model the study starts from
  /// False for a correction, which holds nothing out: the rows are all of the missense ones.
  bool held_out = true;
  bool recommended = false;
  std::string advice;  ///< the recommendation and its reason, as a sentence
};

/// What a site should know before it agrees. It comes from its own rows, and is never sent.
struct Finding {
  enum class Level : uint8_t { note, warning, stop };
  std::string text;
  Level level = Level::note;
};

/// One member's side of a study's learning. By default that is an offset for each gene, added to
/// the starting model. From scratch, classifiers are trained first, and any offsets added to them.
class StudyLearning : public learn::Summing {
 public:
  /// `data` was read with the plan's classes, and is empty for a coordinator or to check a plan.
  /// Throws an Error that names a wrong setting, or a Dataset that the plan has no place for.
  StudyLearning(LearningPlan plan, std::vector<dataset::Dataset> data,
                ParallelFor parallel = run_in_order);
  ~StudyLearning() override;

  bool done() const override;
  learn::SumShape next_sum() const override;
  /// Throws an Error if training has diverged at this site. The model so far stays good.
  void contribute(std::span<int64_t> vector) override;
  /// A sum that no honest sites could make ends the learning, and all offsets are dropped.
  void absorb(const learn::Sum& sum) override;

  /// The plan in plain words, a sentence a line, for the consent screen.
  std::vector<std::string> describe() const;
  /// Throws, from the public terms alone, if the model could make no calls.
  void check_makes_calls() const;
  std::vector<Finding> findings() const;
  /// The most sums that it will ask for, and an estimate of their lengths added up.
  size_t planned_sums() const;
  uint64_t planned_values() const;
  SampledSums sampled_sums() const;

  size_t sums_absorbed() const { return sums_; }
  /// Equal at all members that have absorbed the same sums, and computed the same model from them.
  Bytes state_hash() const;
  const std::vector<CurvePoint>& curve() const;
  /// The model so far: the same bytes at every member.
  model::Model model() const;
  /// Whether that model is calibrated already, as a correction is from the start.
  bool usable() const;
  /// Nothing in it is sent. From scratch, it takes a while to train this site's `own_model`.
  std::vector<SiteComparison> compare(bool own_model = true) const;

 private:
  bool is_training() const;
  double gene_budget() const;
  /// Of a count that had the whole budget; 0 without noise.
  double count_deviation() const;
  model::Correction correction() const;
  SiteComparison compare_correction() const;

  LearningPlan plan_;
  std::string written_terms_;
  std::unique_ptr<FromScratch> scratch_;
  std::vector<learn::ScoredRow> missense_;
  std::optional<learn::GeneOffsets> offsets_;
  bool has_rows_;
  size_t sums_ = 0;
  bool rejected_ = false;
  std::vector<CurvePoint> curve_;
};

/// Sets `recommended` and `advice`. A model from scratch is recommended only where it makes calls
/// and beats the others.
void advise(SiteComparison& comparison, const Assessment& assessment, size_t rows_of_rarer_label);

/// A table with the advice under it, and the same as a JSON array.
std::string comparison_text(const std::vector<SiteComparison>& comparisons);
std::string comparison_json(const std::vector<SiteComparison>& comparisons);

}  // namespace varfed::federate
