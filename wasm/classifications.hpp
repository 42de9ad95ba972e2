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
/// As an example for a new study, with the columns, groups and classes of `features`.
dataset::Labelled read_example(const Classifications& given, dataset::LabelledOptions features);

/// The model that a study starts from. No bytes give null, which stands for the bundled one.
std::shared_ptr<const model::Model> read_start(const js::Uint8Array& file);

}  // namespace varfed::wasm
