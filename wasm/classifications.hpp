#pragma once

#include "federate/study.hpp"
#include "js.hpp"

namespace varfed::wasm {

/// A lab's labelled file, the pack to read it with, and the columns that the user chose.
/// worker/classifications.ts makes it.
EMSCRIPTEN_DECLARE_VAL_TYPE(Classifications);

/// For a study, the pack must be one of its own and the features are those that it states.
dataset::Labelled read_classifications(const Classifications& given,
                                       const federate::Study* study = nullptr);
/// With the features that a model takes.
dataset::Labelled read_classifications(const Classifications& given,
                                       std::vector<dataset::ClassSchema> schemas);

}  // namespace varfed::wasm
