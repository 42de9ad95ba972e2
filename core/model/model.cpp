#include "model/model.hpp"

#include <sodium.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "learn/learners.hpp"

// A model file is the magic, the version and a description; then each submodel with its features,
// classifiers, calibration and corrections; then a BLAKE2b hash of all that, by which results name
// the model. Numbers are little-endian. Version 1 has no corrections.
namespace varfed::model {
namespace {

constexpr std::string_view magic = "VFMODEL\n";
constexpr uint32_t format_version = 2;
constexpr size_t most_submodels = 256;
constexpr size_t most_corrections = 64;
constexpr size_t most_columns = 1 << 16;

using Checksum = std::array<uint8_t, crypto_generichash_BYTES>;

Checksum checksum_of(ByteView bytes) {
  // Picks the fastest BLAKE2b that the processor has.
  if (sodium_init() < 0) throw Error("the cryptographic library cannot start");
  Checksum sum{};
  crypto_generichash(sum.data(), sum.size(), bytes.data(), bytes.size(), nullptr, 0);
  return sum;
}

std::string in_hex(ByteView bytes) {
  std::string hex(bytes.size() * 2, '0');
  sodium_bin2hex(hex.data(), hex.size() + 1, bytes.data(), bytes.size());
  return hex;
}

void save_schema(const features::Schema& schema, ByteWriter& out) {
  out.put(static_cast<uint32_t>(schema.groups.size()));
  for (const features::FeatureGroup& group : schema.groups) {
    out.put_string(group.name);
    out.put_string(group.source);
    out.put(group.version);
    out.put(static_cast<uint32_t>(group.columns.size()));
    for (const features::Column& column : group.columns) {
      out.put_string(column.name);
      out.put(column.low);
      out.put(column.high);
    }
  }
}

features::Schema load_schema(ByteReader& in) {
  features::Schema schema;
  schema.groups.resize(in.get_count(16));
  for (features::FeatureGroup& group : schema.groups) {
    group.name = load_name(in);
    group.source = load_name(in);
    group.version = in.get<uint32_t>();
    group.columns.resize(in.get_count(12));
    for (features::Column& column : group.columns) {
      column = {load_name(in), in.get<float>(), in.get<float>()};
      if (!std::isfinite(column.high - column.low)) in.fail("a column's range is not finite");
    }
  }
  if (schema.width() == 0 || schema.width() > most_columns) {
    in.fail(text("a submodel has {} columns", schema.width()));
  }
  return schema;
}

Bytes save_submodel(const Submodel& submodel) {
  ByteWriter out;
  out.put_string(submodel.name);
  out.put(submodel.variant_class);
  save_schema(submodel.schema, out);
  save_tagged(*submodel.classifier, out);
  out.put(static_cast<uint32_t>(submodel.held_out.size()));
  for (const Submodel::HeldOut& held_out : submodel.held_out) {
    out.put_string(held_out.contig);
    save_tagged(*held_out.classifier, out);
  }
  save_calibration(submodel.calibration, out);
  out.put(static_cast<uint32_t>(submodel.corrections.size()));
  for (const Correction& correction : submodel.corrections) save_correction(correction, out);
  return out.take();
}

Submodel load_submodel(ByteReader in, uint32_t version) {
  Submodel submodel;
  submodel.name = load_name(in);
  submodel.variant_class = in.get<features::VariantClass>();
  if (submodel.variant_class > features::VariantClass::any)
    in.fail("a submodel's class of variant is unknown");
  submodel.schema = load_schema(in);
  submodel.classifier = load_tagged(in, submodel.schema.width());
  submodel.held_out.resize(in.get_count(12));
  for (Submodel::HeldOut& held_out : submodel.held_out) {
    held_out.contig = load_name(in);
    held_out.classifier = load_tagged(in, submodel.schema.width());
  }
  submodel.calibration = load_calibration(in);
  if (version == 1) return submodel;
  const size_t corrections = in.get_count(8);
  if (corrections > most_corrections) in.fail(text("a submodel has {} corrections", corrections));
  submodel.corrections.resize(corrections);
  for (Correction& correction : submodel.corrections) correction = load_correction(in);
  return submodel;
}

}  // namespace

const learn::Classifier& Submodel::classifier_for(std::string_view contig) const {
  const auto found = std::ranges::find(held_out, contig, &HeldOut::contig);
  return found == held_out.end() ? *classifier : *found->classifier;
}

float Submodel::corrected(float score, dataset::Stratum stratum, std::string_view gene) const {
  double shift = 0;
  for (const Correction& correction : corrections) shift += correction.shift(stratum, gene);
  return shifted(score, shift);
}

void save_tagged(const learn::Classifier& classifier, ByteWriter& out) {
  ByteWriter body;
  classifier.save(body);
  out.put_string(classifier.kind());
  out.put_array(body.bytes());
}

std::shared_ptr<const learn::Classifier> load_tagged(ByteReader& in, size_t width) {
  const std::string kind = in.get_string();
  ByteReader body = in.get_section();
  return learn::load_classifier(kind, body, width);
}

Bytes save_model(const Model& model) {
  ByteWriter out;
  out.put_raw(as_bytes(magic));
  out.put(format_version);
  out.put_string(model.description);
  out.put(static_cast<uint32_t>(model.submodels.size()));
  for (const Submodel& submodel : model.submodels) out.put_array(save_submodel(submodel));
  out.put(checksum_of(out.bytes()));
  return out.take();
}

Model load_model(ByteView file, const std::string& name, Origin origin) {
  if (!as_text(file).starts_with(magic)) throw Error("{} is not a varfed model", name);
  ByteReader head(file.subspan(magic.size()), name);
  const auto version = head.get<uint32_t>();
  if (version > format_version) {
    throw Error("{} is a model of format {}, and this release reads up to {}: update varfed", name,
                version, format_version);
  }
  if (head.remaining() < sizeof(Checksum) ||
      (origin == Origin::outside &&
       !std::ranges::equal(checksum_of(file.first(file.size() - sizeof(Checksum))),
                           file.last(sizeof(Checksum))))) {
    head.fail("its checksum is wrong, so it was cut short or altered");
  }
  ByteReader in(head.get_raw(head.remaining() - sizeof(Checksum)), name);
  Model model{.description = load_name(in), .hash = model_hash(file)};
  const size_t submodels = in.get_count(4);
  if (submodels == 0 || submodels > most_submodels) in.fail(text("it has {} submodels", submodels));
  for (size_t index = 0; index < submodels; ++index) {
    model.submodels.push_back(load_submodel(in.get_section(), version));
  }
  return model;
}

std::string model_hash(ByteView file) {
  return in_hex(file.last(std::min(file.size(), sizeof(Checksum))));
}

Model merge_models(std::vector<Model> models) {
  Model merged;
  std::string hashes;
  std::vector<std::string> descriptions;
  for (Model& model : models) {
    std::ranges::move(model.submodels, std::back_inserter(merged.submodels));
    hashes += model.hash;
    descriptions.push_back(model.description);
  }
  merged.description = join(descriptions, " ");
  merged.hash = in_hex(checksum_of(as_bytes(hashes)));
  return merged;
}

}  // namespace varfed::model
