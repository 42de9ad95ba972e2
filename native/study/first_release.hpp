#pragma once

#include "federate/learning/plan.hpp"

namespace varfed::native {

/// A study of 0.1.0 could go on from that release's bundled models, and does not name them. This
/// gives such a plan those models, so that its log still replays.
federate::LearningPlan with_start_of_first_release(federate::LearningPlan plan);

}  // namespace varfed::native
