#pragma once

#include "evaluate/selection.hpp"
#include "research/framework/experiment.hpp"

namespace varfed::research {

/// FATHMM-XF's experiments. research/README.md has their keys.
std::vector<PartKind> fathmm_kinds();

/// What the keys that all of them share say.
struct PartSetUp {
  PartSetUp(Spec& spec, const PartContext& context);

  /// The groups of the data that fit the patterns under `key`; all of them if it is absent.
  std::vector<std::string> groups_under(Spec& spec, const std::string& key) const;
  /// The rows, folds and training sets, in a sentence.
  std::string described() const;

  const dataset::Labelled* labelled;
  const dataset::Dataset* data;
  evaluate::Candidate base;
};

/// A learner and its checked settings, from the keys "learner" and "settings".
learn::Recipe read_recipe(Spec& spec);

/// Mean performance as table cells, and their header.
std::vector<std::string> performance_header(const dataset::Dataset& data,
                                            std::vector<std::string> before);
void add_performance(std::span<const evaluate::Performance> runs,
                     std::vector<FindingsTable::Cell>& row);

ExperimentPart plan_tools(Spec& spec, const PartContext& context);

}  // namespace varfed::research
