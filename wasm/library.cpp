// What the Data screen asks about packs and models.
#include <nlohmann/json.hpp>
#include <optional>

#include "annotate/file_build.hpp"
#include "annotate/transcript_review.hpp"
#include "js.hpp"
#include "model/bundled.hpp"
#include "pack/pack.hpp"

namespace varfed::wasm {
namespace {

using nlohmann::json;

std::string describe_pack(const js::Ranges& ranges) {
  const pack::Pack pack(js::range_source(ranges));
  return js::to_text({{"build", pack.build()},
                      {"fingerprint", pack.fingerprint()},
                      {"referenceFingerprint", pack.reference_fingerprint()},
                      {"clinvarDate", pack.clinvar_date()},
                      {"partial", pack.is_partial()},
                      {"size", pack.size()},
                      {"transcripts", pack.transcript_count()},
                      {"tracks", pack.tracks()},
                      {"intervalSets", pack.interval_sets()},
                      {"geneColumns", pack.gene_columns()},
                      {"frequencies", pack.has_frequencies()}});
}

void verify_pack(const js::Ranges& ranges, const emscripten::val& progress) {
  pack::Pack(js::range_source(ranges)).verify([&](double share) { progress(share); });
}

std::string stated_build(const js::Stream& file) {
  return annotate::stated_build(*js::source(file));
}

bool suits_pack(const js::Stream& file, const js::Ranges& ranges) {
  return annotate::suits_pack(*js::source(file), pack::Pack(js::range_source(ranges)));
}

std::string transcript_names(const js::Stream& list, const js::Ranges& ranges) {
  std::optional<pack::Pack> pack;
  if (!ranges.isNull()) pack.emplace(js::range_source(ranges));
  return annotate::transcript_names(*js::source(list), pack ? &*pack : nullptr);
}

std::string review_transcripts(const js::Stream& list, const js::Ranges& ranges) {
  std::optional<pack::Pack> pack;
  if (!ranges.isNull()) pack.emplace(js::range_source(ranges));
  const auto listed = annotate::review_transcript_list(*js::source(list), pack ? &*pack : nullptr);
  return js::to_text({{"usable", listed.usable}, {"lacking", listed.lacking}});
}

std::string describe(const model::Model& model) {
  json submodels = json::array();
  for (const model::Submodel& submodel : model.submodels) submodels.push_back(submodel.name);
  return js::to_text(
      {{"hash", model.hash}, {"description", model.description}, {"members", submodels}});
}

std::string describe_model(const js::Uint8Array& file, const std::string& name) {
  return describe(model::load_model(js::copy_in(file), name));
}

EMSCRIPTEN_BINDINGS(library) {
  emscripten::function("describePack", describe_pack);
  emscripten::function("verifyPack", verify_pack);
  emscripten::function("statedBuild", stated_build);
  emscripten::function("suitsPack", suits_pack);
  emscripten::function("transcriptNames", transcript_names);
  emscripten::function("reviewTranscripts", review_transcripts);
  emscripten::function("describeModel", describe_model);
  emscripten::function("describeBundledModel", +[] { return describe(model::bundled_model()); });
}

}  // namespace
}  // namespace varfed::wasm
