#include "evaluate/group_gains.hpp"

#include "evaluate/data_checks.hpp"
#include "evaluate/metrics.hpp"
#include "features/group.hpp"

namespace varfed::evaluate {

using Use = GroupTrial::Use;

std::vector<GroupTrial> group_trials(std::span<const dataset::Dataset> datasets) {
  std::vector<GroupTrial> trials;
  for (size_t index = 0; index < datasets.size(); ++index) {
    const dataset::Dataset& data = datasets[index];
    if (data.schema.groups.size() < 2 || reason_not_to_train(data)) continue;
    trials.push_back({index, Use::all});
    for (const features::FeatureGroup& group : data.schema.groups) {
      trials.push_back({index, Use::alone, group.name});
      trials.push_back({index, Use::without, group.name});
    }
  }
  return trials;
}

TrialAucs run_trial(const dataset::Dataset& data, const GroupTrial& trial,
                    const TrainingOptions& options) {
  std::vector<std::string> names;
  for (const features::FeatureGroup& group : data.schema.groups) {
    if ((group.name == trial.group) == (trial.use == Use::alone)) names.push_back(group.name);
  }
  const dataset::Dataset chosen = dataset::take_groups(data, names);
  const Folds folds = best_folds(data, 2);
  std::vector<float> all(data.size());
  std::vector<float> hard(data.size());
  for (size_t fold = 0; fold < folds.size(); ++fold) {
    const std::vector<uint32_t> rows = folds.rows_in(fold);
    std::vector<float> scores(rows.size());
    train_on_rows(chosen, folds.rows_outside(fold), options, options.seed)
        ->predict(dataset::take_rows(chosen, rows).matrix(), scores);
    for (size_t place = 0; place < rows.size(); ++place) {
      all[rows[place]] = scores[place];
      hard[rows[place]] = is_hard(data, rows[place]) ? scores[place] : features::missing;
    }
  }
  return {roc_auc(all, data.labels), roc_auc(hard, data.labels)};
}

}  // namespace varfed::evaluate
