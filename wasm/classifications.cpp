#include "classifications.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "dataset/labelled_outline.hpp"
#include "evaluate/data_checks.hpp"
#include "federate/membership.hpp"
#include "pack/pack.hpp"
#include "privacy/crypto.hpp"

namespace varfed::wasm {
namespace {

using nlohmann::json;

constexpr size_t most_lines_listed = 200;

std::unique_ptr<io::Source> open(const Classifications& given) {
  return js::source(given.call<js::Stream>("open"));
}

/// Text that is not UTF-8 loses bytes on its way to the page. So that the page can still name it,
/// its key is that text, a line break, and all its bytes in hexadecimal.
std::string key_of(const std::string& written) {
  const std::string shown = json::parse(js::to_text(written));
  return shown == written ? shown : shown + '\n' + privacy::to_hex(as_bytes(written));
}

std::string written_for(const std::string& key) {
  const size_t end = key.find('\n');
  if (end == std::string::npos) return key;
  Bytes bytes((key.size() - end - 1) / 2);
  return privacy::from_hex(key.substr(end + 1), bytes) ? std::string(as_text(bytes)) : key;
}

dataset::LabelledOptions options_of(const Classifications& given) {
  dataset::LabelledOptions options{
      .ignore = emscripten::vecFromJSArray<std::string>(given["ignore"]),
      .label_column = written_for(given["label"].as<std::string>()),
      .patient_column = written_for(given["patient"].as<std::string>())};
  std::ranges::transform(options.ignore, options.ignore.begin(), written_for);
  const json relabelled = json::parse(given["relabelled"].as<std::string>());
  for (const auto& [key, meaning] : relabelled.items()) {
    options.relabelled[written_for(key)] = meaning.get<std::string>();
  }
  return options;
}

/// A study of feature tables reads them as they are, whichever pack is in use.
bool uses_pack(const Classifications& given, const federate::Study* study) {
  return !given["pack"].isNull() && (study == nullptr || !study->packs.empty());
}

std::unique_ptr<pack::Pack> open_pack(const Classifications& given, const federate::Study* study) {
  if (!uses_pack(given, study)) return nullptr;
  return std::make_unique<pack::Pack>(js::range_source(js::Ranges(given["pack"])));
}

dataset::Labelled read(const Classifications& given, const pack::Pack* pack,
                       dataset::LabelledOptions options) {
  if (!options.schemas.empty()) options.ignore.clear();
  return dataset::read_labelled(*open(given), pack, options);
}

json labels_json(const dataset::LabelledOutline& outline) {
  json labels = json::array();
  for (const auto& [written, rows, meaning] : outline.labels) {
    const std::string_view label = meaning.label == 1 ? "pathogenic" : "benign";
    labels.push_back({{"written", key_of(written)},
                      {"rows", rows},
                      {"meaning", meaning.status == dataset::RowStatus::used
                                      ? label
                                      : dataset::reason_for(meaning.status)}});
  }
  return labels;
}

json classes_json(const dataset::Labelled& labelled) {
  json classes = json::array();
  for (const dataset::Dataset& data : labelled.datasets) {
    json groups = json::array();
    for (const features::FeatureGroup& group : data.schema.groups)
      groups.push_back(key_of(group.name));
    classes.push_back(
        {{"name", name_of(data.variant_class)},
         {"pathogenic", std::ranges::count(data.labels, 1)},
         {"benign", std::ranges::count(data.labels, 0)},
         {"features", data.schema.width()},
         {"groups", groups},
         {"tooFew", evaluate::reason_not_to_train(data).value_or("")},
         {"leaks", evaluate::reason_not_to_train(data) ? json::array()
                                                       : json(evaluate::label_leaks(data))}});
  }
  return classes;
}

json left_out_json(const dataset::Labelled& labelled, const dataset::LabelledOutline& outline) {
  std::map<std::string_view, std::vector<uint64_t>> lines;
  for (size_t row = 0; row < labelled.rows.size(); ++row) {
    std::vector<uint64_t>& listed = lines[dataset::reason_for(labelled.rows[row].status)];
    if (listed.size() < most_lines_listed) listed.push_back(outline.lines.at(row));
  }
  json reasons = json::array();
  for (const auto& [reason, rows] : dataset::left_out(labelled)) {
    reasons.push_back({{"reason", reason}, {"rows", rows}, {"lines", lines[reason]}});
  }
  return reasons;
}

/// `study_file` is empty for training alone.
std::string review(const Classifications& given, const std::string& study_file) {
  std::optional<federate::Study> stated;
  if (!study_file.empty()) stated = federate::read_study(study_file, "the study");
  const federate::Study* study = stated ? &*stated : nullptr;
  const dataset::LabelledOutline outline = dataset::outline_labelled(
      *open(given), uses_pack(given, study),
      study != nullptr ? federate::reading_for(*study, options_of(given)) : options_of(given));
  std::vector<std::string> columns = outline.columns;
  std::ranges::transform(columns, columns.begin(), key_of);
  std::string problem = outline.problem;
  dataset::Labelled labelled;
  try {
    if (problem.empty()) labelled = read_classifications(given, study);
  } catch (const Error& error) {
    problem = error.what();
  }
  return js::to_text({{"columns", columns},
                      {"isVcf", outline.is_vcf},
                      {"needsPack", outline.needs_pack},
                      {"label", key_of(outline.label_column)},
                      {"patient", key_of(outline.patient_column)},
                      {"firstVariant", outline.first_variant},
                      {"rows", outline.lines.size()},
                      {"labels", labels_json(outline)},
                      {"problem", problem},
                      {"classes", classes_json(labelled)},
                      {"leftOut", left_out_json(labelled, outline)},
                      {"notes", labelled.notes}});
}

}  // namespace

dataset::Labelled read_classifications(const Classifications& given, const federate::Study* study) {
  const std::unique_ptr<pack::Pack> pack = open_pack(given, study);
  if (study == nullptr) return read(given, pack.get(), options_of(given));
  std::optional<federate::StudyPack> held;
  if (pack) held = {pack->build(), pack->reference_fingerprint()};
  federate::check_pack(*study, held);
  return read(given, pack.get(), federate::reading_for(*study, options_of(given)));
}

dataset::Labelled read_classifications(const Classifications& given,
                                       std::vector<dataset::ClassSchema> schemas) {
  dataset::LabelledOptions options = options_of(given);
  options.schemas = std::move(schemas);
  return read(given, open_pack(given, nullptr).get(), std::move(options));
}

dataset::Labelled read_example(const Classifications& given, dataset::LabelledOptions features) {
  dataset::LabelledOptions options = options_of(given);
  options.groups = std::move(features.groups);
  options.columns = std::move(features.columns);
  options.column_groups = std::move(features.column_groups);
  options.categories = std::move(features.categories);
  options.classes = std::move(features.classes);
  return read(given, open_pack(given, nullptr).get(), std::move(options));
}

std::shared_ptr<const model::Model> read_start(const js::Uint8Array& file) {
  const Bytes bytes = js::copy_in(file);
  if (bytes.empty()) return nullptr;
  return std::make_shared<const model::Model>(model::load_model(bytes, "the starting model"));
}

EMSCRIPTEN_BINDINGS(classifications) {
  emscripten::register_type<Classifications>(
      "{ open(): object; pack: object | null; label: string; patient: string; "
      "ignore: string[]; relabelled: string }");
  emscripten::function("reviewClassifications", review);
}

}  // namespace varfed::wasm
