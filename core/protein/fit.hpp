#pragma once

#include "protein/evidence.hpp"

namespace varfed::protein {

/// No variant and no label goes into this. Each protein is its own one isoform.
FittedProfiles fit_profiles(const FitSources& sources);

}  // namespace varfed::protein
