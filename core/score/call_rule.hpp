#pragma once

#include "score/result.hpp"

namespace varfed::score {

/// Makes a scored result `uncertain`, with the reason as its note, where the model's call would
/// contradict better evidence. The score stays the model's.
void overrule(Result& result);

}  // namespace varfed::score
