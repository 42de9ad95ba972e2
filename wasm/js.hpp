#pragma once

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "io/source.hpp"

// JavaScript's bytes as the core's, and back. Structured results cross as JSON text.
namespace varfed::wasm::js {

EMSCRIPTEN_DECLARE_VAL_TYPE(Uint8Array);
/// wasm/package/sources.ts describes these two.
EMSCRIPTEN_DECLARE_VAL_TYPE(Stream);
EMSCRIPTEN_DECLARE_VAL_TYPE(Ranges);

/// A copy that JavaScript owns and can transfer to another worker.
Uint8Array copy_out(ByteView bytes);
Bytes copy_in(const Uint8Array& array);
/// Replaces the content of `text`, reusing its memory.
void copy_in(const Uint8Array& array, std::string& text);

/// Bytes of a user's file that are not UTF-8 become U+FFFD.
std::string to_text(const nlohmann::json& value);

std::unique_ptr<io::Source> source(const Stream& stream);
/// Null for null.
std::unique_ptr<io::RangeSource> range_source(const Ranges& ranges);

}  // namespace varfed::wasm::js
