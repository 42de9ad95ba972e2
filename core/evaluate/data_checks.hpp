#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"

namespace varfed::evaluate {

inline constexpr size_t least_rows_of_each_label = 10;
inline constexpr size_t least_training_rows = 40;

/// Why nothing can be learnt from these rows, if that is so.
std::optional<std::string> reason_not_to_train(const dataset::Dataset& data);

/// A sentence for each of a table's columns that all but separates the labels by itself.
std::vector<std::string> label_leaks(const dataset::Dataset& data);

}  // namespace varfed::evaluate
