// Building a pack in the page, from the sources of a bundled recipe.
#include <nlohmann/json.hpp>
#include <utility>

#include "js.hpp"
#include "pack/build.hpp"
#include "pack/pack.hpp"
#include "pack/recipe.hpp"
#include "pack/source_check.hpp"

namespace varfed::wasm {
namespace {

using emscripten::val;

/// Hands each piece to a JavaScript function.
class CallingSink : public io::Sink {
 public:
  explicit CallingSink(val write) : write_(std::move(write)) {}
  void write(ByteView bytes) override { write_(js::copy_out(bytes)); }

 private:
  val write_;
};

pack::Recipe recipe_of(const std::string& name) {
  return pack::parse_recipe(pack::bundled_recipe(name), name);
}

std::string recipe_sources(const std::string& name) {
  nlohmann::json sources = nlohmann::json::array();
  for (const pack::RecipeSource& source : recipe_of(name).sources) {
    sources.push_back({{"role", source.role},
                       {"file", source.file_name()},
                       {"url", source.url},
                       {"size", source.size}});
  }
  return js::to_text(sources);
}

void check_download(const js::Stream& stream) {
  const auto source = js::source(stream);
  Bytes start(pack::checked_start);
  start.resize(source->read(start));
  pack::check_download(source->name(), start);
}

/// `streams` has one for each of the recipe's sources, in its order.
void build_pack(const std::string& name, const val& streams, const val& write) {
  const pack::Recipe recipe = recipe_of(name);
  pack::PackInputs inputs;
  inputs.exome = recipe.exome;
  for (size_t index = 0; index < recipe.sources.size(); ++index) {
    const pack::RecipeSource& source = recipe.sources[index];
    inputs.add(source.role, source.name, js::source(js::Stream(streams[index])));
  }
  CallingSink sink(write);
  pack::build_pack(inputs, sink);
}

void refresh_clinvar(const js::Ranges& ranges, const js::Stream& clinvar, const val& write) {
  CallingSink sink(write);
  pack::refresh_clinvar(pack::Pack(js::range_source(ranges)), *js::source(clinvar), sink);
}

EMSCRIPTEN_BINDINGS(building) {
  emscripten::function("recipeSources", recipe_sources);
  emscripten::function("checkDownload", check_download);
  emscripten::function("buildPack", build_pack);
  emscripten::function("refreshClinvar", refresh_clinvar);
}

}  // namespace
}  // namespace varfed::wasm
