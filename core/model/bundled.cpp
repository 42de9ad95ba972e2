#include "model/bundled.hpp"

#include "base/error.hpp"

namespace varfed::model {

Model bundled_model() {
  std::vector<Model> models;
  for (const BundledFile& file : bundled_files()) {
    models.push_back(
        load_model(file.bytes, text("the bundled model {}", file.name), Origin::program));
  }
  Model model = merge_models(std::move(models));
  model.description = "The models that come with varfed " VARFED_VERSION;
  return model;
}

}  // namespace varfed::model
