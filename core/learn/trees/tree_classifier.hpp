#pragma once

#include <memory>

#include "learn/classifier.hpp"
#include "learn/trees/ensemble.hpp"

namespace varfed::learn::trees {

/// Of kind "trees", whichever learner grew them.
std::unique_ptr<Classifier> make_classifier(Ensemble ensemble);
std::unique_ptr<Classifier> load_trees(ByteReader& in, size_t width);

/// The trees to which `more` boosted ones will be added: a copy of `start`'s, or none if it is
/// null. Throws unless it is made of trees that add up to log-odds, over `width` columns.
Ensemble starting_trees(const Classifier* start, size_t width, size_t more);

/// Ensemble::total_for each row.
std::vector<int32_t> totals_for(const Ensemble& ensemble, dataset::MatrixView rows);

}  // namespace varfed::learn::trees
