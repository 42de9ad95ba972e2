#pragma once

#include <optional>
#include <span>
#include <vector>

#include "federate/learning/plan.hpp"

namespace varfed::federate {

/// What one row adds to a count, so that the noise's deviation, a whole number, can be less than a
/// row.
inline constexpr int64_t row_weight = 256;

/// Every row or, under noise, one of each patient's, chosen by that patient's rows alone.
std::vector<uint32_t> counted_rows(const dataset::Dataset& data, bool noised);

/// The first sums of a study from scratch. One chooses which genes to hold out. Under noise, four
/// more find where the values of each column without a public range lie, so units do not matter.
class Survey final : public learn::Summing {
 public:
  /// Both must outlive it. Under noise, no patient may be in two of the `classes`.
  Survey(const LearningPlan& plan, std::span<const dataset::Dataset> classes);

  bool done() const override { return sums_ == planned_sums(); }
  /// Its shares add up to `budget_share()`.
  learn::SumShape next_sum() const override;
  void contribute(std::span<int64_t> vector) override;
  void absorb(const learn::Sum& sum) override;

  size_t planned_sums() const;
  double budget_share() const;

  /// Whole genes, so that a calibration holds for new ones. Where a few genes have most of the
  /// rows, single variants. Either way, a variant is on one side at every site.
  bool is_held_out(size_t variant_class, const dataset::RowInfo& row) const;
  /// The class's schema, with the ranges that have been found.
  features::Schema schema(size_t variant_class) const;

 private:
  struct Range {
    size_t variant_class;
    size_t column;
    double low = 0;  ///< equal ends mean that none has been found
    double high = 0;
    bool has_zeros = false;
  };

  bool is_splitting() const { return splits_ && sums_ == 0; }
  size_t fold_of(const dataset::RowInfo& row) const;
  void choose_folds(const learn::Sum& sum);
  void narrow_ranges(const learn::Sum& sum);

  const LearningPlan& plan_;
  std::span<const dataset::Dataset> classes_;
  bool splits_;
  std::vector<uint32_t> held_out_folds_;  ///< a bit for each, by class; 0 to hold out variants
  std::vector<Range> ranges_;
  size_t sums_ = 0;
};

}  // namespace varfed::federate
