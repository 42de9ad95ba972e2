#pragma once

#include "features/group.hpp"

namespace varfed::features {

/// The groups that a pack can supply for large deletions. research/deletions.md describes their
/// columns. Raise a group's version whenever one of its values changes.
std::vector<Group> deletion_groups(const pack::Pack& pack);

}  // namespace varfed::features
