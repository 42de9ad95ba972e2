#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "federate/learning/study_learning.hpp"

namespace varfed::federate {

struct SimulatedSite {
  std::string name;
  std::vector<dataset::Dataset> data;

  size_t rows() const;
};

/// The rows of each RowInfo::site, in the order of their names. Rows that name none are left out.
std::vector<SimulatedSite> sites_of(const std::vector<dataset::Dataset>& data);

struct SimulationOptions {
  ParallelFor parallel = run_in_order;
  /// Sees each sum as the members do, with how many have been made and how many are planned.
  std::function<void(const learn::Sum& sum, size_t made, size_t planned)> watch;
  /// Alters the first vector of each sum, as a dishonest site could.
  std::function<void(std::span<int64_t> vector, const learn::SumShape& shape, size_t made)> forge;
};

/// Runs a study's learning to its end with the sums made in memory, and returns each site's side
/// of it. Cohorts and noise are a real study's, but the noise comes from the plan's seed: a run can
/// be repeated, and its model protects nobody.
std::vector<std::unique_ptr<StudyLearning>> simulate(LearningPlan plan,
                                                     std::vector<SimulatedSite> sites,
                                                     const SimulationOptions& options = {});

}  // namespace varfed::federate
