#pragma once

#include <memory>
#include <string>
#include <vector>

#include "learn/classifier.hpp"
#include "model/correction.hpp"
#include "model/verdict.hpp"

namespace varfed::model {

/// Scores one class of variant at one level of data.
struct Submodel {
  /// A classifier that never saw one chromosome.
  struct HeldOut {
    std::string contig;
    std::shared_ptr<const learn::Classifier> classifier;
  };

  /// What results call it, such as "coding/sequence". Unique in its model.
  std::string name;
  features::VariantClass variant_class = features::VariantClass::any;
  features::Schema schema;
  std::shared_ptr<const learn::Classifier> classifier;
  std::vector<HeldOut> held_out;  ///< empty unless this is a leave-one-chromosome-out bundle
  Calibration calibration;
  std::vector<Correction> corrections;  ///< the oldest first

  /// The one that never saw `contig` (canonical), if there is one; else `classifier`.
  const learn::Classifier& classifier_for(std::string_view contig) const;
  /// A classifier's score with every correction added. This is the score that is shown and called.
  float corrected(float score, dataset::Stratum stratum, std::string_view gene) const;
};

struct Model {
  /// A variant goes to the first submodel of its class that its data supports: richest first.
  std::vector<Submodel> submodels;
  /// How it was made, in a line of plain words: its starting point, and any study with its ε.
  /// Never rows, counts or file names.
  std::string description;
  /// Of its file, in hexadecimal. `load_model` and `bundled_model` set it.
  std::string hash;
};

inline constexpr size_t largest_model_file = size_t{1} << 30;

/// The same bytes for the same model on every platform. They end with their own checksum.
Bytes save_model(const Model& model);

/// What is compiled into the program is as sound as the program, and needs no checksum.
enum class Origin : uint8_t { outside, program };

/// Checks the version, the checksum and every part. `name` is for messages.
Model load_model(ByteView file, const std::string& name, Origin origin = Origin::outside);

/// The `hash` of a file that `save_model` wrote.
std::string model_hash(ByteView file);

/// A classifier after its kind and length, as a model file holds it.
void save_tagged(const learn::Classifier& classifier, ByteWriter& out);
std::shared_ptr<const learn::Classifier> load_tagged(ByteReader& in, size_t width);

/// Several models as one. Submodels keep their order.
Model merge_models(std::vector<Model> models);

}  // namespace varfed::model
