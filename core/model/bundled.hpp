#pragma once

#include <string_view>
#include <vector>

#include "model/model.hpp"

namespace varfed::model {

struct BundledFile {
  std::string_view name;  ///< without ".vfmodel"
  ByteView bytes;
};

/// Every models/*.vfmodel, in the order of their names. cmake/bundled_models.cmake defines it.
std::vector<BundledFile> bundled_files();

/// All of them as one model, so the richest must have the first name. Loads them at each call.
Model bundled_model();

}  // namespace varfed::model
