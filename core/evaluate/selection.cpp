#include "evaluate/selection.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "evaluate/data_checks.hpp"
#include "evaluate/metrics.hpp"
#include "features/group.hpp"

namespace varfed::evaluate {
namespace {

Performance performance_of(const dataset::Dataset& data, std::vector<float> scores) {
  const Metrics metrics = measure(Ranking(scores, data.labels));
  for (size_t row = 0; row < data.size(); ++row) {
    if (!is_hard(data, row)) scores[row] = features::missing;
  }
  return {metrics.balanced_accuracy, metrics.auc, roc_auc(scores, data.labels)};
}

Performance held_out_performance(const dataset::Dataset& data, const Candidate& candidate,
                                 const Folds& folds, uint64_t seed) {
  const dataset::Dataset chosen = dataset::take_groups(data, candidate.groups);
  std::vector<float> scores(chosen.size());
  for (size_t fold = 0; fold < folds.size(); ++fold) {
    const auto classifier =
        train_on_rows(chosen, folds.rows_outside(fold), candidate.training, seed);
    const std::vector<uint32_t> rows = folds.rows_in(fold);
    const std::vector<float> held_out = scores_of(*classifier, dataset::take_rows(chosen, rows));
    for (size_t row = 0; row < rows.size(); ++row) scores[rows[row]] = held_out[row];
  }
  return performance_of(chosen, std::move(scores));
}

}  // namespace

Performance cross_validate(const dataset::Dataset& data, const Candidate& candidate,
                           uint64_t seed) {
  return held_out_performance(data, candidate, chromosome_folds(data, candidate.training.folds),
                              seed);
}

Halves::Halves(const dataset::Dataset& data, size_t side) {
  const Folds folds = chromosome_folds(data, 2);
  choosing = dataset::take_rows(data, folds.rows_in(side));
  judging = dataset::take_rows(data, folds.rows_outside(side));
}

Performance Halves::judge(const Candidate& candidate, uint64_t seed) const {
  std::vector<uint32_t> rows(choosing.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto classifier = train_on_rows(dataset::take_groups(choosing, candidate.groups), rows,
                                        candidate.training, seed);
  return performance_of(judging,
                        scores_of(*classifier, dataset::take_groups(judging, candidate.groups)));
}

std::vector<SelectionStep> select_forward(const Halves& halves, const Candidate& offer,
                                          size_t steps, uint64_t seed) {
  std::vector<SelectionStep> taken;
  Candidate so_far{.training = offer.training};
  while (taken.size() < std::min(steps, offer.groups.size())) {
    std::optional<SelectionStep> best;
    for (uint32_t group = 0; group < offer.groups.size(); ++group) {
      if (std::ranges::count(taken, group, &SelectionStep::group) > 0) continue;
      Candidate wider = so_far;
      wider.groups.push_back(offer.groups[group]);
      const Performance found = cross_validate(halves.choosing, wider, seed);
      if (!best || found.accuracy > best->when_chosen.accuracy) best = {group, found};
    }
    so_far.groups.push_back(offer.groups[best->group]);
    best->judged = halves.judge(so_far, seed);
    taken.push_back(*best);
  }
  return taken;
}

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

Performance run_trial(const dataset::Dataset& data, const GroupTrial& trial,
                      const TrainingOptions& options) {
  std::vector<std::string> names;
  for (const features::FeatureGroup& group : data.schema.groups) {
    if ((group.name == trial.group) == (trial.use == Use::alone)) names.push_back(group.name);
  }
  return held_out_performance(data, {"", names, options}, best_folds(data, 2), options.seed);
}

}  // namespace varfed::evaluate
