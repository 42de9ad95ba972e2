#pragma once

#include "learn/learners.hpp"

namespace varfed::learn {

/// One Gaussian kernel over all columns.
Learner svm_learner();
/// A kernel for each feature group, with learned weights. Its classifiers are of kind "svm".
Learner multiple_kernel_learner();

}  // namespace varfed::learn
