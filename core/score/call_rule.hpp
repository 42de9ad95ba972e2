#pragma once

#include "score/result.hpp"

namespace varfed::score {

/// Makes a scored result `uncertain`, with the reason as its note, where the model's call would
/// contradict better evidence. The score stays the model's.
void overrule(Result& result);

/// For a locus where the reference genome is the unusual one; else empty.
std::string_view note_on_reference(const annotate::Known& known);

/// Why a scored result got its call, with the model's thresholds, in whole sentences.
std::string explain_call(const Result& result);

}  // namespace varfed::score
