// The protein profiles stay in JavaScript's hands, and the core reads one protein at a time.
#include "base/error.hpp"
#include "js.hpp"
#include "protein/profile_file.hpp"

namespace varfed {
namespace {

std::unique_ptr<io::RangeSource> given;

EMSCRIPTEN_BINDINGS(shipped_profiles) {
  emscripten::function(
      "useProfiles", +[](const wasm::js::Ranges& bytes) { given = wasm::js::range_source(bytes); });
}

}  // namespace

std::unique_ptr<io::RangeSource> protein::open_shipped_bytes() {
  if (!given) throw Error("the protein profiles could not be loaded");
  return std::move(given);
}

}  // namespace varfed
