#pragma once

#include <nlohmann/json_fwd.hpp>

#include "io/lines.hpp"

namespace varfed::io {

/// A phenopacket with a variant's full description nests about 15 deep.
inline constexpr int deepest_json = 32;

/// JSON that a user brings. Every failure is an Error that names `source`.
nlohmann::json parse_json(std::string_view written, const std::string& source);

/// Whether the lines to come are a JSON object.
bool is_json(LineReader& lines);
/// All the lines to come, which may have `largest` bytes.
nlohmann::json read_json(LineReader& lines, size_t largest);

}  // namespace varfed::io
